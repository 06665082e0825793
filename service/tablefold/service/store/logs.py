"""Reading and writing matches' logs, with the indexes that change along with them."""

import asyncio
import struct
from collections.abc import AsyncIterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from msgspec import Struct

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.engine.log.hashes import Marker
from tablefold.engine.log.records import Entry
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.errors import DamagedLog
from tablefold.service.store.connection import Connection, Script
from tablefold.service.store.layout import GROWTH, SHARD_KEYS, log_key, shard_of

PAGE = 200
_PAGES_AT_A_TIME = 2

_MATCH = struct.Struct(">HHII16s16s")
_APPEND = Script("append.lua")
_APPEND_WHEN_FULL = Script("append.lua", "allow-oom")
_DELETE = Script("delete.lua", "allow-oom")

KEEP_DEADLINE = b""
NO_DEADLINE = b"never"


class Append(Struct, gc=False):
    """With no entries, it only confirms the head."""

    shard: int
    key: bytes
    head: int
    entries: Sequence[Entry]
    mark: bytes
    match_id: bytes
    due: bytes = KEEP_DEADLINE
    note: bytes = b""
    listing: bytes = b""
    summary: bytes = b""
    needs_room: bool = False
    """Whether a full Redis should refuse it."""


class Deletion(NamedTuple):
    """The log is deleted only if it has this event, since its id may have gone to a new match."""

    match_id: str
    listing: bytes
    seq: int
    mark: bytes


Reply: TypeAlias = Literal["written", "diverged", "damaged"] | list[Entry]
"""Diverged: the log no longer has the expected head. A list: what it has after that head."""


class Logs:
    def __init__(self, connection: Connection, for_history: Connection, feed_length: int) -> None:
        """History has connections of its own, and few at a time, so that no move waits for it."""
        self._redis, self._for_history = connection, for_history
        self._reading = asyncio.Semaphore(_PAGES_AT_A_TIME)
        self._feed_length = feed_length

    async def append(self, batch: Sequence[Append]) -> list[Reply]:
        """One round trip. On a Cluster, the batch must be of one shard."""
        keys: list[bytes] = []
        packed: list[bytes] = []
        shard_at: dict[int, int] = {}
        script = _APPEND_WHEN_FULL
        for each in batch:
            if each.shard not in shard_at:
                shard_at[each.shard] = len(keys) + 1
                keys += SHARD_KEYS[each.shard]
            keys.append(each.key)
            header = _MATCH.pack(
                len(keys),
                shard_at[each.shard],
                each.head,
                len(each.entries),
                each.mark,
                each.match_id,
            )
            packed += header, each.due, b"\0", each.listing, b"\0"
            packed += len(each.note).to_bytes(1), each.note
            packed += len(each.summary).to_bytes(4), each.summary
            for data, mark in each.entries:
                packed += len(data).to_bytes(4), data, mark
            if each.needs_room:
                script = _APPEND
        arguments = [self._feed_length, PAGE + 1, b"".join(packed)]
        replies = await self._redis.run(script, keys, arguments)
        return ["written" if reply == 0 else _refusal(reply) for reply in replies]

    async def read(self, match_id: str, after: int, through: int) -> AsyncIterator[list[Entry]]:
        """The events after one number and through another, a page at a time, with none missing."""
        while after < through:
            last = min(through, after + PAGE)
            async with self._reading:
                # The caller checks them against events that the replicas already have.
                found = await self._for_history.call(
                    "XRANGE", log_key(match_id), after + 1, last, hint=True
                )
            if not found and not await self._goes_on_after(match_id, last):
                raise unknown_match(match_id)
            entries = [Entry(each.get(b"e", b""), each.get(b"m", b"")) for _, each in found]
            if len(entries) != last - after:
                raise DamagedLog(after + 1, f"it, or an event up to {last}, is missing from Redis")
            yield entries
            after = last

    async def _goes_on_after(self, match_id: str, seq: int) -> bool:
        return bool(await self._for_history.call("XRANGE", log_key(match_id), seq, "+", "COUNT", 1))

    async def read_back(
        self, match: FoldedMatch, after: int, through: int
    ) -> AsyncIterator[list[Entry]]:
        """As `read`, once sure that the entries are still those that `match` folded."""
        marker, mark = Marker(match.keyed), match.history.mark
        async for entries in self.read(match.charter.match_id, after, through):
            for seq, entry in enumerate(entries, after + 1):
                if not marker.next_mark(mark(seq - 1), entry.data) == entry.mark == mark(seq):
                    raise DamagedLog(seq, "it has changed in Redis since it was stored")
            after += len(entries)
            yield entries

    async def delete(self, deletion: Deletion) -> bool:
        """Gives whether the log is gone."""
        match_id, listing, seq, mark = deletion
        keys = [log_key(match_id), *SHARD_KEYS[shard_of(match_id)]]
        note = GROWTH.pack(0, 0, 0, False, False, b"", match_id.encode())
        return bool(await self._redis.run(_DELETE, keys, [match_id, listing, note, seq, mark]))


def _refusal(reply: Any) -> Reply:
    if isinstance(reply, bytes):
        return "diverged" if reply == b"diverged" else "damaged"
    # A foreign entry becomes one that fails to fold, which names the place.
    return [Entry(each[1], each[3]) if len(each) == 4 else Entry(b"", b"") for _, each in reply]


def unknown_match(match_id: str) -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_UNKNOWN_MATCH,
        f"There is no match {match_id[:40]!r}. Check its id; it may also have been deleted.",
    )
