"""When the server's bots move."""

import asyncio

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.play_pb2 import Subscription, WatchRequest
from tests.support.clock import bots_due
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
    asked = [Subscription(id=n, match_id=table.id, with_view=True) for n in range(8)]
    clocked_redis.pause()
    calls = [clocked.play.Watch(WatchRequest(subscriptions=asked)) for _ in range(40)]
    # The first frame is a heartbeat, sent once the stream's subscriptions are waiting.
    await asyncio.gather(*(call.read() for call in calls))
    clock.advance_to(due)
    clocked_redis.resume()
    while not (deliveries := (await calls[-1].read()).deliveries):
        pass
    for call in calls:
        call.cancel()
    assert deliveries[0].update.cursor.seq > head.seq
