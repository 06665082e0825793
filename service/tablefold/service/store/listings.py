"""The indexes of the matches that Redis holds."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from typing import NamedTuple

from tablefold.service.store.commands import Command, run_commands
from tablefold.service.store.connection import Connection, Script
from tablefold.service.store.layout import SHARD_KEYS, id_in

_LISTED = Script("listed.lua", "no-writes")
# Redis does nothing else while it reads them.
_FEWEST_FROM_AN_INDEX, _MOST_FROM_AN_INDEX = 16, 64
_IDS_AT_A_TIME = 1000


class Stretch(NamedTuple):
    summaries: list[tuple[bytes, bytes]]
    """Listings, newest first, each with its `MatchInfo`."""
    seen: int
    """How many matches these were chosen from."""
    reached: bytes
    """The listing that it goes back to, or empty if it is the last."""


class Listings:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection

    async def newest_first(
        self, span: tuple[bytes, bytes], containing: Sequence[bytes], *, with_unlisted: bool
    ) -> AsyncGenerator[Stretch]:
        """The matches from the first listing of the span up to the second, if their summaries
        contain all of these bytes."""
        groups = [
            [key for unlisted in {False, with_unlisted} for key in keys.index_of(unlisted=unlisted)]
            for keys in SHARD_KEYS
        ]
        if not self._redis.endpoint.is_cluster:
            groups = [[key for group in groups for key in group]]
        count, (since, before) = _FEWEST_FROM_AN_INDEX, span
        while before:
            arguments = [b"(" + before, b"[" + since, count, *containing]
            replies = await asyncio.gather(
                *(self._redis.run(_LISTED, keys, arguments) for keys in groups)
            )
            ends, counts, kept = zip(*replies, strict=True)
            # What one shard of a Cluster read beyond the others is read again.
            count, before = _MOST_FROM_AN_INDEX, max(ends)
            found = [(each, summary) for some in kept for each, summary in some if each >= before]
            yield Stretch(sorted(found, reverse=True), sum(counts), before)

    async def of_player(self, term: bytes, before: bytes, count: int) -> list[bytes]:
        """The listings of the newest matches with this seat term that are older than `before`."""
        span = (b"(" + term + before).decode(), (b"[" + term).decode()
        reads: list[Command] = [
            ("ZREVRANGEBYLEX", keys.seated, *span, "LIMIT", 0, count) for keys in SHARD_KEYS
        ]
        shards = await run_commands(self._redis, reads)
        found = (each[len(term) :] for shard in shards for each in shard)
        return sorted(found, reverse=True)[:count]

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
