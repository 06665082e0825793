"""Plays all five games while something goes wrong, and then checks every match."""

import asyncio
import random
from dataclasses import dataclass
from itertools import cycle

from tablefold.client import AsyncClient
from tests.harness.witnesses import OPTIONS, WitnessedMatch


@dataclass
class Verdict:
    matches: int
    acknowledged: int
    faults: int
    problems: list


async def trial(addresses, inflict, **plan):
    matches, inflicted = await play_through(addresses, inflict, **plan)
    async with AsyncClient(addresses, connect_seconds=60) as client:
        for match in matches:
            await match.check(client)
    acknowledged = sum(match.acknowledged for match in matches)
    return Verdict(len(matches), acknowledged, inflicted, problems_of(matches))


def problems_of(matches):
    return [f"{m.game.id} {m.id}: {problem}" for m in matches for problem in m.problems]


async def play_through(
    addresses, inflict, *, seed, actions, faults, at_once=5, patience_seconds=180, on_close=None
):
    """Goes on until both counts are reached, or a match has a problem. Gives the matches, and how
    many faults there were.

    `inflict(rng)` causes one fault, and mends it. The seed fixes the matches and the faults, though
    not how the machine interleaves them.
    """
    rng, games, matches, inflicted = random.Random(seed), cycle(OPTIONS), [], 0

    def is_enough():
        reached = inflicted >= faults and sum(match.acknowledged for match in matches) >= actions
        return len(matches) >= len(OPTIONS) and (reached or any(m.problems for m in matches))

    async def keep_playing():
        while not is_enough():
            matches.append(match := WitnessedMatch(next(games), addresses, rng))
            await match.play(patience_seconds)
            if on_close and not match.problems:
                on_close(match)

    async def keep_breaking(rng):
        nonlocal inflicted
        while not is_enough():
            await asyncio.sleep(rng.uniform(0.2, 1.5))
            await inflict(rng)
            inflicted += 1

    async with asyncio.TaskGroup() as group:
        group.create_task(keep_breaking(random.Random(rng.random())))
        for _ in range(at_once):
            group.create_task(keep_playing())
    return matches, inflicted
