"""Quick match."""

import asyncio
import random

import pytest

from tablefold.api.v1 import lobby_pb2, match_pb2, play_pb2, players_pb2
from tablefold.service.players.grouping import groups_of
from tablefold.service.store.layout import site_key
from tablefold.service.store.tickets import Ticket
from tests.archive.steps import results_once
from tests.players.steps import last_word, leaderboard, leave, my_matches, queued, won_by
from tests.support.clock import soon
from tests.support.login import as_guest, signed_in
from tests.support.redis_setups import ask
from tests.support.wire import Table, fails, move


def ticket(name, strength=25, since=0, seats=2, bots=None, game="g"):
    micros = None if bots is None else bots * 10**6
    return Ticket(
        name.encode(), "1", game, seats, 2, name, "", b"", strength, since * 10**6, micros
    )


def grouped(tickets, seconds):
    steps = groups_of(tickets, seconds * 10**6)
    with pytest.raises(StopIteration) as end:
        while True:
            next(steps)
    return sorted("".join(sorted(each.player_id for each in group)) for group in end.value.value)


async def withdraw(wire, metadata, request_id=""):
    request = players_pb2.LeaveQueueRequest(request_id=request_id)
    return await wire.players.LeaveQueue(request, metadata=metadata)


def test_the_nearest_are_matched_first_and_the_gap_widens_with_the_wait():
    tickets = [
        ticket("a", 10),
        ticket("b", 30),
        ticket("c", 20),
        ticket("d", 31.5),
        ticket("e", 32),
    ]
    assert grouped(tickets, 0) == ["bd"]
    assert grouped(tickets, 6) == ["bd"]
    assert grouped(tickets, 7) == ["ac", "bd"]


def test_only_the_same_game_and_size_share_a_table():
    tickets = [ticket("a"), ticket("b", seats=3), ticket("c", game="h"), ticket("d", seats=3)]
    assert grouped(tickets, 1000) == []


def test_bots_come_only_after_the_wait_and_only_to_those_who_asked():
    tickets = [ticket("a", seats=4, bots=10), ticket("b", seats=4), ticket("c", seats=4, bots=60)]
    assert grouped(tickets, 9) == []
    assert grouped(tickets, 10) == ["ac"]
    assert grouped([ticket("a", 0, bots=1), ticket("b", 50)], 1) == ["ab"]


def test_no_ticket_is_at_two_tables_and_none_is_overfull():
    rng = random.Random(1)
    for _ in range(300):
        seats = rng.randint(2, 5)
        tickets = [
            ticket(
                chr(200 + n), rng.gauss(25, 9), rng.randrange(9), seats, rng.choice((None, 5, 50))
            )
            for n in range(rng.randrange(15))
        ]
        tables = grouped(tickets, 9)
        assert len("".join(tables)) == len(set("".join(tables)))
        assert all(0 < len(table) <= seats for table in tables)
        assert len(tickets) - len("".join(grouped(tickets, 1000))) < seats


async def test_verified_players_on_two_servers_get_one_rated_match(start_site):
    here, there = await start_site(), await start_site()
    ann, bo = signed_in("ann", name="Ann"), signed_in("bo")
    calls = [await queued(here, ann, request_id="1"), await queued(there, bo, name="Bo")]
    first, second = [await last_word(call) for call in calls]
    assert first.match == second.match and {first.seat, second.seat} == {1, 2}
    match = first.match
    assert match.status == match_pb2.MATCH_STATUS_PLAYING and match.settings.rated
    assert [match.players[each.seat - 1].name for each in (first, second)] == ["Ann", "Bo"]

    again = there.players.Queue(
        players_pb2.QueueRequest(game="domination", request_id="1"), metadata=ann
    )
    assert await again.read() == first
    assert (await withdraw(there, ann, "1")).match == match
    await leave(here, match.match_id, bo)
    await results_once(here, 1)
    assert [each.name for each in await leaderboard(here)] == ["Ann", "Bo"]


async def test_ratings_choose_the_opponent_until_the_wait_is_long(start_site, clock):
    site = await start_site(grace_seconds=0)
    for number in range(4):
        await won_by(site, "strong", f"weak {number}", rated=True)
    await results_once(site, 4)
    strong, weak = await queued(site, signed_in("strong")), await queued(site, signed_in("weak 0"))
    while (waiting := (await strong.read()).waiting) == 1:
        pass  # A heartbeat.
    assert waiting == 2
    other = await queued(site, signed_in("weak 1"))
    assert (await last_word(weak)).match == (await last_word(other)).match
    late = await queued(site, signed_in("weak 2"))
    clock.advance(9)
    assert (await last_word(late)).match == (await last_word(strong)).match


async def test_bots_fill_the_table_after_the_wait(site, clock):
    guest = await as_guest(site)
    call = await queued(site, guest, "franchise", players=4, bots_after_seconds=30)
    clock.advance(30)
    word = await last_word(call)
    assert [not player.bot for player in word.match.players] == [
        n == word.seat for n in (1, 2, 3, 4)
    ]
    assert not word.match.settings.rated and len(await my_matches(site, guest)) == 1


