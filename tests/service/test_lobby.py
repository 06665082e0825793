"""Creating, joining, hosting and listing."""

import asyncio

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import event_pb2, lobby_pb2, match_pb2, play_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import audit, installed_games, read_archive
from tests.support.clock import bots_due, logged
from tests.support.playing import QUICK_BOT, finished
from tests.support.wire import Wire, eventually, fails, move, new_token, talk, unpack


async def test_games_come_with_their_options_a_page_at_a_time(wire):
    request, games = lobby_pb2.ListGamesRequest(page_size=2), {}
    while True:
        page = await wire.lobby.ListGames(request)
        games |= {game.game: game for game in page.games}
        if not (token := page.next_page_token):
            break
        request.page_token = token
    assert list(games) == [game.id for game in installed_games()]
    jokers = games["takeover"].options[1]
    assert (jokers.name, jokers.default_value, jokers.min, jokers.max) == (
        "jokers_per_deck",
        "2",
        0,
        4,
    )


async def test_descriptors_come_after_their_imports_and_with_json_names(wire):
    page = await wire.lobby.ListGames(lobby_pb2.ListGamesRequest(with_descriptors=True))
    cards, game = page.games[-1].descriptors.file
    assert list(game.dependency) == [cards.name]
    assert game.message_type[0].field[1].json_name == "jokersPerDeck"


async def test_a_retried_create_or_join_finds_the_same_match_and_seat(wire):
    settings = match_pb2.MatchSettings(players=3, invitation_only=True, labels={"a": "1", "b": "2"})
    request = lobby_pb2.CreateMatchRequest(
        game="takeover", settings=settings, host_token=new_token()
    )
    first, again = await asyncio.gather(*(wire.lobby.CreateMatch(request) for _ in range(2)))
    assert first == again
    request.settings.players = 4
    with fails("REQUEST_ID_REUSED"):
        await wire.lobby.CreateMatch(request)
    request.request_id = "another"
    assert (await wire.lobby.CreateMatch(request)).match.match_id != first.match.match_id

    join = lobby_pb2.JoinMatchRequest(
        match_id=first.match.match_id, token=new_token(), invitation_code=first.invitations[1].code
    )
    joined = [await wire.lobby.JoinMatch(join) for _ in range(2)]
    assert [(each.seat, len(each.match.players)) for each in joined] == [(2, 1), (2, 1)]


async def test_an_invitation_opens_its_own_seat_only(wire):
    table = await wire.create(players=3, invitation_only=True, bots=[QUICK_BOT])
    assert [each.seat for each in table.created.invitations] == [1, 2]
    code = table.created.invitations[0].code
    for fields in ({}, {"invitation_code": "guess"}, {"invitation_code": code, "seat": 2}):
        with fails("INVITATION_INVALID"):
            await wire.join(table, **fields)
    assert (await wire.join(table, invitation_code=code)).seat == 1
    with fails("SEAT_TAKEN"):
        await wire.join(table, invitation_code=code)


async def test_leaving_frees_a_seat_in_the_lobby_and_resigns_it_in_play(wire):
    table = await wire.create(players=2)

    async def leave_twice(token):
        for _ in range(2):
            await wire.lobby.LeaveMatch(lobby_pb2.LeaveMatchRequest(match_id=table.id, token=token))

    await leave_twice((await wire.join(table, name="Zoë", player_id="user-7")).token)
    assert (await wire.join(table)).seat == 1
    await leave_twice((await wire.join(table)).token)
    outcome = (await wire.closed(table)).outcome
    assert (outcome.reason, [each.rank for each in outcome.standings]) == ("LAST_PLAYER", [1, 2])
    assert [event.text for event in await wire.events(table)][1:3] == [
        "Zoë takes seat 1.",
        "Zoë leaves.",
    ]


