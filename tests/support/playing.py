"""Playing a served match over the bare contract."""

import asyncio
import random

from tablefold.api.v1 import match_pb2, play_pb2
from tests.support.wire import move, talk

QUICK_BOT = match_pb2.BotSeat(reaction_seconds=0)


async def play_one_move(wire, table, rng):
    """Any seat's legal action. Gives its cursor, or None if nobody has one."""
    for seat in rng.sample(sorted(table.tokens), len(table.tokens)):
        asked = play_pb2.ListLegalActionsRequest(match_id=table.id, token=table.tokens[seat])
        listed = await wire.play.ListLegalActions(asked)
        if legal := listed.legal_actions.actions:
            result = await wire.submit(table, seat, move(rng.choice(legal).action, listed.cursor))
            if result.HasField("accepted"):
                return result.accepted
            assert await wire.head(table) != listed.cursor, result
            # A timer or a bot got there first.
            return await play_one_move(wire, table, rng)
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
