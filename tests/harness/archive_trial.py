"""The trial with an archive: matches are also deleted, and their results counted."""

import asyncio
import random
from dataclasses import dataclass

from tablefold.client import AsyncClient, TablefoldError
from tests.harness.archive_checks import archive_problems, until_archived
from tests.harness.faults import ARCHIVE_AFTER_SECONDS
from tests.harness.held import logs_held
from tests.harness.trial import Verdict, play_through, problems_of

# Each match takes the next: it is kept, or deleted up to so many seconds after it closes. These
# race its archiving, race its leaving Redis, and mostly find it only in the archive.
FATES = (None, 0, None, 2 * ARCHIVE_AFTER_SECONDS, None, 0.2, None, 5 * ARCHIVE_AFTER_SECONDS, None)


@dataclass
class ArchiveVerdict(Verdict):
    kept: list
    deleted: list
    """These two are match ids."""


async def archive_trial(deployed, consumer, *, seed, **counts):
    """As `trial`, on a `Deployment`. `consumer` is running, and is killed at random."""
    rng, is_over, deleted, closed = random.Random(seed), asyncio.Event(), [], []

    async def delete(match, seconds):
        await asyncio.sleep(seconds)
        addresses = rng.sample(deployed.addresses, len(deployed.addresses))
        try:
            async with AsyncClient(
                addresses, connect_seconds=120, reconnect_seconds=120, call_seconds=3
            ) as client:
                # Only a client that has been answered takes "no such match" as a retry's success.
                await anext(client.list_games())
                await client.delete_match(match.id, match.host_token)
            deleted.append(match.id)
        except TablefoldError as error:
            match.problems.append(f"it can't be deleted: {error}")

    def on_close(match):
        if (seconds := FATES[len(closed) % len(FATES)]) is not None:
            group.create_task(delete(match, rng.uniform(0, seconds)))
        closed.append(match.id)

    async with asyncio.TaskGroup() as group:
        group.create_task(consumer.keep_killing(random.Random(rng.random()), is_over))
        matches, faults = await play_through(
            deployed.addresses, deployed.inflict, seed=seed, on_close=on_close, **counts
        )
        is_over.set()

    kept, problems = sorted(set(closed).difference(deleted)), []
    if not any(match.problems for match in matches):
        await until_archived(deployed)
        problems = await archive_problems(deployed, kept, deleted, consumer)
    held = logs_held(deployed.folder)
    async with AsyncClient(deployed.addresses, connect_seconds=60) as client:
        for match in matches:
            if match.id in deleted:
                match.check_deleted(held[match.id])
            else:
                await match.check(client)
    acknowledged, problems = sum(m.acknowledged for m in matches), problems_of(matches) + problems
    return ArchiveVerdict(len(matches), acknowledged, faults, problems, kept, deleted)
