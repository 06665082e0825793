"""Where things are kept in Redis. Stored data depends on every name and number here."""

import re
import struct
import zlib
from typing import NamedTuple

SHARDS = 16
MATCH_ID = re.compile("[a-z2-7]{16}")


def shard_of(match_id: str) -> int:
    return zlib.crc32(match_id.encode()) % SHARDS


def _prefix(shard: int) -> str:
    # The braces are a hash tag: on a Cluster, one script can reach all of a shard's keys.
    return f"tablefold:{{{shard}}}:"


def log_prefix(shard: int) -> str:
    return f"{_prefix(shard)}log:"


def log_key(match_id: str) -> bytes:
    """A stream. Entry `SEQ-0` has the record in `e` and its mark in `m`."""
    return f"{log_prefix(shard_of(match_id))}{match_id}".encode()


class ShardKeys(NamedTuple):
    feed: bytes
    """A trimmed stream with the ids 0-1, 0-2 and so on. Each has `Growth`s in `g`.

    One that seats or unseats players who are signed in has their `seat_term`s in `p`.
    """
    deadlines: bytes
    """Match ids, scored by when each next needs a server."""
    listed: bytes
    """The `listing` of each listed match, in the order of their text."""
    summaries: bytes
    """A hash from those listings to a `MatchInfo`."""
    unlisted: bytes
    unlisted_summaries: bytes
    """These two are the same for the matches that only the operator may list."""
    closing: bytes
    """The listings of closed matches that wait for the archive, scored by when to try next."""
    leaving: bytes
    """Archived matches whose logs are still here, scored by when they closed."""
    seated: bytes
    """Each of a match's `seat_term`s, followed by its listing, in the order of their text."""
    seated_in: bytes
    """A hash from a listing to those terms, joined."""
    left: bytes
    """A Bloom filter of the ids that only the archive has."""

    def index_of(self, *, unlisted: bool) -> tuple[bytes, bytes]:
        """The keys of one kind of match's listings and summaries."""
        if unlisted:
            return self.unlisted, self.unlisted_summaries
        return self.listed, self.summaries


SHARD_KEYS = [
    ShardKeys(*(f"{_prefix(shard)}{name}".encode() for name in ShardKeys._fields))
    for shard in range(SHARDS)
]


def shard_keys_beside(key: bytes) -> ShardKeys:
    """Those of the shard that a key is in."""
    return SHARD_KEYS[int(key[key.index(b"{") + 1 : key.index(b"}")])]


def clock_key(shard: int) -> bytes:
    """A sorted set, whose one score records the servers' lead over Redis's clock.

    Only shard 0 has one. On a Cluster, another shard's probe can name only a key of its own.
    """
    return f"{_prefix(shard)}clock".encode()


def pulse_keys(shard: int) -> list[bytes]:
    """Two sorted sets: one whose one score is the servers' last pulse, and one of the outages.

    An outage's start is scored by its end. Shard 0's serve all, but on a Cluster each has its own.
    """
    return [f"{_prefix(shard)}{name}".encode() for name in ("pulse", "outages")]


def site_key(name: str) -> bytes:
    """What belongs to no one match is kept in shard 0."""
    return f"{_prefix(0)}{name}".encode()


DATABASE_KEY = site_key("database")
"""A sorted set, whose one member is the name of the database that these matches go to."""


def listing(match_id: str, created_micros: int) -> bytes:
    return f"{created_micros:016x}:{match_id}".encode()


SEAT_TERM_BYTES = 33


def seat_term(player_hash: bytes, *, is_closed: bool) -> bytes:
    """What a signed-in player's matches are found by. Those in progress have one of their own."""
    return (b"c" if is_closed else b"o") + player_hash[:16].hex().encode()


def id_in(listing: bytes) -> str:
    return listing.partition(b":")[2].decode(errors="replace")


GROWTH = struct.Struct(">III??4s16s")
"""A `Growth`'s fields."""
HEAD_AND_ID = struct.Struct(f">I{GROWTH.size - 20}x16s")
"""Its first and last alone."""


class Growth(NamedTuple):
    """A feed's note that a match has grown, or with a `head` of 0 that it was deleted."""

    head: int
    after: int
    through: int
    """The events after `after` and through this one were released to viewers."""
    public: bool
    milestone: bool
    """The match's start or result is among them."""
    check: bytes
    """The start of the head's mark, which tells this note from one that a lost tail replaced."""
    match_id: str

    @classmethod
    def all_in(cls, data: bytes) -> list["Growth"]:
        return [cls._make((*rest, id_.decode())) for *rest, id_ in GROWTH.iter_unpack(data)]
