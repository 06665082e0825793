"""Three servers, a durable Redis and a PostgreSQL, a cable on every link, and ways to hurt them."""

import asyncio
import sys
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from tests.harness.held import NEVER_REWRITTEN
from tests.support.cable import cable_to
from tests.support.postgres import PostgresProcess
from tests.support.processes import TABLEFOLD, RedisProcess, ServerProcess
from tests.support.wire import ADMIN_KEY

ARCHIVE_AFTER_SECONDS = 1
FLAGS = ("--max-actions-per-second", 100_000, "--grace-seconds", 0.2, "--redis-timeout-seconds", 1)
FLAGS += ("--archive-after-seconds", ARCHIVE_AFTER_SECONDS, "--admin-key", ADMIN_KEY)


class Deployment:
    def __init__(self, folder, redis, postgres, servers, fronts, backs, sides):
        self.folder, self.redis, self.postgres, self.servers = folder, redis, postgres, servers
        self.database_url = postgres.url_of("postgres")
        self.addresses = [cable.address for cable in fronts]
        self.inflicted = Counter()
        self._fronts, self._backs, self._sides = fronts, backs, sides
        self._to_come = []

    async def inflict(self, rng):
        """Each kind of fault comes once before any comes again."""
        faults = {
            "kill a server": (_kill, self.servers),
            "kill Redis": (_kill, [self.redis]),
            "kill PostgreSQL": (_kill, [self.postgres]),
            "pause a server": (_pause, self.servers),
            "pause Redis": (_pause, [self.redis]),
            # Sometimes for longer than a server waits for a read.
            "pause PostgreSQL": (partial(_pause, longest=5), [self.postgres]),
            "cut clients off": (_cut, self._fronts),
            "cut Redis off": (_cut, self._backs),
            "cut PostgreSQL off": (_cut, self._sides),
            "delay clients": (_delay, self._fronts),
            "delay Redis": (_delay, self._backs),
        }
        self._to_come = self._to_come or rng.sample(list(faults), len(faults))
        name = self._to_come.pop()
        fault, victims = faults[name]
        await fault(rng.choice(victims), rng)
        self.inflicted[name] += 1


async def _kill(process, rng):
    # One that waits for a busy disk is slow to die, and the cables need this loop.
    await asyncio.to_thread(process.kill)
    await asyncio.sleep(rng.uniform(0, 0.5))
    await asyncio.to_thread(_start, process)


def _start(process):
    """As a supervisor would. A server doesn't start if a busy Redis misses its one second."""
    for _ in range(4):
        try:
            return process.start()
        except AssertionError:
            if "Can't use Redis" not in process.log().splitlines()[-1]:
                raise
    return process.start()


async def _pause(process, rng, longest=1.5):
    process.pause()
    await asyncio.sleep(rng.uniform(0.2, longest))
    process.resume()


async def _cut(cable, rng):
    # Answers are lost first, so that some moves are stored without their senders knowing.
    cable.drops_responses = True
    await asyncio.sleep(rng.uniform(0.05, 0.3))
    cable.cut()


async def _delay(cable, rng):
    cable.delay_seconds = rng.uniform(0.01, 0.3)
    await asyncio.sleep(rng.uniform(0.3, 1))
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
            server = ServerProcess(folder, f"redis://{backs[-1].address}", *FLAGS, *database)
            if not head_check:
                server.command[: len(TABLEFOLD)] = (
                    sys.executable,
                    "-m",
                    "tests.harness.no_head_check",
                )
            # In a thread, since the server needs this loop's cables to start and to stop.
            stack.push_async_callback(asyncio.to_thread, server.stop)
            servers.append(server)
            fronts.append(await stack.enter_async_context(cable_to(server.address)))
        await asyncio.gather(*(asyncio.to_thread(_start, server) for server in servers))
        yield Deployment(folder, redis, postgres, servers, fronts, backs, sides)
