"""What archiving leaves in Redis, how fast it goes, and how much room its matches take."""

import asyncio
import base64
import secrets
import statistics
from copy import deepcopy
from time import perf_counter, sleep

from tablefold.engine import installed_games
from tablefold.service.archive import reading, writing
from tablefold.service.store.layout import DATABASE_KEY, SHARD_KEYS, log_key
from tests.bench.archive.databases import KINDS, databases
from tests.bench.generator import Generator
from tests.bench.served import MATCHES, running
from tests.support.playing import finished
from tests.support.processes import ServerProcess, wait_until
from tests.support.wire import Wire

CLOSING_AT_ONCE = ("--grace-seconds", 0)


async def _short_matches(stack, count):
    for _ in range(count // MATCHES):
        async with Generator(stack.servers, multiplexed=True) as generator:
            await generator.play(await generator.open(MATCHES, max_moves=4), 4)


def _redis_kib(client):
    memory = client.info("memory")
    sizes = {key: client.memory_usage(key, samples=0) / 1024 for key in client.scan_iter()}
    feeds = sum(sizes.pop(keys.feed) for keys in SHARD_KEYS)
    bloom = sum(sizes.pop(keys.left) for keys in SHARD_KEYS)
    buffers = (memory["mem_clients_normal"] + memory["mem_aof_buffer"]) / 1024
    rest = memory["used_memory"] / 1024 - feeds - bloom - buffers
    return {"feeds_kib": feeds, "bloom_kib": bloom, "rest_kib": rest, "other_keys": len(sizes)}


async def turnover(matches=10_000, warm_up=2000):
    """Short matches come and go, and leave Redis a second after they close."""
    figures, played = {}, 0
    with databases() as new:
        database = new("postgres")
        flags = "--database-url", database.url, "--archive-after-seconds", 1, *CLOSING_AT_ONCE
        with running(*flags) as stack, stack.redis.client() as client:
            for when, count in (("before", warm_up), ("after", matches)):
                await _short_matches(stack, count)
                played += count
                wait_until(lambda: not client.keys("*:log:*") + client.keys("*:leaving"))
                assert database.count_results() == played
                figures |= {f"{name}_{when}": kib for name, kib in _redis_kib(client).items()}
    return figures


def _drain(stack, database, count):
    """The matches a second that a new server archives, of those that are waiting in Redis."""
    with stack.redis.client() as client:
        client.delete(DATABASE_KEY)
    flags = "--database-url", database.url, "--archive-after-seconds", 1e6
    with ServerProcess(stack.redis.log_path.parent, stack.redis.url, *flags):
        start, early = perf_counter(), database.count_results()
        while database.count_results() < count:
            assert perf_counter() - start < 600, "the backlog was not archived"
            sleep(0.1)
        return (count - early) / (perf_counter() - start)


async def backlog(matches=5000):
    """Short matches close on a server with no database, and another then archives them."""
    with databases() as new, running(*CLOSING_AT_ONCE) as stack:
        await _short_matches(stack, matches)
        stack.servers[0].stop()
        return {f"{kind}_matches_per_second": _drain(stack, new(kind), matches) for kind in KINDS}


def _bytes_of_each(database, originals, copies):
    """Many copies under new ids, since a database grows by whole pages."""
    before = database.size()
    for copy in range(copies):
        batch = deepcopy(originals)
        for each in batch:
            each.result.match.match_id = base64.b32encode(secrets.token_bytes(10)).decode().lower()
            each.result.match.created_micros += copy * 10**10
        with database.engine.begin() as connection:
            writing.store(connection, batch)
    return (database.size() - before) / (copies * len(originals))


def _all_in(database):
    packed, count = [], database.count_results()
    with database.engine.connect() as connection:
        while len(packed) < count:
            packed += reading.packed_after(connection, len(packed), count)
    return packed


async def whole_matches(each=10, copies=100):
    """The server's bots play each game to its end, with its default options and fewest players."""
    games, figures = [game for game in installed_games() if game.id != "toy"], {}
    with databases() as new, running(*CLOSING_AT_ONCE) as stack:
        async with Wire(stack.servers[0].address) as wire:
            await asyncio.gather(
                *(finished(wire, g.id, g.min_players, seed=n) for g in games for n in range(each))
            )
        stack.servers[0].stop()
        for kind in KINDS:
            rate = _drain(stack, database := new(kind), each * len(games))
            archived = _all_in(database)
            events = statistics.mean(packed.result.last_event.seq for packed in archived)
            figures[f"{kind}_events_per_second"] = rate * events
        for game in games:
            packed = [one for one in archived if one.result.match.game == game.id]
            with stack.redis.client() as client:
                keys = (log_key(one.result.match.match_id) for one in packed)
                in_redis = statistics.mean(client.memory_usage(key, samples=0) for key in keys)
            figures[f"{game.id}_events"] = statistics.mean(p.result.last_event.seq for p in packed)
            figures[f"{game.id}_redis_bytes"] = in_redis
            for kind in KINDS:
                figures[f"{game.id}_{kind}_bytes"] = _bytes_of_each(new(kind), packed, copies)
    return figures
