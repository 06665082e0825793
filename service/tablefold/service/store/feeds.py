"""The shards' feeds, which say which matches have grown."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tablefold.service.store.connection import Connection
from tablefold.service.store.layout import SHARD_KEYS, Growth

_SHARD_OF_FEED = {keys.feed: shard for shard, keys in enumerate(SHARD_KEYS)}


class Note(NamedTuple):
    number: int
    """Its place in its feed. They count up from 1, so a gap shows."""
    growth: Growth


def _notes(entries: Any) -> list[Note]:
    return [Note(int(id_[2:]), Growth.decode(fields[b"g"])) for id_, fields in entries]


class Feeds:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection

    async def newest(self, shard: int) -> Note | None:
        found = await self._redis.call("XREVRANGE", SHARD_KEYS[shard].feed, "+", "-", "COUNT", 1)
        return next(iter(_notes(found)), None)

    async def starting_at(self, shard: int, number: int, count: int) -> list[Note]:
        feed = SHARD_KEYS[shard].feed
        return _notes(await self._redis.call("XRANGE", feed, f"0-{number}", "+", "COUNT", count))

    async def wait_after(
        self, numbers: Mapping[int, int], block_seconds: float
    ) -> dict[int, list[Note]]:
        """The notes after these, by shard. On a Cluster, ask for one shard at a time."""
        feeds = [SHARD_KEYS[shard].feed for shard in numbers]
        ids = [f"0-{number}" for number in numbers.values()]
        block = max(1, round(block_seconds * 1000))
        found = await self._redis.call(
            "XREAD", "COUNT", 1000, "BLOCK", block, "STREAMS", *feeds, *ids
        )
        return {_SHARD_OF_FEED[feed]: _notes(entries) for feed, entries in found or ()}
