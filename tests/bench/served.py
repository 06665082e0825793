"""Tablefold behind gRPC and Redis. Each function is one run, on processes of its own."""

import asyncio
import statistics
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path
from time import clock_gettime, perf_counter, process_time

import psutil

from tablefold.engine import installed_games
from tablefold.service.store.layout import log_key
from tests.bench.generator import Generator
from tests.support.processes import RedisProcess, ServerProcess, free_port
from tests.support.wire import Table, Wire

MATCHES = 100
MOVES = 100
WAVES = 2
SPELL = 25
"""Moves a match, or headless matches, between two turns of the other suites."""
RAISED_LIMITS = ("--max-actions-per-second", 1_000_000, "--max-subscriptions", 100_000)


def real_games():
    return [game for game in installed_games() if game.id != "toy"]


def _cpu_clock(pid):
    """As Linux's `clock_getcpuclockid` gives. psutil's times are only good to 10 ms."""
    return ~pid << 3 | 2


class Stack:
    def __init__(self, redis, servers):
        self.redis, self.servers = redis, servers
        self._processes = [psutil.Process(each.pid) for each in (redis, *servers)]

    def cpu_seconds(self):
        """Of the servers and Redis, with the children that rewrite its append-only file."""
        return sum(
            clock_gettime(_cpu_clock(process.pid)) + sum(process.cpu_times()[2:4])
            for process in self._processes
        )

    def server_cpu_seconds(self):
        return sum(clock_gettime(_cpu_clock(server.pid)) for server in self.servers)

    def server_kib(self):
        """Resident, less the pages of files, which the kernel takes back when it likes."""
        sizes = [process.memory_info() for process in self._processes[1:]]
        return sum(size.rss - size.shared for size in sizes) / 1024

    def redis_kib(self):
        with self.redis.client() as client:
            return client.info("memory")["used_memory"] / 1024


def server_process(python, *arguments, web=False):
    """The server of whichever checkout this Python has installed."""
    server = ServerProcess(*arguments)
    server.command[0] = python
    if web:
        server.web_port = free_port()
        server.command += "--web-port", str(server.web_port)
    return server


@contextmanager
def running(*flags, servers=1, sync="everysec", python=sys.executable, web=False):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis = stack.enter_context(RedisProcess(folder, "--appendfsync", sync))
        flags = *RAISED_LIMITS, *flags
        started = (
            server_process(python, folder, redis.url, *flags, web=web) for _ in range(servers)
        )
        yield Stack(redis, [stack.enter_context(server) for server in started])


def quantile_ms(seconds, share):
    return sorted(seconds)[int(share * len(seconds))] * 1000


async def alone():
    """Stands in for `give_way`."""


async def timed(stack, generator, waves, moves=MOVES, give_way=alone):
    latencies, cpu, own_cpu, seconds = [], 0, 0, 0
    for wave, done in product(waves, range(0, moves, SPELL)):
        await give_way()
        before = stack.cpu_seconds(), process_time(), perf_counter()
        latencies += await generator.play(wave, min(SPELL, moves - done))
        cpu += stack.cpu_seconds() - before[0]
        own_cpu += process_time() - before[1]
        seconds += perf_counter() - before[2]
    return {
        "actions_per_cpu_second": len(latencies) / cpu,
        "actions_per_second": len(latencies) / seconds,
        "generator_busy": own_cpu / seconds,
        "p50_ms": quantile_ms(latencies, 0.5),
        "p99_ms": quantile_ms(latencies, 0.99),
    }


async def load(
    give_way,
    game="toy",
    players=2,
    sync="everysec",
    servers=1,
    waves=WAVES,
    moves=MOVES,
    python=sys.executable,
    sockets=False,
    **layout,
):
    """As peer.js does: a wave of matches to warm up, and then the measured ones."""
    with running(servers=servers, sync=sync, python=python, web=sockets) as stack:
        async with Generator(stack.servers, sockets=sockets, **layout) as generator:
            await generator.play(await generator.open(MATCHES, game, players), moves)
            server, redis = stack.server_kib(), stack.redis_kib()
            opened = [await generator.open(MATCHES, game, players) for _ in range(waves)]
            figures = await timed(stack, generator, opened, moves, give_way)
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


async def compare_costs(*loads, rounds):
    """CPU microseconds an action for each stack, generator and tables, taking turns."""
    spells = [[await timed(*load, SPELL) for load in loads] for _ in range(rounds)]
    return [
        statistics.mean(1e6 / spell["actions_per_cpu_second"] for spell in of_one)
        for of_one in zip(*spells, strict=True)
    ]


async def long_matches(matches=10):
    """Ten young matches take turns with ten old ones."""
    with running() as stack:
        async with Generator(stack.servers, multiplexed=True) as generator:
            young, old = await generator.open(matches), await generator.open(matches)
            await generator.play(young, 100)
            await generator.play(old, 10_000)
            early, late = await compare_costs(
                (stack, generator, [young]), (stack, generator, [old]), rounds=32
            )
        with stack.redis.client() as client:
            key = log_key(old[0].match.id)
            stored = client.memory_usage(key, samples=0) / client.xlen(key)
    return {
        "cpu_us_from_event_100": early,
        "cpu_us_from_event_10000": late,
        "growth": late / early,
        "redis_bytes_per_event": stored,
    }


async def many_matches(matches=10_000):
    """A hundred play on a server of their own, and as many among others, all subscribed to."""
    with running() as small, running() as large:
        async with (
            Generator(small.servers, multiplexed=True) as few,
            Generator(large.servers, multiplexed=True) as many,
        ):
            spread = (await many.open(matches))[:: matches // MATCHES]
            loads = (small, few, [await few.open(MATCHES)]), (large, many, [spread])
            await compare_costs(*loads, rounds=2)
            among_few, among_many = await compare_costs(*loads, rounds=8)
    return {
        "cpu_us_among_100": among_few,
        "cpu_us_among_10000": among_many,
        "growth": among_many / among_few,
    }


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
