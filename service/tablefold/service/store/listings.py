"""The indexes of the matches that Redis holds."""

import asyncio
from collections.abc import AsyncGenerator

from tablefold.service.store.connection import Connection
from tablefold.service.store.layout import SHARD_KEYS, id_in

_FEWEST_FROM_A_SHARD, _MOST_FROM_A_SHARD = 16, 128
_IDS_AT_A_TIME = 1000


class _Index:
    """One shard's, being read from the newest back."""

    def __init__(self, redis: Connection, keys: tuple[bytes, bytes], span: tuple[bytes, bytes]):
        self._redis, (self._listings, self._summaries) = redis, keys
        self._since, self.reached = span
        """It has read back to this listing, or if that is empty, to its end."""
        self._waiting: list[bytes] = []

    async def read_on(self, count: int) -> None:
        if self.reached and len(self._waiting) < count:
            span = b"(" + self.reached, b"[" + self._since
            found = await self._redis.call(
                "ZREVRANGEBYLEX", self._listings, *span, "LIMIT", 0, count
            )
            self._waiting += found
            self.reached = found[-1] if len(found) == count else b""

    async def take(self, oldest: bytes) -> list[tuple[bytes, bytes]]:
        taken = [each for each in self._waiting if each >= oldest]
        del self._waiting[: len(taken)]
        summaries = await self._redis.call("HMGET", self._summaries, *taken) if taken else []
        return [pair for pair in zip(taken, summaries, strict=True) if pair[1]]


class Listings:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection

    async def newest_first(
        self, span: tuple[bytes, bytes], *, with_unlisted: bool
    ) -> AsyncGenerator[list[tuple[bytes, bytes]]]:
        """The listings from the first of the span up to the second, each with its `MatchInfo`."""
        indexes = [
            _Index(self._redis, keys.index_of(unlisted=unlisted), span)
            for keys in SHARD_KEYS
            for unlisted in {False, with_unlisted}
        ]
        count, oldest = _FEWEST_FROM_A_SHARD, span[1]
        while oldest:
            await asyncio.gather(*(index.read_on(count) for index in indexes))
            oldest = max(index.reached for index in indexes)
            found = await asyncio.gather(*(index.take(oldest) for index in indexes))
            yield sorted((pair for pairs in found for pair in pairs), reverse=True)
            count = min(2 * count, _MOST_FROM_A_SHARD)

    async def of_player(self, term: bytes, before: bytes, count: int) -> list[bytes]:
        """The listings of the newest matches with this seat term that are older than `before`."""
        span = b"(" + term + before, b"[" + term
        shards = await asyncio.gather(
            *(
                self._redis.call("ZREVRANGEBYLEX", keys.seated, *span, "LIMIT", 0, count)
                for keys in SHARD_KEYS
            )
        )
        return sorted((each[len(term) :] for shard in shards for each in shard), reverse=True)[
            :count
        ]

    async def of_shard(self, shard: int) -> dict[str, bytes]:
        """Each match's listing, whether or not it is for the public."""
        listings: dict[str, bytes] = {}
        for key in (SHARD_KEYS[shard].listed, SHARD_KEYS[shard].unlisted):
            before = b"+"
            while found := await self._redis.call(
                "ZREVRANGEBYLEX", key, before, "-", "LIMIT", 0, _IDS_AT_A_TIME, hint=True
            ):
                listings |= {id_in(each): each for each in found}
                before = b"(" + found[-1]
        return listings
