"""The shards' feeds, which say which matches have grown."""

from typing import Any, NamedTuple

from tablefold.service.store.connection import Connection
from tablefold.service.store.layout import GROWTH, SHARD_KEYS, Growth

_SHARD_OF_FEED = {keys.feed: shard for shard, keys in enumerate(SHARD_KEYS)}


class Note(NamedTuple):
    number: int
    """Its place in its feed. They count up from 1, so a gap shows."""
    growth: Growth


class Gap(Exception):
    """A feed was trimmed past its reader."""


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

    async def wait_after(self, numbers: dict[int, int], block_seconds: float) -> dict[str, int]:
        """The heads of the matches that have grown after these notes, which it moves on.

        On a Cluster, ask for one shard at a time. Raises `Gap` if notes were missed.
        """
        feeds = [SHARD_KEYS[shard].feed for shard in numbers]
        ids = [f"0-{number}" for number in numbers.values()]
        block = max(1, round(block_seconds * 1000))
        found = await self._redis.call(
            "XREAD", "COUNT", 1000, "BLOCK", block, "STREAMS", *feeds, *ids
        )
        heads = {}
        for feed, entries in found or ():
            shard = _SHARD_OF_FEED[feed]
            numbers[shard] += len(entries)
            if entries[-1][0] != b"0-%d" % numbers[shard]:
                raise Gap
            for _, fields in entries:
                note = fields[b"g"]
                heads[note[GROWTH.size :].decode()] = GROWTH.unpack_from(note)[0]
        return heads