async def test_the_host_starts_early_and_the_players_close_up(wire):
    table = await wire.create(players=4, host_starts=True)
    last = await wire.join(table, seat=4, name="Last")
    with fails("WRONG_STATUS", "needs 2 players"):
        await wire.order(table, start=HostOrder.Start())
    await wire.join(table, seat=2, name="First")
    watching = wire.watch(table, last.token, with_view=True)
    assert (await anext(watching)).update.seat == 4
    await wire.order(table, start=HostOrder.Start())
    update = (await anext(watching)).update
    assert (update.seat, [each.name for each in update.match.players]) == (2, ["First", "Last"])
    assert [len(seat.hand) for seat in unpack(update.view).seats] == [0, 5]
    await watching.aclose()


async def test_a_pause_stops_the_deadlines_and_the_bots(clocked, clock, clocked_redis):
    wire, bot = clocked, match_pb2.BotSeat(seat=1, reaction_seconds=60)
    table = await wire.started(bots=[bot], turn_seconds=200, seed=1)
    before = (await wire.update_at(table)).prompts[0].deadline_micros
    bot_due = await bots_due(clocked_redis, table, clock)
    assert bot_due < before
    clock.advance(5)
    await wire.order(table, pause=HostOrder.Pause())
    paused = await wire.update_at(table)
    assert {prompt.deadline_micros for prompt in paused.prompts} == {0}
    clock.advance(1000)
    refused = await wire.submit(table, 2, move(takeover.DeclareWar(), paused.cursor))
    assert refused.refused.reason == "PAUSED"
    await wire.order(table, "once", resume=HostOrder.Resume())
    await wire.order(table, "once", resume=HostOrder.Resume())
    resumed = await wire.update_at(table)
    assert resumed.event.seq == paused.event.seq + 1
    stopped_for = resumed.event.time_micros - paused.event.time_micros
    assert stopped_for == 1000 * 10**6
    assert resumed.prompts[0].deadline_micros == before + stopped_for

    clock.advance_to(bot_due + stopped_for - 1)
    # A read is answered before a bot moves, so it takes a second one to see that none has.
    assert [await wire.head(table) for _ in range(2)] == [resumed.cursor] * 2
    clock.advance(micros=1)
    await logged(clocked_redis, table, resumed.cursor.seq + 1)
    moved = (await wire.events(table, after_seq=resumed.cursor.seq))[0]
    assert (moved.kind, moved.seat) == (event_pb2.EVENT_KIND_ACTION, 1)


async def test_a_replaced_token_stops_working_and_a_retry_gets_the_same_new_one(wire):
    table = await wire.started()
    replace = HostOrder.ReplaceToken(seat=1)
    new = (await wire.order(table, "r", replace_token=replace)).seat_token
    assert (await wire.order(table, "r", replace_token=replace)).seat_token == new
    with fails("TOKEN_INVALID"):
        await wire.submit(table, 1, talk())
    assert (await wire.submit(table, new, talk())).HasField("accepted")


async def test_matches_are_listed_newest_first_by_game_status_and_label(wire):
    labels = {"league": new_token()}
    lobbies = [(await wire.create(labels=labels)).id for _ in range(7)]
    playing = (await wire.started(labels=labels)).id
    other_game = (await wire.create("mad", labels=labels)).id

    async def listed(**filters):
        request, ids = lobby_pb2.ListMatchesRequest(labels=labels, page_size=3, **filters), []
        while True:
            page = await wire.lobby.ListMatches(request)
            assert len(page.matches) <= 3
            ids += [info.match_id for info in page.matches]
            if not page.next_page_token:
                return ids
            request.page_token = page.next_page_token

    assert await listed() == [other_game, playing, *reversed(lobbies)]
    assert await listed(game="mad") == [other_game]
    assert await listed(status=match_pb2.MATCH_STATUS_PLAYING) == [playing]


async def test_legal_actions_are_paged_and_a_page_expires_with_the_next_event(wire):
    table = await wire.started("franchise", 3)
    request = play_pb2.ListLegalActionsRequest(
        match_id=table.id, token=table.tokens[1], page_size=2
    )
    first = (await wire.play.ListLegalActions(request)).legal_actions
    request.page_token = first.next_page_token
    second = (await wire.play.ListLegalActions(request)).legal_actions
    whole = await wire.legal(table, 1)
    assert [each.action for each in (*first.actions, *second.actions)] == whole[:4]
    assert first.total == len(whole)
    await wire.submit(table, 2, talk())
    with fails("CURSOR_EXPIRED"):
        await wire.play.ListLegalActions(request)


