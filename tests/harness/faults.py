"""Three servers, a durable Redis and a PostgreSQL, a cable on every link, and ways to hurt them."""

import asyncio
import sys
import time
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from tests.harness.clock_checks import SHORTEST_BLACKOUT_MICROS
from tests.harness.evidence import NEVER_REWRITTEN
from tests.harness.matches import TURN_SECONDS, Site
from tests.support.cable import cable_to
from tests.support.login import LOGIN_FLAGS
from tests.support.postgres import PostgresProcess
from tests.support.processes import TABLEFOLD, ForkedServer, RedisProcess, ServerProcess, free_port
from tests.support.wire import ADMIN_KEY

ARCHIVE_AFTER_SECONDS = 1
FLAGS = ("--max-actions-per-second", 100_000, "--grace-seconds", 0.2, "--redis-timeout-seconds", 1)
FLAGS += ("--archive-after-seconds", ARCHIVE_AFTER_SECONDS, "--admin-key", ADMIN_KEY)
FLAGS += (*LOGIN_FLAGS, "--guests", "--queue-turn-seconds", max(TURN_SECONDS))


class Deployment:
    """Each of `fronts` is the two cables to a server's gRPC port and its web port."""

    def __init__(self, folder, redis, postgres, servers, fronts, backs, sides):
        self.folder, self.redis, self.postgres, self.servers = folder, redis, postgres, servers
        self.database_url = postgres.url_of("postgres")
        socket_ports = [web.address.rpartition(":")[2] for _, web in fronts]
        self.site = Site([grpc.address for grpc, _ in fronts], socket_ports, has_login=True)
        self.inflicted = Counter()
        self.blackouts = []
        """From when and until when, in microseconds, no server could take a move."""
        self.deaths = []
        """Of processes that the harness did not kill."""
        self._to_come = []
        one_server, backs, sides = ([[each] for each in all_] for all_ in (servers, backs, sides))
        # Each has the groups of victims that it chooses from.
        self.faults = {
            "kill a server": (self._kill, one_server),
            "kill every server": (partial(self._kill, shortest=2), [servers]),
            "kill Redis": (self._kill, [[redis]]),
            "kill PostgreSQL": (self._kill, [[postgres]]),
            "pause a server": (self._pause, one_server),
            "pause Redis": (partial(self._pause, longest=2.5), [[redis]]),
            # Sometimes for longer than a server waits for a read.
            "pause PostgreSQL": (partial(self._pause, longest=5), [[postgres]]),
            "cut clients off": (_cut, fronts),
            "cut Redis off": (_cut, backs),
            "cut PostgreSQL off": (_cut, sides),
            "delay clients": (_delay, fronts),
            "delay Redis": (_delay, backs),
        }

    async def inflict(self, rng):
        """Each kind of fault comes once before any comes again."""
        self._to_come = self._to_come or rng.sample(list(self.faults), len(self.faults))
        name = self._to_come.pop()
        fault, groups = self.faults[name]
        await fault(rng.choice(groups), rng)
        self.inflicted[name] += 1

    async def restart(self, server):
        await self._end(server)
        await asyncio.to_thread(_start, server)

    def tracebacks(self):
        """The lines of the servers' logs that have one."""
        lines = (line for server in self.servers for line in server.log().splitlines())
        return [line for line in lines if "Traceback" in line]

    async def _kill(self, victims, rng, shortest=0):
        await asyncio.gather(*map(self._end, victims))
        await self._stay_down(victims, shortest + rng.uniform(0, 0.5))
        await asyncio.gather(*(asyncio.to_thread(_start, each) for each in victims))

    async def _end(self, process):
        if process.is_running:
            # One that waits for a busy disk is slow to die, and the cables need this loop.
            await asyncio.to_thread(process.kill)
        else:
            self.deaths.append(f"the process of {process.log_path} ended by itself")

    async def _pause(self, victims, rng, longest=1.5):
        for process in victims:
            process.pause()
        await self._stay_down(victims, rng.uniform(0.2, longest))
        for process in victims:
            process.resume()

    async def _stay_down(self, victims, seconds):
        start = time.time_ns() // 1000
        await asyncio.sleep(seconds)
        end = time.time_ns() // 1000
        if victims in ([self.redis], self.servers) and end - start >= SHORTEST_BLACKOUT_MICROS:
            self.blackouts.append((start, end))


def _start(process):
    """As a supervisor would. A server doesn't start if a busy Redis misses its one second, nor
    does anything while another program has its port."""
    for _ in range(9):
        with suppress(AssertionError):
            return process.start()
        process.stop()
        time.sleep(1)
    return process.start()


async def _cut(cables, rng):
    # Answers are lost first, so that some moves are stored without their senders knowing.
    for cable in cables:
        cable.drops_responses = True
    await asyncio.sleep(rng.uniform(0.05, 0.3))
    for cable in cables:
        cable.cut()


async def _delay(cables, rng):
    seconds = rng.uniform(0.01, 0.3)
    for cable in cables:
        cable.delay_seconds = seconds
    await asyncio.sleep(rng.uniform(0.3, 1))
    for cable in cables:
        cable.delay_seconds = 0


@asynccontextmanager
async def deployment(folder, *, head_check=True):
    async with AsyncExitStack() as stack:
        redis = stack.enter_context(
            RedisProcess(folder, "--appendfsync", "always", *NEVER_REWRITTEN)
        )
        postgres = stack.enter_context(PostgresProcess())
        servers, fronts, backs, sides = [], [], [], []
        for _ in range(3):
            backs.append(await stack.enter_async_context(cable_to(f"127.0.0.1:{redis.port}")))
            sides.append(await stack.enter_async_context(cable_to(f"127.0.0.1:{postgres.port}")))
            database = "--database-url", f"postgresql://tablefold@{sides[-1].address}/postgres"
            flags = *FLAGS, *database, "--web-port", (web_port := free_port())
            server_type = ForkedServer if head_check else ServerProcess
            server = server_type(folder, f"redis://{backs[-1].address}", *flags)
            if not head_check:
                server.command[: len(TABLEFOLD)] = (
                    sys.executable,
                    "-m",
                    "tests.harness.no_head_check",
                )
            # In a thread, since the server needs this loop's cables to start and to stop.
            stack.push_async_callback(asyncio.to_thread, server.stop)
            servers.append(server)
            targets = server.address, f"127.0.0.1:{web_port}"
            fronts.append([await stack.enter_async_context(cable_to(each)) for each in targets])
        await asyncio.gather(*(asyncio.to_thread(_start, server) for server in servers))
        yield Deployment(folder, redis, postgres, servers, fronts, backs, sides)
