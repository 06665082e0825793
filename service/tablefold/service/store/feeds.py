"""The shards' feeds, which say which matches have grown.

An entry has the notes of one batch, since a stream costs by the entry. A note's number is its
entry's times `_STRIDE`, less the count of notes after it there.
"""

from typing import Any, NamedTuple

from tablefold.service.store.connection import Connection
from tablefold.service.store.layout import HEAD_AND_ID, SEAT_TERM_BYTES, SHARD_KEYS, Growth

_STRIDE = 1 << 16
_SHARD_OF_FEED = {keys.feed: shard for shard, keys in enumerate(SHARD_KEYS)}


class Note(NamedTuple):
    number: int
    previous: int
    """The number of the note before it, or 0, so that a gap shows."""
    growth: Growth


class News(NamedTuple):
    heads: dict[str, int]
    """Those of the matches that have grown."""
    seat_terms: set[bytes]
    """Those of the players who may have a new match."""


class Gap(Exception):
    """A feed was trimmed past its reader."""


def _notes(entries: Any) -> list[Note]:
    notes = []
    for id_, fields in entries:
        growths, last = Growth.all_in(fields[b"g"]), int(id_[2:]) * _STRIDE
        previous = last - _STRIDE
        for number, growth in enumerate(growths, last - len(growths) + 1):
            notes.append(Note(number, previous, growth))
            previous = number
    return notes


def _entry_id(number: int) -> bytes:
    return b"0-%d" % ((number + _STRIDE - 1) // _STRIDE)


class Feeds:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection

    @property
    def generation(self) -> int:
        """It changes when the feeds may have become another primary's."""
        return self._redis.endpoint.generation

    async def newest(self, shard: int, *, hint: bool = False) -> Note | None:
        feed = SHARD_KEYS[shard].feed
        found = await self._redis.call("XREVRANGE", feed, "+", "-", "COUNT", 1, hint=hint)
        return _notes(found)[-1] if found else None

    async def starting_at(self, shard: int, number: int, count: int) -> list[Note]:
        """At least `count` notes, if there are so many."""
        feed = SHARD_KEYS[shard].feed
        found = await self._redis.call("XRANGE", feed, _entry_id(number), "+", "COUNT", count)
        return [note for note in _notes(found) if note.number >= number]

    async def wait_after(self, numbers: dict[int, int], block_seconds: float) -> News:
        """What has happened after these newest notes, which it moves on.

        On a Cluster, ask for one shard at a time. Raises `Gap` if notes were missed.
        """
        feeds = [SHARD_KEYS[shard].feed for shard in numbers]
        ids = map(_entry_id, numbers.values())
        block = max(1, round(block_seconds * 1000))
        found = await self._redis.call(
            "XREAD", "COUNT", 1000, "BLOCK", block, "STREAMS", *feeds, *ids, hint=True
        )
        notes: list[bytes] = []
        terms: list[bytes] = []
        for feed, entries in found or ():
            shard = _SHARD_OF_FEED[feed]
            numbers[shard] += len(entries) * _STRIDE
            if entries[-1][0] != _entry_id(numbers[shard]):
                raise Gap
            notes += (fields[b"g"] for _, fields in entries)
            terms += (fields[b"p"] for _, fields in entries if b"p" in fields)
        heads = {match_id: head for head, match_id in HEAD_AND_ID.iter_unpack(b"".join(notes))}
        joined = b"".join(terms)
        return News(
            {match_id.decode(): head for match_id, head in heads.items()},
            {joined[at : at + SEAT_TERM_BYTES] for at in range(0, len(joined), SEAT_TERM_BYTES)},
        )
