"""`--abandon-seconds` ends the matches that no deadline of their own would."""

import pytest

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import audit, read_archive
from tablefold.service.store.layout import log_key
from tests.support.clock import logged, soon
from tests.support.wire import fails, talk

DAY = 86_400
ABANDONED = "The match was abandoned."


async def paused(wire):
    table = await wire.started(turn_seconds=60)
    await wire.order(table, pause=HostOrder.Pause())
    return table


async def untimed(wire):
    return await wire.started("mad", players=3)


async def lobby(wire):
    table = await wire.create()
    await wire.join(table)
    return table


each_kind = pytest.mark.parametrize("make", [paused, untimed, lobby])


async def assert_unchanged(wire, table, head):
    # A read is answered before the match is aborted, so it takes a second one to see that.
    assert [await wire.head(table) for _ in range(2)] == [head] * 2


@each_kind
@pytest.mark.parametrize("room", [1, 2], ids=["out of memory", "in memory"])
async def test_it_is_aborted_closed_and_deleted_with_nobody_connected(
    start_clocked, clock, clocked_redis, make, room
):
    wire = await start_clocked(
        abandon_seconds=DAY,
        retention_seconds=7 * DAY,
        lobby_seconds=0,
        idle_seconds=30 * DAY,
        max_live_matches=room,
    )
    table = await make(wire)
    head = await wire.head(table)
    await wire.create()
    clock.advance(DAY + 1)
    await logged(clocked_redis, table, head.seq + 1)
    clock.advance(2)
    await logged(clocked_redis, table, head.seq + 2)

    kinds = [event.kind for event in await wire.events(table, after_seq=head.seq)]
    assert kinds == [event_pb2.EVENT_KIND_ABORTED, event_pb2.EVENT_KIND_CLOSED]
    match = (await wire.get(table)).match
    assert (match.status, match.outcome.reason) == (match_pb2.MATCH_STATUS_CLOSED, "ABORTED")
    assert match.outcome.text == ABANDONED
    assert audit(read_archive(await wire.export(table)), [head]).passed

    clock.advance(7 * DAY + 1)
    with clocked_redis.client() as client:
        await soon(lambda: not client.exists(log_key(table.id)), "the retention")
    with fails("UNKNOWN_MATCH"):
        await wire.get(table)


@each_kind
async def test_any_event_puts_it_off_and_a_read_does_not(start_clocked, clock, clocked_redis, make):
    wire = await start_clocked(abandon_seconds=DAY, lobby_seconds=0)
    table = await make(wire)
    clock.advance(DAY - 1)
    await wire.submit(table, 1, talk())
    clock.advance(DAY - 1)
    await wire.order(table, replace_token=HostOrder.ReplaceToken(seat=1))
    head = await wire.head(table)
    clock.advance(DAY, micros=-1)
    await assert_unchanged(wire, table, head)
    clock.advance(micros=1)
    await logged(clocked_redis, table, head.seq + 1)
    assert (await wire.get(table)).match.outcome.text == ABANDONED


async def test_by_default_no_match_is_abandoned(start_clocked, clock):
    wire = await start_clocked(lobby_seconds=0)
    tables = [await make(wire) for make in (paused, untimed, lobby)]
    heads = [await wire.head(table) for table in tables]
    clock.advance(1000 * DAY)
    for table, head in zip(tables, heads, strict=True):
        await assert_unchanged(wire, table, head)
