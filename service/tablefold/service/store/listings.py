"""The index of listed matches, newest first."""

import asyncio

from tablefold.service.store.connection import Connection
from tablefold.service.store.layout import SHARD_KEYS, ShardKeys


class Listings:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection

    async def before(self, listing: bytes, count: int) -> list[tuple[bytes, bytes | None]]:
        """Up to `count` matches older than this listing, or the newest if it is empty.

        Each has its serialized `MatchInfo`, unless it is deleted meanwhile.
        """
        start = b"(" + listing if listing else b"+"
        call = self._redis.call
        shards = await asyncio.gather(
            *(
                call("ZREVRANGEBYLEX", keys.listed, start, "-", "LIMIT", 0, count)
                for keys in SHARD_KEYS
            )
        )
        newest = set(sorted((each for shard in shards for each in shard), reverse=True)[:count])
        wanted = ([each for each in shard if each in newest] for shard in shards)
        found = await asyncio.gather(*map(self._summaries, SHARD_KEYS, wanted))
        return sorted((pair for shard in found for pair in shard), reverse=True)

    async def _summaries(
        self, keys: ShardKeys, listings: list[bytes]
    ) -> list[tuple[bytes, bytes | None]]:
        summaries = await self._redis.call("HMGET", keys.summaries, *listings) if listings else []
        return list(zip(listings, summaries, strict=True))
