"""The index of listed matches, newest first."""

import asyncio

from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.service.store.connection import Connection
from tablefold.service.store.layout import SHARD_KEYS, ShardKeys


class Listings:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection

    async def before(self, listing: bytes, count: int) -> list[tuple[bytes, MatchInfo]]:
        """Up to `count` matches older than this listing, or the newest if it is empty."""
        start = b"(" + listing if listing else b"+"
        shards = await asyncio.gather(*(self._of(keys, start, count) for keys in SHARD_KEYS))
        newest = sorted((pair for shard in shards for pair in shard), reverse=True)[:count]
        return [(listing, MatchInfo.FromString(summary)) for listing, summary in newest]

    async def _of(self, keys: ShardKeys, start: bytes, count: int) -> list[tuple[bytes, bytes]]:
        call = self._redis.call
        listings = await call("ZREVRANGEBYLEX", keys.listed, start, "-", "LIMIT", 0, count)
        summaries = await call("HMGET", keys.summaries, *listings) if listings else []
        # One that was deleted between the two calls has no summary.
        return [pair for pair in zip(listings, summaries, strict=True) if pair[1]]
