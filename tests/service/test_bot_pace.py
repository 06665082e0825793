"""When the server's bots move."""

import asyncio

from tablefold.api.v1 import event_pb2, match_pb2
from tests.support.wire import talk


async def test_talk_does_not_put_off_a_bots_move(wire):
    bots = [match_pb2.BotSeat(reaction_seconds=0.8)] * 2
    table = await wire.started("franchise", players=3, bots=bots)
    moved = set()
    for _ in range(200):
        await wire.submit(table, 1, talk())
        await asyncio.sleep(0.05)
        moved = {e.seat for e in await wire.events(table) if e.kind == event_pb2.EVENT_KIND_ACTION}
        if moved == {2, 3}:
            break
    assert moved == {2, 3}
