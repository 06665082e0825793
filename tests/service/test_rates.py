"""Each rate at its edge. The clock stands still, so nothing is earned back until it is moved."""

from functools import partial

import pytest

from tablefold.api.v1 import lobby_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tests.support.playing import talk_until
from tests.support.stream import Stream
from tests.support.wire import fails, new_token, talk


async def leave(wire, table, token):
    await wire.lobby.LeaveMatch(lobby_pb2.LeaveMatchRequest(match_id=table.id, token=token))


async def use_up(call, times, rule):
    for _ in range(times):
        await call()
    with fails("RATE_LIMITED", rule):
        await call()


async def assert_rate(clock, call, times, seconds, rule):
    """A period's worth may come at once, and then one for each share of the period."""
    await use_up(call, times, rule)
    clock.advance(seconds / times, micros=-1)
    await use_up(call, 0, rule)
    clock.advance(micros=1)
    await use_up(call, 1, rule)
    clock.advance(seconds * 10)
    await use_up(call, times, rule)


async def test_joining_and_leaving_in_a_loop_is_held_to_the_rate_of_joins(start_clocked, clock):
    wire = await start_clocked(max_joins_per_minute=5)
    table, other = await wire.create(), await wire.create()

    async def come_and_go():
        await leave(wire, table, (await wire.join(table)).token)

    await assert_rate(clock, come_and_go, 5, 60, "5 joins a minute")
    assert (await wire.head(table)).seq == 1 + 2 * 11
    assert (await wire.join(other)).seat == 1


async def test_failed_and_retried_joins_do_not_count(start_clocked):
    wire = await start_clocked(max_joins_per_minute=2)
    table, token = await wire.create(players=4), new_token()
    for _ in range(5):
        assert (await wire.join(table, token=token)).seat == 1
        with fails("SEAT_TAKEN"):
            await wire.join(table, seat=1)
    await use_up(partial(wire.join, table), 1, "2 joins a minute")
    assert (await wire.join(table, token=token)).seat == 1


async def test_a_leave_counts_as_a_move_of_its_seat(start_clocked, clock):
    wire = await start_clocked(max_actions_per_second=4)
    table = await wire.started(players=4)
    for seat, moves in ((1, 4), (2, 3)):
        for _ in range(moves):
            await wire.submit(table, seat, talk())
    with fails("RATE_LIMITED", "4 moves a second"):
        await leave(wire, table, table.tokens[1])
    await leave(wire, table, table.tokens[2])
    clock.advance(0.25)
    await leave(wire, table, table.tokens[1])
    players = (await wire.get(table)).match.players
    assert [player.seat for player in players if player.resigned] == [1, 2]


async def test_the_hosts_orders_have_the_rate_of_moves(start_clocked, clock):
    wire = await start_clocked(max_actions_per_second=4)
    table = await wire.started()
    order = partial(wire.order, table, replace_token=HostOrder.ReplaceToken(seat=2))
    await assert_rate(clock, order, 4, 1, "4 moves a second")
    assert (await wire.submit(table, 1, talk())).HasField("accepted")


READS = {
    "GetMatch": lambda wire, table: wire.get(table, table.tokens[1]),
    "GetView": lambda wire, table: wire.update_at(table, table.tokens[1]),
    "ListEvents": lambda wire, table: wire.events(table, table.tokens[1]),
    "ListViews": lambda wire, table: wire.pages_of_views(table, table.tokens[1]),
    "ListLegalActions": lambda wire, table: wire.legal(table, 1),
    "ListMatches": lambda wire, _: wire.lobby.ListMatches(lobby_pb2.ListMatchesRequest()),
    "ListGames": lambda wire, _: wire.lobby.ListGames(lobby_pb2.ListGamesRequest()),
}


@pytest.mark.parametrize("name", READS)
async def test_reads_have_a_rate(start_clocked, clock, name):
    wire = await start_clocked(max_reads_per_second=4)
    table = await wire.started()
    await assert_rate(clock, partial(READS[name], wire, table), 4, 1, "4 such reads a second")
    assert (await wire.submit(table, 1, talk())).HasField("accepted")


async def test_strangers_share_one_allowance_and_each_token_has_its_own(start_clocked):
    wire, rule = await start_clocked(max_reads_per_second=4), "4 such reads a second"
    table, other = await wire.started(), await wire.started()
    for _ in range(3):
        with fails("TOKEN_INVALID"):
            await wire.get(table, new_token())
    await use_up(partial(wire.get, table), 1, rule)
    await use_up(partial(wire.get, table, other.tokens[1]), 0, rule)
    for token in (*table.tokens.values(), table.host):
        await use_up(partial(wire.get, table, token), 4, rule)
    await use_up(partial(wire.get, other), 4, rule)
    for name in ("ListMatches", "ListGames"):
        await use_up(partial(READS[name], wire, table), 4, rule)


async def test_a_lobby_takes_no_join_after_10_000_events(start_clocked):
    wire = await start_clocked(max_actions_per_second=100_000)
    table = await wire.create(players=4)
    while (seq := (await wire.head(table)).seq) < 9_996:
        token = (await wire.join(table)).token
        stream = await Stream(wire).subscribe({1: table}, seat=1)
        await stream.answers([(1, talk()) for _ in range(min(200, 9_996 - seq - 2))])
        await leave(wire, table, token)
    await wire.join(table)
    await talk_until(wire, table, 9_999)
    last = await wire.join(table)
    with fails("SERVER_FULL", "10,000 events"):
        await wire.join(table)
    assert (await wire.join(table, token=last.token)).seat == last.seat
    started = await wire.order(table, start=HostOrder.Start())
    assert len(started.match.players) == 2