async def test_only_a_ticket_that_gets_a_match_counts_against_a_player_with_no_key(start_site):
    site = await start_site(api_key="sesame", open_to_verified=True, max_creates_per_hour=1)
    ann = signed_in("ann")
    for _ in range(3):
        call = await queued(site, ann)
        await withdraw(site, ann)
        await last_word(call)
        await call.code()
    assert (await last_word(await queued(site, ann, bots_after_seconds=0))).seat
    with fails("RATE_LIMITED", "1 matches an hour"):
        await queued(site, ann)


async def test_a_ticket_ends_by_withdrawal_replacement_or_hanging_up(start_site, clocked_redis):
    here, there, ann = await start_site(), await start_site(), signed_in("ann")
    first = await queued(here, ann)
    second = await queued(there, ann, "mad", request_id="2")
    assert not (await last_word(first)).HasField("match")
    assert not (await withdraw(here, ann)).HasField("match")
    assert not (await last_word(second)).HasField("match")

    await withdraw(here, ann, "overtaken")
    late = players_pb2.QueueRequest(game="mad", request_id="overtaken")
    assert await there.players.Queue(late, metadata=ann).read() == players_pb2.QueueResponse()
    (await queued(here, ann)).cancel()
    with clocked_redis.client() as client:
        await soon(lambda: not client.exists(site_key("queue:waiting")), "the ticket to go")
    assert not (await here.lobby.ListMatches(lobby_pb2.ListMatchesRequest())).matches


async def test_an_id_is_for_one_game_and_number_of_seats(site):
    ann = signed_in("ann")
    first = await queued(site, ann, "mad", request_id="1")
    for _ in range(2):
        for other in ({"game": "takeover"}, {"game": "mad", "players": 3}):
            with fails("REQUEST_ID_REUSED"):
                await queued(site, ann, request_id="1", **other)
        if not first.done():
            await last_word(await queued(site, signed_in("bo"), "mad"))
            assert (await last_word(first)).match.game == "mad"
            await first.code()


async def test_players_who_are_matched_wait_out_a_full_redis(site, clocked_redis):
    ask(clocked_redis, "CONFIG", "SET", "maxmemory", "1")
    calls = [await queued(site, signed_in(name)) for name in ("ann", "bo")]
    await soon(lambda: ask(clocked_redis, "HLEN", site_key("queue:answers")) == 2)
    for _ in range(3):
        assert (await calls[0].read()).waiting
    ask(clocked_redis, "CONFIG", "SET", "maxmemory", "0")
    assert {(await last_word(call)).seat for call in calls} == {1, 2}


async def test_an_opponent_who_never_comes_forfeits(start_site, clock):
    site, ann = await start_site(grace_seconds=0), signed_in("ann")
    call, _ = await queued(site, ann), await queued(site, signed_in("absent"))
    table = Table((await last_word(call)).match.match_id, "", {}, None)
    asked = play_pb2.ListLegalActionsRequest(match_id=table.id)
    while await my_matches(site, ann):
        legal = await site.play.ListLegalActions(asked, metadata=ann)
        if actions := legal.legal_actions.actions:
            sent = move(actions[-1].action, legal.cursor)
            await site.play.Submit(
                play_pb2.SubmitRequest(match_id=table.id, move=sent), metadata=ann
            )
        else:
            clock.advance(60)
    [result] = await results_once(site, 1)
    assert sorted(each.timeouts for each in result.seats) == [0, 3]
    assert [each.player_id for each in await leaderboard(site)] == ["ann", "absent"]


async def test_a_crowd_is_seated_and_redis_forgets_its_tickets(site, clock, clocked_redis):
    request = players_pb2.QueueRequest(game="takeover", players=3)
    calls = [site.players.Queue(request, metadata=signed_in(f"p{n}")) for n in range(420)]
    words = await asyncio.gather(*map(last_word, calls))
    assert len({(word.match.match_id, word.seat) for word in words}) == 420
    assert len({word.match.match_id for word in words}) == 140
    clock.advance(601)
    for _ in range(3):
        await withdraw(site, signed_in("ann"))
    with clocked_redis.client() as client:
        assert client.keys(site_key("queue:*")) == []


@pytest.mark.parametrize(
    ("fields", "reason", "saying"),
    [
        ({"game": "chess"}, "UNKNOWN_GAME", ""),
        ({"players": 3}, "INVALID_OPTION", "players"),
        ({"bots_after_seconds": -1}, "INVALID_OPTION", "bots_after_seconds"),
        ({"bots_after_seconds": float("nan")}, "INVALID_OPTION", "bots_after_seconds"),
        ({"name": "x" * 65}, "TOO_LARGE", "name"),
        ({"entropy": bytes(65)}, "TOO_LARGE", "entropy"),
    ],
)
async def test_a_bad_ticket_is_refused(clocked, fields, reason, saying):
    with fails(reason, saying):
        await queued(clocked, await as_guest(clocked), **fields)
