"""The queue's tickets, which any server may hold, match or withdraw."""

import zlib
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import Struct

from tablefold.service.store.connection import Connection, Script
from tablefold.service.store.layout import site_key

ID_CHARACTERS, _TABLE_CHARACTERS = 32, 8

_KEYS = [site_key(f"queue:{name}") for name in ("waiting", "leases", "answers", "answered")]
# Its limits bound it, and a player must be able to leave even when Redis is full.
_QUEUE = Script("queue.lua", "allow-oom")


class Ticket(Struct, frozen=True):
    player_hash: bytes
    id: str
    game: str
    seats: int
    identity: int
    player_id: str
    name: str
    entropy: bytes
    strength: float
    since_micros: int
    bots_micros: int | None
    """From when the server's bots may take the empty seats."""


class Plan(Struct, frozen=True):
    """All that it takes to make the same match on any server."""

    request: bytes
    """A serialized `CreateMatchRequest`."""
    tickets: list[Ticket]
    """In the order of their seats."""
    made_micros: int


Answer: TypeAlias = Plan | Literal["withdrawn", "full", "reused"]
"""Reused: its id is that of a ticket for another game, or another number of seats."""
_WORDS: dict[bytes, Answer] = {b"withdrawn": "withdrawn", b"full": "full", b"reused": "reused"}


class Tickets:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection

    async def hold(
        self, tickets: Sequence[Ticket], now: int, until: int, *, are_new: bool
    ) -> list[Answer | None]:
        """Have them wait until that time, but for those that have their answer."""
        pairs = (part for each in tickets for part in (each.player_hash, _stored(each)))
        answers = await self._step("hold", now, until, int(are_new), *pairs)
        return [_answer_in(each) if each else None for each in answers]

    async def waiting(self, now: int) -> list[bytes]:
        """For `ticket_in`."""
        return list(await self._step("look", now))

    async def match(self, plan: Plan) -> bool:
        """False means that one of its tickets was no longer waiting, and none was touched."""
        pairs = (part for each in plan.tickets for part in (each.player_hash, each.id))
        encoded = msgspec.msgpack.encode(plan)
        return bool(await self._step("match", plan.made_micros, encoded, *pairs))

    async def withdraw(self, player_hash: bytes, ticket_id: str, now: int) -> Answer:
        return _answer_in(await self._step("withdraw", now, player_hash, ticket_id))

    async def drop(self, ticket: Ticket, now: int) -> None:
        await self._step("drop", now, ticket.player_hash, ticket.id)

    async def _step(self, *arguments: Any) -> Any:
        return await self._redis.run(_QUEUE, _KEYS, list(arguments))


def _stored(ticket: Ticket) -> bytes:
    table = zlib.crc32(f"{ticket.seats} {ticket.game}".encode())
    return f"{ticket.id}{table:0{_TABLE_CHARACTERS}x}".encode() + msgspec.msgpack.encode(ticket)


def ticket_in(stored: bytes) -> Ticket:
    return msgspec.msgpack.decode(stored[ID_CHARACTERS + _TABLE_CHARACTERS :], type=Ticket)


def _answer_in(stored: bytes) -> Answer:
    return _WORDS.get(stored) or msgspec.msgpack.decode(stored, type=Plan)