async def test_a_deleted_match_is_gone_from_everywhere(wire):
    labels = {"test": new_token()}
    table = await finished(wire, labels=labels)
    await wire.lobby.DeleteMatch(lobby_pb2.DeleteMatchRequest(match_id=table.id, token=table.host))
    with fails("UNKNOWN_MATCH"):
        await wire.get(table)
    assert not (await wire.lobby.ListMatches(lobby_pb2.ListMatchesRequest(labels=labels))).matches


@pytest.mark.parametrize("game", installed_games(), ids=lambda game: game.id)
@pytest.mark.parametrize("level", [match_pb2.BOT_LEVEL_RANDOM, match_pb2.BOT_LEVEL_SENSIBLE])
async def test_the_servers_bots_play_each_game_to_a_log_that_verifies(wire, game, level):
    bots = [match_pb2.BotSeat(level=level, reaction_seconds=0)] * game.min_players
    table = await wire.create(game.id, bots=bots, seed=1)
    assert (await wire.closed(table)).outcome.standings
    assert audit(read_archive(await wire.export(table))).passed


async def test_an_idle_lobby_expires_and_a_closed_match_is_kept_for_its_retention(
    start_clocked, clock
):
    wire = await start_clocked(lobby_seconds=600, retention_seconds=3600, grace_seconds=0)
    table = await wire.create()
    clock.advance(600)
    events = [each.update.event async for each in wire.watch(table, after=match_pb2.Cursor())]
    assert events[1].kind == event_pb2.EVENT_KIND_ABORTED
    assert unpack(events[1].facts[0]).outcome.reason == "LOBBY_EXPIRED"

    async def is_unlisted():
        return not (await wire.lobby.ListMatches(lobby_pb2.ListMatchesRequest())).matches

    clock.advance(3599)
    assert await wire.get(table) and not await is_unlisted()
    clock.advance(2)
    await eventually(is_unlisted)
    with fails("UNKNOWN_MATCH"):
        await wire.get(table)


async def test_an_early_start_tells_the_host_of_defaults_for_a_full_table(wire):
    async def start(game, players, config=None):
        table = await wire.create(game, config, players=players)
        for _ in range(2):
            await wire.join(table)
        return list((await wire.order(table, start=HostOrder.Start())).match.warnings)

    assert await start("takeover", 10) == ["The option decks is set for 10 players. For 2 it is 1."]
    assert await start("takeover", 10, takeover.Config(decks=5)) == []
    assert await start("takeover", 3) == []
    [turns] = await start("mad", 5)
    assert turns.startswith("The option max_turns is set for 5 players.")


async def test_a_create_is_found_again_whatever_order_its_parts_are_written_in(start_server):
    # The two protobuf runtimes sort a key and its prefix in opposite orders.
    servers = start_server(), start_server(env={"PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": "python"})
    request = lobby_pb2.CreateMatchRequest(game="takeover", host_token=new_token())
    request.settings.labels.update({"league": "a", "league_round": "b"})
    request.config.Pack(takeover.Config())
    parts = [takeover.Config(decks=2), takeover.Config(jokers_per_deck=1)]
    created = set()
    for server, ordered in zip([*servers, servers[0]], [parts, parts, parts[::-1]], strict=True):
        request.config.value = b"".join(part.SerializeToString() for part in ordered)
        async with Wire(server.address) as wire:
            created.add((await wire.lobby.CreateMatch(request)).match.match_id)
    assert len(created) == 1
    request.settings.labels["league"] = "c"
    async with Wire(servers[0].address) as wire:
        with fails("REQUEST_ID_REUSED"):
            await wire.lobby.CreateMatch(request)
