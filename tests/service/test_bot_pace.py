"""When the server's bots move."""

from tablefold.api.v1 import event_pb2, match_pb2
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
