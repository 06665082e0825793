"""What Redis knows of closed matches on their way to the archive."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.service.store.commands import Command, run_commands
from tablefold.service.store.connection import Connection, Script
from tablefold.service.store.layout import DATABASE_KEY, SHARD_KEYS, ShardKeys, id_in, shard_of
from tablefold.service.store.logs import Deletion

FROM_A_SHARD = 4
# 4 MiB in all. Among a million archived matches, under one other id in a thousand looks like one.
_FILTER_BITS, _BITS_OF_AN_ID = 1 << 21, 3

_CLAIM = Script("claim.lua", "allow-oom")


class Claim(NamedTuple):
    backlog: int
    closing: list[bytes]
    """The listings of the matches to archive now."""
    leaving: list[Deletion]


class ClosedMatches:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection

    async def claim(self, shards: list[int], now: int, held_until: int, closed_by: int) -> Claim:
        """Other servers leave these alone for a while, though doing them twice is harmless."""
        keys = [key for s in shards for key in (SHARD_KEYS[s].closing, SHARD_KEYS[s].leaving)]
        arguments = [now, held_until, closed_by, FROM_A_SHARD]
        backlog, closing, leaving = await self._redis.run(_CLAIM, keys, arguments, hint=True)
        return Claim(backlog, closing, [_deletion_in(each) for each in leaving])

    async def put_in_line(self, listings: Iterable[bytes], time_micros: int = 0) -> None:
        """Have these archived, from that time on."""
        await self._run(
            ("ZADD", _keys(id_in(each)).closing, time_micros, each.decode()) for each in listings
        )

    async def settle(self, listings: Iterable[bytes], archived: dict[Deletion, int]) -> None:
        """Take these out of the line. The archived ones, with their times of closing, may leave."""
        commands: list[Command] = [
            ("ZADD", _keys(each.match_id).leaving, closed_micros, _member_of(each))
            for each, closed_micros in archived.items()
        ]
        commands += (("ZREM", _keys(id_in(each)).closing, each.decode()) for each in listings)
        await self._run(commands)

    async def note_gone(self, left: Iterable[Deletion]) -> None:
        await self._run(("ZREM", _keys(each.match_id).leaving, _member_of(each)) for each in left)

    async def note_kept(self, match_ids: Sequence[str]) -> None:
        """Call it before the archive becomes the only place that has them."""
        # Setting the last bit first gives the key its whole size at once, with no room to spare.
        filters = {_keys(match_id).left for match_id in match_ids}
        commands: list[Command] = [("SETBIT", key, _FILTER_BITS - 1, 1) for key in filters]
        commands += (
            ("SETBIT", _keys(each).left, bit, 1) for each in match_ids for bit in _bits_of(each)
        )
        await self._run(commands)

    async def may_have_left(self, match_id: str) -> bool:
        """False means that it never went to the archive from this Redis."""
        key = _keys(match_id).left
        return all(await self._run(("GETBIT", key, bit) for bit in _bits_of(match_id)))

    async def pair_with(self, name: str) -> None:
        """If a Redis were archived to two databases, each would have only some of its matches."""
        [paired] = await self._run([("ZRANGE", DATABASE_KEY, 0, 0)])
        if not paired:
            _, paired = await self._run(
                [("ZADD", DATABASE_KEY, 0, name), ("ZRANGE", DATABASE_KEY, 0, 0)]
            )
        if paired != [name.encode()]:
            raise MatchError(
                errors_pb2.ERROR_REASON_NO_DATABASE,
                "This server's Redis is archived to another database. Give it the --database-url"
                " that it had first, or none if it had none. If that database is gone, delete the"
                f" Redis key {DATABASE_KEY.decode()}.",
            )

    async def _run(self, commands: Iterable[Command]) -> list[Any]:
        return await run_commands(self._redis, commands)


def _keys(match_id: str) -> ShardKeys:
    return SHARD_KEYS[shard_of(match_id)]


def _member_of(deletion: Deletion) -> str:
    return f"{deletion.listing.decode()} {deletion.seq} {deletion.mark.hex()}"


def _deletion_in(member: bytes) -> Deletion:
    listing, seq, mark = member.split()
    return Deletion(id_in(listing), listing, int(seq), bytes.fromhex(mark.decode()))


def _bits_of(match_id: str) -> list[int]:
    digest = blake2b(match_id.encode(), digest_size=4 * _BITS_OF_AN_ID).digest()
    return [int.from_bytes(digest[at : at + 4]) % _FILTER_BITS for at in range(0, len(digest), 4)]
