"""What must be true of the archive, once every match has closed and the faults have stopped."""

import asyncio
import secrets
import time
from collections import Counter

import psycopg

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.result_pb2 import MatchResult
from tablefold.client import TablefoldError
from tablefold.service.store.layout import SHARD_KEYS, id_in, site_key
from tests.harness.consumer_process import Consumer
from tests.harness.witnesses import patient_client

PATIENCE_SECONDS = 60
BOARD = site_key("present").decode()
SITE_KEYS = (":database", ":site", ":clock", ":pulse", ":outages", ":present")
SITE_KEYS += (":queue:answers", ":queue:answered")


async def redis_problems(deployed):
    """Waits for every match, and every ticket, to leave Redis."""
    lasting = {key for keys in SHARD_KEYS for key in (keys.feed, keys.left)}

    def left_in_redis():
        with deployed.redis.client() as client:
            keys = {key.decode() for key in client.scan_iter(count=1000) if key not in lasting}
            # A dead server's presence stays on the board until another has some to exchange.
            keys -= {f"{BOARD}:{name.decode()}" for name in client.zrange(BOARD, 0, -1)}
        return sorted(key for key in keys if not key.endswith(SITE_KEYS))

    return [
        f"Redis still has {key}" for key in await _settled(left_in_redis, lambda keys: not keys)
    ]


def stored_results(deployed):
    with psycopg.connect(deployed.database_url) as database:
        rows = database.execute("SELECT result FROM tablefold_results ORDER BY number")
        return [MatchResult.FromString(stored) for [stored] in rows]


def result_problems(results, match_ids, last_events):
    if [result.number for result in results] != list(range(1, len(results) + 1)):
        yield "the results' numbers have a gap"
    counts = Counter(result.match.match_id for result in results)
    for match_id in {*match_ids, *counts, *last_events}:
        if counts[match_id] != 1:
            yield f"{match_id} has {counts[match_id]} results"
        # So a ticket can't have been given a second match.
        if match_id not in match_ids:
            yield f"no client was told of {match_id}"
    for result in results:
        last = result.last_event
        if (last.seq, last.mark) != last_events.get(result.match.match_id):
            yield f"the result of {result.match.match_id} is not that of its log"


def row_problems(deployed, deleted):
    with psycopg.connect(deployed.database_url) as database:
        for table in ("matches", "pages", "terms"):
            rows = database.execute(f"SELECT DISTINCT listing FROM tablefold_{table}")
            for match_id in {id_in(listing) for [listing] in rows}.intersection(deleted):
                yield f"{match_id} was deleted, but is in the table of {table}"


async def count_problems(consumer, results):
    def counted():
        return consumer.execute("SELECT number, match_id FROM counted ORDER BY rowid")

    expected = [(result.number, result.match.match_id) for result in results]
    rows = await _settled(
        counted, lambda rows: not consumer.is_running or rows[-1:] == expected[-1:]
    )
    if not consumer.is_running:
        return [f"the {consumer.name} consumer failed: {consumer.log()[-500:]}"]
    if rows != expected:
        return [f"the {consumer.name} consumer didn't count each result once, in order"]
    return []


async def late_count_problems(folder, address, results):
    late = Consumer(folder, f"late-{secrets.token_hex(4)}", [address])
    try:
        return await count_problems(await asyncio.to_thread(late.start), results)
    finally:
        late.stop()


async def deletion_problems(address, kept, deleted):
    problems = []
    async with patient_client(address, call_seconds=30) as client:
        if sorted([info.match_id async for info in client.list_matches()]) != sorted(kept):
            problems.append("the matches that are listed are not those that were kept")
        for match_id in deleted:
            try:
                await client.export_match(match_id)
                problems.append(f"{match_id} was deleted, but a server knows it")
            except TablefoldError as error:
                if error.reason != errors_pb2.ERROR_REASON_UNKNOWN_MATCH:
                    problems.append(f"{match_id} was deleted, but a server says: {error}")
    return problems


async def _settled(read, is_final):
    """What `read` gives, once that is final or has long stopped changing."""
    last, changed_at = None, time.monotonic()
    while not is_final(latest := await asyncio.to_thread(read)):
        if latest != last:
            last, changed_at = latest, time.monotonic()
        elif time.monotonic() > changed_at + PATIENCE_SECONDS:
            break
        await asyncio.sleep(0.05)
    return latest
