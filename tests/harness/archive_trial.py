"""The trial on a whole site, with players, sockets and an archive. Some matches are deleted."""

import asyncio
import multiprocessing
import random
import traceback
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

from tablefold.api.v1 import match_pb2
from tablefold.client import TablefoldError
from tests.harness import archive_checks, player_checks
from tests.harness.evidence import Evidence
from tests.harness.faults import ARCHIVE_AFTER_SECONDS
from tests.harness.match_checks import check_match
from tests.harness.trial import Verdict, play_through
from tests.harness.witnesses import patient_client
from tests.support.wire import ADMIN_KEY

# Each match takes the next: it is kept, or deleted up to so many seconds after it closes. These
# race its archiving, race its leaving Redis, and mostly find it only in the archive.
FATES = (None, 0, None, 2 * ARCHIVE_AFTER_SECONDS, None, 0.2, None, 5 * ARCHIVE_AFTER_SECONDS, None)
MUST_BE_USED = (
    "seats played by a verified identity",
    "seats played by a guest's identity",
    "seats played by a token",
    "seats played over gRPC",
    "seats played over a socket",
    "spectators over gRPC",
    "spectators over a socket",
    "sockets resumed from a cursor",
    "matches from the queue",
    "tickets seated",
    "rated matches",
    "matches with banks",
    "running banks that met an outage",
    "matches read from the archive",
    "matches deleted",
    "kills of the consumer",
)
_HELD_BY = {
    match_pb2.IDENTITY_VERIFIED: "a verified identity",
    match_pb2.IDENTITY_GUEST: "a guest's identity",
    match_pb2.IDENTITY_UNSPECIFIED: "a token",
}
_CHECKERS = 2


class ArchiveTrial:
    """As `trial`, on a `Deployment`. `consumer` is running, and is killed at random."""

    def __init__(self, deployed, consumer):
        self.verdict, self.evidence = Verdict(), Evidence(deployed.folder)
        self.ended, self.deleted, self._asked_rating = [], set(), set()
        self._deployed, self._consumer = deployed, consumer

    @property
    def kept(self):
        return set(self.ended) - self.deleted

    @property
    def unused(self):
        return [name for name in MUST_BE_USED if not self.verdict.used[name]]

    async def play(self, *, seed, **plan):
        rng, is_over, deployed = random.Random(seed), asyncio.Event(), self._deployed

        def on_end(played):
            if (seconds := FATES[len(self.ended) % len(FATES)]) is not None and not played.problems:
                addresses = rng.sample(deployed.site.addresses, len(deployed.servers))
                group.create_task(self._delete(played, addresses, rng.uniform(0, seconds)))
            if played.id:
                self._note(played)

        with self._reported("playing"):
            async with asyncio.TaskGroup() as group:
                group.create_task(self._consumer.keep_killing(random.Random(rng.random()), is_over))
                site, inflict = deployed.site, deployed.inflict
                await play_through(site, inflict, self.verdict, on_end, seed=seed, **plan)
                is_over.set()
        self.verdict.used["kills of the consumer"] = self._consumer.kills
        self.verdict.used["matches deleted"] = len(self.deleted)

    async def check(self):
        deployed, problems = self._deployed, self.verdict.problems
        # A match that is stuck would never leave.
        if not problems:
            with self._reported("waiting for the archive"):
                problems += await archive_checks.redis_problems(deployed)
        with self._reported("reading Redis's file"):
            await asyncio.to_thread(self.evidence.read_append_only_file)
        with self._reported("checking deletions"):
            for server in deployed.servers:
                problems += await archive_checks.deletion_problems(
                    server.address, self.kept, self.deleted
                )
        with self._reported("restarting a server"):
            # One that remembers nothing has only the database to answer from.
            fresh = deployed.servers[0]
            await deployed.restart(fresh)
        await asyncio.gather(self._check_results(fresh.address), self._check_matches(fresh.address))
        problems += deployed.deaths

    def _note(self, played):
        self.ended.append(played.id)
        self.evidence.keep(played)
        if played.asks_rating:
            self._asked_rating.add(played.id)
        used, (spectator, *seats) = self.verdict.used, played.testimonies
        used[f"spectators over {_way_of(spectator)}"] += 1
        used["sockets resumed from a cursor"] += sum(each.resumes for each in played.testimonies)
        used["matches from the queue"] += played.is_queued
        used["tickets seated"] += played.is_queued * len(seats)
        for told in (each for each in seats if each.accepted):
            used.update([f"seats played by {_HELD_BY[told.identity]}"])
            used.update([f"seats played over {_way_of(told)}"])

    async def _delete(self, played, addresses, seconds):
        await asyncio.sleep(seconds)
        try:
            # A quick match has no host, so the operator deletes it.
            async with patient_client(addresses, admin_key=ADMIN_KEY * played.is_queued) as client:
                # Only a client that has been answered takes "no such match" as a retry's success.
                await anext(client.list_games())
                if played.is_queued:
                    await client.admin.delete_match(played.id)
                else:
                    await client.delete_match(played.id, played.host_token)
            self.deleted.add(played.id)
        except TablefoldError as error:
            self.verdict.problems += played.named([f"it can't be deleted: {error}"])

    async def _check_results(self, address):
        deployed, problems = self._deployed, self.verdict.problems
        with self._reported("checking results"):
            results = archive_checks.stored_results(deployed)
            last_events = await asyncio.to_thread(self.evidence.last_events_held)
            problems += archive_checks.result_problems(results, set(self.ended), last_events)
            problems += archive_checks.row_problems(deployed, self.deleted)
            problems += await archive_checks.count_problems(self._consumer, results)
            problems += await archive_checks.late_count_problems(deployed.folder, address, results)
            rated = player_checks.rated_in(results, self._asked_rating)
            self.verdict.used["rated matches"] = len(rated)
            problems += await player_checks.rating_problems(address, rated)
            problems += await player_checks.own_list_problems(address, results, self.kept)

    async def _check_matches(self, address):
        """In other processes, as audits would hold up the cables, which need this loop."""
        loop, verdict = asyncio.get_running_loop(), self.verdict

        async def check(match_id):
            with self._reported(f"checking {match_id}"):
                at = None if match_id in self.deleted else address
                problems, used = await loop.run_in_executor(
                    pool, check_match, self.evidence, match_id, at, self._deployed.blackouts
                )
                verdict.problems += problems
                verdict.used += used
                verdict.used["matches read from the archive"] += bool(at)
                verdict.checked += 1

        with ProcessPoolExecutor(_CHECKERS, multiprocessing.get_context("forkserver")) as pool:
            await asyncio.gather(*map(check, self.ended))

    @contextmanager
    def _reported(self, doing):
        """A step that breaks fails the run, but the other checks still give their verdicts."""
        try:
            yield
        except Exception:
            self.verdict.problems.append(f"the harness failed in {doing}: {traceback.format_exc()}")


def _way_of(told):
    return "a socket" if told.over_socket else "gRPC"
