"""Plays all five games while something goes wrong, and then checks every match."""

import asyncio
import random
from collections import Counter
from dataclasses import dataclass, field

from tests.harness.match_checks import MatchCheck
from tests.harness.matches import OPTIONS, Site, WitnessedMatch


@dataclass
class Verdict:
    """It is filled in as the trial goes."""

    matches: int = 0
    acknowledged: int = 0
    faults: int = 0
    checked: int = 0
    used: Counter = field(default_factory=Counter)
    problems: list = field(default_factory=list)


async def trial(addresses, inflict, **plan):
    verdict, matches = Verdict(), []
    await play_through(Site(addresses), inflict, verdict, matches.append, **plan)
    for played in matches:
        check = MatchCheck(played)
        await check.against_servers(addresses)
        verdict.problems += played.named(check.problems)
    return verdict


async def play_through(
    site, inflict, verdict, on_end, *, seed, actions, faults, at_once=5, patience_seconds=180
):
    """Goes on until both counts are reached, or there is a problem. The faults are spread evenly.

    `inflict(rng)` causes one fault, and mends it. `on_end` is given each `PlayedMatch`. The seed
    fixes the kinds of matches and faults, though not how the machine interleaves them.
    """
    rng, in_play = random.Random(seed), set()

    def acknowledged():
        return verdict.acknowledged + sum(match.played.acknowledged for match in in_play)

    def is_enough():
        reached = verdict.faults >= faults and acknowledged() >= actions
        return verdict.matches >= len(OPTIONS) and (reached or verdict.problems)

    async def keep_playing():
        while not is_enough():
            match = WitnessedMatch(site, verdict.matches, rng.random())
            verdict.matches += 1
            in_play.add(match)
            await match.play(patience_seconds)
            in_play.remove(match)
            verdict.acknowledged += match.played.acknowledged
            verdict.problems += match.played.named(match.played.problems)
            on_end(match.played)

    async def keep_breaking(rng):
        while not is_enough():
            await asyncio.sleep(rng.uniform(0.2, 1.5))
            if verdict.faults * actions > acknowledged() * faults:
                continue
            try:
                await inflict(rng)
            except Exception as error:
                verdict.problems.append(f"a fault could not be caused or mended: {error!r:.2000}")
                return
            verdict.faults += 1

    async with asyncio.TaskGroup() as group:
        group.create_task(keep_breaking(random.Random(rng.random())))
        for _ in range(at_once):
            group.create_task(keep_playing())
