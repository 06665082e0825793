"""Tablefold behind gRPC and Redis. Each function is one run, on processes of its own."""

import asyncio
import statistics
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from time import perf_counter, process_time

import psutil

from tablefold.service.store.layout import log_key
from tests.bench.generator import Generator
from tests.support.processes import RedisProcess, ServerProcess
from tests.support.wire import Table, Wire

MATCHES = 100
MOVES = 100
WAVES = 2
RAISED_LIMITS = ("--max-actions-per-second", 1_000_000, "--max-subscriptions", 100_000)


class Stack:
    def __init__(self, redis, servers):
        self.redis, self.servers = redis, servers
        self._processes = [psutil.Process(each.pid) for each in (redis, *servers)]

    def cpu_seconds(self):
        """Of the servers and Redis, with the children that rewrite its append-only file."""
        return sum(sum(process.cpu_times()[:4]) for process in self._processes)

    def server_kib(self):
        """Resident, less the pages of files, which the kernel takes back when it likes."""
        sizes = [process.memory_info() for process in self._processes[1:]]
        return sum(size.rss - size.shared for size in sizes) / 1024

    def redis_kib(self):
        with self.redis.client() as client:
            return client.info("memory")["used_memory"] / 1024


@contextmanager
def running(*flags, servers=1, sync="everysec"):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis = stack.enter_context(RedisProcess(folder, "--appendfsync", sync))
        started = (ServerProcess(folder, redis.url, *RAISED_LIMITS, *flags) for _ in range(servers))
        yield Stack(redis, [stack.enter_context(server) for server in started])


def quantile_ms(seconds, share):
    return sorted(seconds)[int(share * len(seconds))] * 1000


async def timed(stack, generator, waves, moves=MOVES):
    cpu, own_cpu, start = stack.cpu_seconds(), process_time(), perf_counter()
    latencies = [each for wave in waves for each in await generator.play(wave, moves)]
    seconds = perf_counter() - start
    return {
        "actions_per_cpu_second": len(latencies) / (stack.cpu_seconds() - cpu),
        "actions_per_second": len(latencies) / seconds,
        "generator_busy": (process_time() - own_cpu) / seconds,
        "p50_ms": quantile_ms(latencies, 0.5),
        "p99_ms": quantile_ms(latencies, 0.99),
    }


async def load(
    game="toy", players=2, sync="everysec", servers=1, waves=WAVES, moves=MOVES, **layout
):
    """As boardgame_io/bench.js does: a wave of matches to warm up, and then the measured ones."""
    with running(servers=servers, sync=sync) as stack:
        async with Generator(stack.servers, **layout) as generator:
            await generator.play(await generator.open(MATCHES, game, players), moves)
            server, redis = stack.server_kib(), stack.redis_kib()
            opened = [await generator.open(MATCHES, game, players) for _ in range(waves)]
            figures = await timed(stack, generator, opened, moves)
            server, redis = stack.server_kib() - server, stack.redis_kib() - redis
    return figures | {
        "kib_per_match": server / (waves * MATCHES),
        "total_kib_per_match": (server + redis) / (waves * MATCHES),
    }


async def quiet(sync="everysec"):
    with running(sync=sync) as stack:
        async with Generator(stack.servers) as generator:
            tables = await generator.open(1)
            await generator.play(tables, MOVES)
            latencies = await generator.play(tables, 3 * MOVES, pause_seconds=0.005)
    return {"p50_ms": quantile_ms(latencies, 0.5), "p99_ms": quantile_ms(latencies, 0.99)}


async def crowd(spectators=1000, moves=10):
    """One match at two actions a second, before and after its spectators arrive."""
    with running() as stack:
        async with Generator(stack.servers) as generator:
            [table] = await generator.open(1)
            await generator.play([table], MOVES)
            alone = await generator.play([table], moves, pause_seconds=0.5)
            arrivals = {}

            def note(delivery):
                arrivals.setdefault(delivery.update.cursor.seq, []).append(perf_counter())

            for _ in range(spectators):
                await generator.add_spectator(table, note)
            watched = await generator.play([table], moves, pause_seconds=0.5)
            async with asyncio.timeout(10):
                while len(arrivals.get(max(table.sent_at), ())) < spectators:
                    await asyncio.sleep(0.01)
    last = [max(arrivals[seq]) - sent for seq, sent in table.sent_at.items()]
    return {
        "last_spectator_p50_ms": quantile_ms(last, 0.5),
        "last_spectator_worst_ms": max(last) * 1000,
        "players_alone_p50_ms": quantile_ms(alone, 0.5),
        "players_watched_p50_ms": quantile_ms(watched, 0.5),
        "players_slowdown": statistics.median(watched) / statistics.median(alone),
    }


async def micros_an_action(stack, generator, waves, moves=MOVES):
    return 1e6 / (await timed(stack, generator, waves, moves))["actions_per_cpu_second"]


async def long_matches(matches=10, sample=500):
    with running() as stack:
        async with Generator(stack.servers, multiplexed=True) as generator:
            tables = await generator.open(matches)
            await generator.play(tables, 100)
            early = await micros_an_action(stack, generator, [tables], sample)
            await generator.play(tables, 10_000 - 100 - sample)
            late = await micros_an_action(stack, generator, [tables], sample)
        with stack.redis.client() as client:
            key = log_key(tables[0].match.id)
            stored = client.memory_usage(key, samples=0) / client.xlen(key)
    return {
        "cpu_us_from_event_100": early,
        "cpu_us_from_event_10000": late,
        "growth": late / early,
        "redis_bytes_per_event": stored,
    }


async def many_matches(matches=10_000):
    """A hundred play at a time, first alone and then among others that are all subscribed to."""
    with running() as stack:
        async with Generator(stack.servers, multiplexed=True) as generator:
            first = await generator.open(MATCHES)
            await generator.play(first, MOVES)
            few = await micros_an_action(stack, generator, [first] * WAVES)
            others = await generator.open(matches - MATCHES)
            spread = [others[wave::99] for wave in range(WAVES)]
            many = await micros_an_action(stack, generator, spread)
    return {"cpu_us_among_100": few, "cpu_us_among_10000": many, "growth": many / few}


async def turnover(matches=10_000, warm_up=2000):
    """Short matches come and go, and leave memory a second after they are last used."""
    with running("--idle-seconds", 1) as stack:
        sizes = []
        for count in (warm_up, matches):
            for _ in range(count // MATCHES):
                async with Generator(stack.servers, multiplexed=True) as generator:
                    await generator.play(await generator.open(MATCHES, max_moves=4), 4)
            sizes.append(stack.server_kib() / 1024)
    return {"server_mib_before": sizes[0], "server_mib_after": sizes[1]}


async def cold_load(log):
    """The first `GetMatch` of a log that is only in Redis."""
    match_id = "a" * 16
    with running() as stack:
        with stack.redis.client() as client, client.pipeline() as pipeline:
            for seq, entry in enumerate(log, 1):
                pipeline.xadd(log_key(match_id), {"e": entry.data, "m": entry.mark}, id=f"{seq}-0")
            pipeline.execute()
        async with Wire(stack.servers[0].address) as wire:
            await wire.create()
            start = perf_counter()
            head = await wire.head(Table(match_id, "", {}, None))
            return {"events": head.seq, "ms": (perf_counter() - start) * 1000}
