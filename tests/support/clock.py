"""A server's clock that stands still until the test moves it, and ways to wait beside it."""

import asyncio
import time

from tablefold.service.clock import Clock
from tablefold.service.store.layout import SHARD_KEYS, log_key, shard_of
from tests.support.processes import wait_until


class ManualClock(Clock):
    """It starts at the real time, so that it can take over from a server in another process."""

    def __init__(self):
        self._now = time.time_ns() // 1000
        self._timers = []

    def now(self):
        return self._now

    def call_at(self, time_micros, callback):
        loop = asyncio.get_running_loop()
        if time_micros <= self._now:
            return loop.call_soon(callback)
        handle = asyncio.Handle(callback, (), loop)
        self._timers.append((time_micros, handle, callback))
        return handle

    def monotonic_at(self, time_micros):
        return time_micros

    def adjust(self, reading):
        """Redis's time has no say."""

    def advance(self, seconds=0, *, micros=0):
        self.advance_to(self._now + round(seconds * 1e6) + micros)

    def advance_to(self, time_micros):
        """In one jump. The servers do what has come due once the test awaits something."""
        assert time_micros >= self._now, "a clock can't go back"
        self._now = time_micros
        timers = sorted(self._timers, key=lambda timer: timer[0])
        self._timers = [timer for timer in timers if timer[0] > time_micros]
        for due_micros, handle, callback in timers:
            if due_micros <= time_micros and not handle.cancelled():
                callback()


async def logged(redis, table, seq):
    """Wait until a match has this many events. Asking a server would itself do what is due."""
    with redis.client() as client:
        await soon(lambda: client.xlen(log_key(table.id)) >= seq, f"event {seq}")


async def bots_due(redis, table, clock):
    """Wait until the bots have chosen, and give the time of the match's next deadline or move."""
    index = SHARD_KEYS[shard_of(table.id)].deadlines
    with redis.client() as client:
        # While they think, the match is due in a second.
        await soon(lambda: client.zscore(index, table.id) != clock.now() + 1_000_000, "the bots")
        return int(client.zscore(index, table.id))


async def soon(condition, what="a condition", seconds=60):
    """As `wait_until`, but it leaves the event loop to the servers."""
    return await asyncio.to_thread(wait_until, condition, what, seconds)
