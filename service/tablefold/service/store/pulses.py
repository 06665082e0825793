"""The pulse that servers leave in Redis while they can take moves, and the gaps in it."""

from typing import NamedTuple

from tablefold.service.store.connection import Connection, Script
from tablefold.service.store.layout import pulse_keys

_BEAT = Script("pulse.lua")
_READ = Script("pulse.lua", "allow-oom")


class Outage(NamedTuple):
    from_micros: int
    until_micros: int


class Pulse(NamedTuple):
    last_micros: int
    outages: list[Outage] | None
    """All that are kept, earliest first, unless the caller knew the last."""


class Pulses:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection

    async def beat(self, shard: int, now: int, *, seen_micros: int, known_micros: int) -> Pulse:
        """With a `seen_micros`, the caller vouches that it has served since that pulse."""
        return await self._run(_BEAT, shard, now, seen_micros, known_micros)

    async def read(self, shard: int, *, known_micros: int) -> Pulse:
        return await self._run(_READ, shard, 0, 0, known_micros)

    async def declare_outage(self, shard: int, until_micros: int) -> None:
        """All time up to then was one."""
        await self._redis.call("ZADD", pulse_keys(shard)[1], until_micros, 0)

    async def _run(self, script: Script, shard: int, *arguments: int) -> Pulse:
        last, found = await self._redis.run(script, pulse_keys(shard), [*arguments], hint=True)
        if not isinstance(found, list):
            return Pulse(last, None)
        pairs = zip(found[::2], found[1::2], strict=True)
        return Pulse(last, sorted(Outage(int(start), int(float(end))) for start, end in pairs))
