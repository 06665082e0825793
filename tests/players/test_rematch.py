"""Playing a finished match again."""

import asyncio

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import lobby_pb2, match_pb2
from tablefold.api.v1 import players_pb2 as pb
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import audit, read_archive
from tests.archive.steps import abort, left_redis
from tests.players.steps import seated, won_by
from tests.support.login import signed_in
from tests.support.wire import Table, fails, talk

AGREE, DECLINE, LOOK = pb.REMATCH_ANSWER_AGREE, pb.REMATCH_ANSWER_DECLINE, 0


async def say(wire, table, answer, token="", metadata=()):
    request = pb.RematchRequest(match_id=table.id, token=token, answer=answer)
    return await wire.players.Rematch(request, metadata=metadata)


async def test_it_starts_when_all_agree_with_each_player_one_seat_on(start_site, clocked_redis):
    here, there = await start_site(archive_after_seconds=0), await start_site()
    bot, config = match_pb2.BotSeat(name="Robot"), takeover.Config(decks=3)
    table = await here.create(players=3, bots=[bot], config=config, seed=1, labels={"a": "b"})
    await here.join(table, name="Ann")
    await here.join(table, signed_in("bo"), name="Bo")
    await left_redis(clocked_redis, await abort(here, table))
    assert not (await say(there, table, LOOK, table.tokens[1])).HasField("match")

    offer = await say(here, table, AGREE, table.tokens[1])
    assert offer == await say(there, table, AGREE, table.tokens[1])
    assert (offer.seat, offer.match.status) == (2, match_pb2.MATCH_STATUS_LOBBY)
    again = Table(offer.match.match_id, table.host, {2: table.tokens[1]}, None)
    with fails("INVITATION_INVALID"):
        await here.join(again)
    assert not (await here.get(again, table.host)).invitations
    with fails("SIGN_IN_REQUIRED"):
        await say(there, table, AGREE, table.tokens[2])
    assert (await say(there, table, LOOK, metadata=signed_in("bo"))).match == offer.match

    match = (await say(there, table, AGREE, metadata=signed_in("bo"))).match
    assert match.status == match_pb2.MATCH_STATUS_PLAYING and not match.seeded
    assert [(each.name, each.identity) for each in match.players] == [
        ("Robot", 0),
        ("Ann", 0),
        ("Bo", match_pb2.IDENTITY_VERIFIED),
    ]
    assert (match.config, match.settings.labels) == (table.created.match.config, {"a": "b"})
    assert (await say(here, table, DECLINE, table.tokens[1])).match.status == match.status
    assert (await here.submit(again, 2, talk())).HasField("accepted")
    await abort(here, again)
    assert audit(read_archive(await here.export(again))).passed
    assert (await say(here, again, AGREE, table.tokens[1])).seat == 3


async def test_two_who_ask_at_once_on_two_servers_get_one_rematch(start_site):
    wires = await start_site(), await start_site()
    for _ in range(10):
        table = await won_by(wires[0], "ann", "bo", rated=True)
        callers = zip(wires, map(signed_in, ("ann", "bo")), strict=True)
        answers = await asyncio.gather(*(say(w, table, AGREE, metadata=m) for w, m in callers))
        assert [each.seat for each in answers] == [2, 1]
        match = (await say(wires[0], table, LOOK, metadata=signed_in("ann"))).match
        assert match.settings.rated and len(match.players) == 2


@pytest.mark.parametrize("is_offered", [True, False])
async def test_one_who_declines_ends_it_for_all(site, is_offered):
    table = await abort(site, await site.started())
    if is_offered:
        await say(site, table, AGREE, table.tokens[1])
    await say(site, table, DECLINE, table.tokens[2])
    answer = await say(site, table, AGREE, table.tokens[1])
    assert answer.match.outcome.text == "The rematch was declined."


async def test_only_the_players_of_a_match_that_was_played_can_ask(site):
    running, removed = await site.started(), await site.started(players=3)
    with fails("WRONG_STATUS", "has not ended"):
        await say(site, running, AGREE, running.tokens[1])
    with fails("WRONG_STATUS", "never started"):
        lobby = await abort(site, await seated(site, "ann", players=2))
        await say(site, lobby, AGREE, metadata=signed_in("ann"))
    await site.order(removed, remove=HostOrder.Remove(seat=3))
    with fails("WRONG_STATUS", "removed"):
        await say(site, await abort(site, removed), AGREE, removed.tokens[1])
    await abort(site, running)
    for token, metadata in ((running.host, ()), ("", signed_in("ann"))):
        with fails("NOT_ALLOWED"):
            await say(site, running, AGREE, token, metadata)
    with fails("INVALID_REQUEST"):
        await say(site, running, 9, running.tokens[1])
    assert len((await site.lobby.ListMatches(lobby_pb2.ListMatchesRequest())).matches) == 3


async def test_a_player_with_no_key_cant_make_a_match_with_labels_by_a_rematch(start_site):
    keyed, ann = await start_site(), signed_in("ann")
    site = await start_site(api_key="sesame", open_to_verified=True)
    plain = await won_by(keyed, "ann", "bo", rated=True)
    assert (await say(site, plain, AGREE, metadata=ann)).match.settings.rated
    league = await won_by(keyed, "ann", "bo", labels={"league": "winter"})
    for answer in (AGREE, DECLINE):
        with fails("API_KEY_INVALID", "labels"):
            await say(site, league, answer, metadata=ann)
    assert not (await say(site, league, LOOK, metadata=ann)).HasField("match")
    await say(site, league, AGREE, metadata=[*ann, ("authorization", "Bearer sesame")])
    assert (await say(site, league, AGREE, metadata=signed_in("bo"))).seat == 1
