"""When the server's bots move."""

import asyncio

from tablefold.api.v1 import event_pb2, match_pb2
from tests.support.clock import bots_due
from tests.support.stream import Stream
from tests.support.wire import talk


async def test_talk_does_not_put_off_a_bots_move(clocked, clock, clocked_redis):
    bots = [match_pb2.BotSeat(reaction_seconds=8)] * 2
    table = await clocked.started("franchise", players=3, bots=bots)
    await bots_due(clocked_redis, table, clock)
    moved = set()
    for _ in range(200):
        await clocked.submit(table, 1, talk())
        clock.advance(0.5)
        events = await clocked.events(table)
        moved = {event.seat for event in events if event.kind == event_pb2.EVENT_KIND_ACTION}
        if moved == {2, 3}:
            break
    assert moved == {2, 3}


async def test_a_bot_that_is_due_moves_before_the_spectators_who_are_still_coming(
    clocked, clock, clocked_redis
):
    bots = [match_pb2.BotSeat(reaction_seconds=8)] * 2
    table = await clocked.create("domination", bots=bots)
    due, head = await bots_due(clocked_redis, table, clock), await clocked.head(table)
    streams, everyone = [Stream(clocked) for _ in range(6)], dict.fromkeys(range(300), table)
    joining = asyncio.gather(*(each.subscribe(everyone, with_view=True) for each in streams))
    while not streams[0].caught_up:
        await asyncio.sleep(0)
    clock.advance_to(due)
    await joining
    came_after_the_move = [
        updates[0].cursor.seq > head.seq for each in streams for updates in each.updates.values()
    ]
    assert sum(came_after_the_move) > len(came_after_the_move) / 2
