"""Reading and writing matches' logs, with the indexes that change along with them."""

import asyncio
import struct
from collections.abc import AsyncIterator, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

from msgspec import Struct

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.engine.log.records import Entry
from tablefold.engine.rules.errors import DamagedLog
from tablefold.service.store.connection import Connection, Script
from tablefold.service.store.layout import GROWTH, SHARD_KEYS, log_key, shard_of

PAGE = 200
MISSED_IN_A_REPLY = 8
"""A batch's reply is cut short there, or a match that is far behind would hold up the rest."""
_PAGES_AT_A_TIME = 2

_MATCH = struct.Struct(">HHII?16s16s")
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
    is_unlisted: bool = False
    is_for_archive: bool = False
    seat_terms: bytes = b""
    """These three go with a summary."""
    needs_room: bool = False
    """Whether a full Redis should refuse it."""


class Deletion(NamedTuple):
    """The log is deleted only if it has this event, since its id may have gone to a new match."""

    match_id: str
    listing: bytes
    seq: int
    """With 0, it is deleted whatever it has."""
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
        return await self._append(self._redis, batch, MISSED_IN_A_REPLY)

    async def missed(self, head: Append) -> Reply:
        """As an append of nothing, but with up to a page of what was missed."""
        [reply] = await self._append(self._for_history, [head], PAGE)
        return reply

    async def _append(self, redis: Connection, batch: Sequence[Append], most: int) -> list[Reply]:
        keys: list[bytes] = []
        packed: list[bytes] = []
        shard_at: dict[int, int] = {}
        script = _APPEND_WHEN_FULL
        for each in batch:
            if each.shard not in shard_at:
                shard_at[each.shard] = len(keys) + 1
                keys += SHARD_KEYS[each.shard][:2]
            keys.append(each.key)
            header = _MATCH.pack(
                len(keys),
                shard_at[each.shard],
                each.head,
                len(each.entries),
                each.is_for_archive,
                each.mark,
                each.match_id,
            )
            if each.summary:
                shard = SHARD_KEYS[each.shard]
                keys += *shard.index_of(unlisted=each.is_unlisted), shard.closing
                keys += shard.seated, shard.seated_in
            packed += header, each.due, b"\0", each.listing, b"\0", each.seat_terms, b"\0"
            packed += len(each.note).to_bytes(1), each.note
            packed += len(each.summary).to_bytes(4), each.summary
            for data, mark in each.entries:
                packed += len(data).to_bytes(4), data, mark
            if each.needs_room:
                script = _APPEND
        arguments = [self._feed_length, most + 1, b"".join(packed)]
        replies = await redis.run(script, keys, arguments)
        return ["written" if reply == 0 else _refusal(reply) for reply in replies]

    async def read(self, match_id: str, after: int, through: int) -> list[Entry]:
        """The events after one number and through another, which is at most a page on."""
        async with self._reading:
            # The caller checks them against events that the replicas already have.
            found = await self._for_history.call(
                "XRANGE", log_key(match_id), after + 1, through, hint=True
            )
        if not found and not await self._goes_on_after(match_id, through):
            raise unknown_match(match_id)
        if len(found) != through - after:
            raise DamagedLog(after + 1, f"it, or an event up to {through}, is missing from Redis")
        return _entries(found)

    async def _goes_on_after(self, match_id: str, seq: int) -> bool:
        return bool(await self._for_history.call("XRANGE", log_key(match_id), seq, "+", "COUNT", 1))

    async def copy(self, match_id: str) -> AsyncIterator[list[Entry]]:
        """The log as it stands, damaged or not, a page at a time. It raises if the log goes."""
        key, call = log_key(match_id), partial(self._for_history.call, hint=True)
        page = first = await call("XRANGE", key, "-", "+", "COUNT", PAGE)
        while page:
            yield _entries(page)
            if len(page) < PAGE:
                break
            page = await call("XRANGE", key, b"(" + page[-1][0], "+", "COUNT", PAGE)
        if not first or (
            len(first) == PAGE and await call("XRANGE", key, "-", "+", "COUNT", 1) != first[:1]
        ):
            raise unknown_match(match_id)

    async def delete(self, deletion: Deletion, *, is_archived: bool = False) -> bool:
        """Gives whether the log is gone. Other servers are told, unless the match lives on."""
        match_id, listing, seq, mark = deletion
        keys = [log_key(match_id), *SHARD_KEYS[shard_of(match_id)]]
        note = b"" if is_archived else GROWTH.pack(0, 0, 0, False, False, b"", match_id.encode())
        return bool(await self._redis.run(_DELETE, keys, [match_id, listing, note, seq, mark]))


def _entries(found: Any) -> list[Entry]:
    return [Entry(each.get(b"e", b""), each.get(b"m", b"")) for _, each in found]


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
