"""What must be true of the archive, once every match has closed and the faults have stopped."""

import asyncio
import secrets
from collections import Counter
from contextlib import suppress

import grpc
import psycopg

from tablefold.api.v1.result_pb2 import MatchResult
from tablefold.engine.log.export_file import write_archive
from tablefold.service.store.layout import SHARD_KEYS, id_in
from tests.archive.steps import listed
from tests.harness.consumer_process import Consumer
from tests.harness.held import logs_held
from tests.support.redis_setups import retried
from tests.support.wire import Table, Wire, reason_of

PATIENCE_SECONDS = 60
SITE_KEYS = (":database", ":clock", ":pulse", ":outages", ":present")


async def until_archived(deployed):
    await _wait_for(lambda: not _left_in_redis(deployed))


async def archive_problems(deployed, kept, deleted, consumer):
    """`kept` and `deleted` are the ids of all the matches, and `consumer` has been running."""
    held = logs_held(deployed.folder)
    with psycopg.connect(deployed.database_url) as database:
        rows = database.execute("SELECT result FROM tablefold_results ORDER BY number")
        results = [MatchResult.FromString(stored) for [stored] in rows]
        problems = [*_in_rows(database, deleted), *_in_results(results, [*kept, *deleted], held)]
    problems += (f"Redis still has {key}" for key in _left_in_redis(deployed))
    problems += await _in_counts(consumer, results)
    for server in deployed.servers:
        async with Wire(server.address) as wire:
            problems += await _in_deletions(wire, kept, deleted)
    # One that remembers nothing has only the database to answer from.
    fresh = deployed.servers[0]
    fresh.kill()
    await asyncio.to_thread(fresh.start)
    with Consumer(deployed.folder, f"late-{secrets.token_hex(4)}", [fresh.address]) as late:
        problems += await _in_counts(late, results)
    async with Wire(fresh.address) as wire:
        for match_id in kept:
            if await _export(wire, match_id) != write_archive(held[match_id]):
                problems.append(f"the export of {match_id} is not what Redis held")
    return problems


def _left_in_redis(deployed):
    lasting = {key for keys in SHARD_KEYS for key in (keys.feed, keys.left)}
    with deployed.redis.client() as client:
        keys = {key.decode() for key in client.scan_iter(count=1000) if key not in lasting}
    return sorted(key for key in keys if not key.endswith(SITE_KEYS))


def _in_results(results, match_ids, held):
    if [result.number for result in results] != list(range(1, len(results) + 1)):
        yield "the results' numbers have a gap"
    counts = Counter(result.match.match_id for result in results)
    for match_id in {*match_ids, *counts, *held}:
        if counts[match_id] != 1:
            yield f"{match_id} has {counts[match_id]} results"
    for result in results:
        log, last = held[result.match.match_id], result.last_event
        if not log or (last.seq, last.mark) != (len(log), log[-1].mark):
            yield f"the result of {result.match.match_id} is not that of its log"


def _in_rows(database, deleted):
    for table in ("matches", "pages", "terms"):
        rows = database.execute(f"SELECT DISTINCT listing FROM tablefold_{table}")
        for match_id in {id_in(listing) for [listing] in rows}.intersection(deleted):
            yield f"{match_id} was deleted, but is in the table of {table}"


async def _in_counts(consumer, results):
    def counted():
        return consumer.execute("SELECT number, match_id FROM counted ORDER BY rowid")

    expected = [(result.number, result.match.match_id) for result in results]
    await _wait_for(lambda: not consumer.is_running or counted()[-1:] == expected[-1:])
    if not consumer.is_running:
        return [f"the {consumer.name} consumer failed: {consumer.log()[-500:]}"]
    if counted() != expected:
        return [f"the {consumer.name} consumer didn't count each result once, in order"]
    return []


async def _in_deletions(wire, kept, deleted):
    problems = []
    if sorted(await retried(lambda: listed(wire))) != sorted(kept):
        problems.append("the matches that are listed are not those that were kept")
    for match_id in deleted:
        if await _export(wire, match_id) != "UNKNOWN_MATCH":
            problems.append(f"{match_id} was deleted, but a server knows it")
    return problems


async def _export(wire, match_id):
    """The file, or the reason why not."""
    try:
        return await wire.export(Table(match_id, "", {}, None))
    except grpc.aio.AioRpcError as error:
        return reason_of(error)


async def _wait_for(condition):
    """If it never comes true, a later check says what is wrong."""
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not await asyncio.to_thread(condition):
                await asyncio.sleep(0.05)
