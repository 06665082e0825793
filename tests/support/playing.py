"""Playing a served match over the bare contract."""

import asyncio
import random

from tablefold.api.v1 import match_pb2
from tests.support.wire import talk

QUICK_BOT = match_pb2.BotSeat(reaction_seconds=0)


async def play_one_move(wire, table, rng):
    """Any seat's legal action. Gives its cursor, or None if nobody has one."""
    for seat in rng.sample(sorted(table.tokens), len(table.tokens)):
        if legal := await wire.legal(table, seat):
            return await wire.act(table, seat, rng.choice(legal))
    return None


async def play_out(wire, table, seed=0):
    rng = random.Random(seed)
    while await play_one_move(wire, table, rng):
        pass
    return await wire.closed(table)


async def finished(wire, game="takeover", players=2, **fields):
    """A closed match that the server's bots played."""
    table = await wire.create(game, players=players, bots=[QUICK_BOT] * players, **fields)
    await wire.closed(table)
    return table


async def talk_until(wire, table, seq):
    """Lengthen a match to exactly `seq` events. Its seats take turns to talk."""
    seats = sorted(table.tokens)
    numbers = range((await wire.head(table)).seq, seq)
    for batch in range(0, len(numbers), 100):
        await asyncio.gather(
            *(wire.submit(table, seats[n % len(seats)], talk()) for n in numbers[batch:][:100])
        )
    assert (await wire.head(table)).seq == seq
