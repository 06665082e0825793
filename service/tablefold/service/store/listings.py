"""The index of listed matches, newest first."""

import asyncio

from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.service.store.connection import Connection
from tablefold.service.store.layout import SHARD_KEYS, ShardKeys


class Listings:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection

    async def before(self, listing: bytes, count: int) -> list[tuple[bytes, MatchInfo | None]]:
        """Up to `count` matches older than this listing, or the newest if it is empty.

        One that is deleted meanwhile has no summary.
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
    ) -> list[tuple[bytes, MatchInfo | None]]:
        summaries = await self._redis.call("HMGET", keys.summaries, *listings) if listings else []
        infos = (MatchInfo.FromString(summary) if summary else None for summary in summaries)
        return list(zip(listings, infos, strict=True))
