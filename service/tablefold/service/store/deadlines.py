"""The index of deadlines, and the clock that they are read by."""

import time
from collections.abc import AsyncIterator
from typing import NamedTuple

from tablefold.service.store.connection import Connection, Script
from tablefold.service.store.layout import SHARD_KEYS, clock_key, log_prefix, shard_of

_FROM_A_SHARD = 100

# Both are declared as writes, so that a Redis which takes none fails them.
_DUE = Script("due.lua")
_DUE_WHEN_FULL = Script("due.lua", "allow-oom")
_SCAN = Script("scan.lua", "no-writes")


class Reading(NamedTuple):
    """Redis's time, at some point between two readings of this process's monotonic clock."""

    time_micros: int
    sent_nanos: int
    received_nanos: int
    level_at_micros: int
    """If the servers' clock is ahead of Redis's, the time at which Redis's will have caught up."""


class Overdue(NamedTuple):
    match_id: str
    shard: int
    due_micros: int


class Deadlines:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection

    async def overdue(
        self, after: dict[int, int], through: int, *, when_full: bool, with_replicas: bool
    ) -> tuple[Reading, list[Overdue]]:
        """A reading of Redis's clock, and the first matches due after each shard's given time."""
        keys = [clock_key(min(after)), *(SHARD_KEYS[shard].deadlines for shard in after)]
        script = _DUE_WHEN_FULL if when_full else _DUE
        arguments = [_FROM_A_SHARD, through, *after.values()]
        sent = time.monotonic_ns()
        reply = await self._redis.run(script, keys, arguments, hint=not with_replicas)
        seconds, micros, level_at, shards = reply
        now = int(seconds) * 1_000_000 + int(micros)
        return Reading(now, sent, time.monotonic_ns(), int(float(level_at))), [
            Overdue(match_id.decode(errors="replace"), shard, int(float(due)))
            for shard, found in zip(after, shards, strict=True)
            for match_id, due in zip(found[::2], found[1::2], strict=True)
        ]

    async def postpone(self, match_id: str, until_micros: int) -> None:
        """Keep a match that this server can't open from crowding the index."""
        key = SHARD_KEYS[shard_of(match_id)].deadlines
        await self._redis.call("ZADD", key, "XX", until_micros, match_id, hint=True)

    async def last_records(self, shard: int) -> AsyncIterator[tuple[str, bytes]]:
        """Every match of a shard, whether or not it has a deadline, with its last record."""
        keys, prefix, cursor = [SHARD_KEYS[shard].deadlines], log_prefix(shard), b""
        while cursor != b"0":
            arguments = [cursor or b"0", f"{prefix}*"]
            cursor, logs = await self._redis.run(_SCAN, keys, arguments, hint=True)
            for key, record in logs:
                yield key.decode(errors="replace").removeprefix(prefix), record

    async def bring_forward(self, match_id: str, due_micros: int) -> None:
        """Give a match this deadline, unless it has an earlier one."""
        key = SHARD_KEYS[shard_of(match_id)].deadlines
        await self._redis.call("ZADD", key, "LT", due_micros, match_id, hint=True)

    async def record_lead(self, level_at_micros: int) -> None:
        await self._redis.call("ZADD", clock_key(0), level_at_micros, "level_at", hint=True)
