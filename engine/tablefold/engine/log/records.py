"""Reading the parts of a stored record."""

from typing import NamedTuple

from google.protobuf.message import DecodeError
from msgspec import Struct

from tablefold.api.v1 import errors_pb2, event_pb2
from tablefold.api.v1.log_pb2 import MatchKeyed, Record
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.engine.log import hashes
from tablefold.engine.log.codec import Packed
from tablefold.engine.rules.audience import Audience
from tablefold.engine.rules.errors import DamagedLog, MatchError
from tablefold.engine.rules.prompts import Wait

FORMAT_VERSION = 1


class Entry(NamedTuple):
    """An event as it is stored: a serialized `Record`, and its mark."""

    data: bytes
    mark: bytes


class Fact(Struct, gc=False):
    """A `StoredFact`, in a form that is quicker to read."""

    body: Packed
    audience: Audience
    cover: Packed | None


def read_charter(first: bytes) -> tuple[MatchInfo, MatchKeyed]:
    """What the first record says of its match."""
    created, keyed = event_pb2.MatchCreated(), MatchKeyed()
    try:
        record = Record.FromString(first)
        if record.format_version > FORMAT_VERSION:
            raise newer_than_us(f"format {record.format_version}", FORMAT_VERSION)
        found = [
            fact.body.Unpack(into)
            for fact, into in zip(record.facts, (created, keyed), strict=False)
        ]
    except DecodeError:
        raise DamagedLog(1, "its bytes can't be parsed") from None
    if (
        found != [True, True]
        or not record.format_version
        or len(keyed.secret) != hashes.SECRET_BYTES
    ):
        raise DamagedLog(1, "it does not create a match")
    return created.match, keyed


def stored_facts(record: Record) -> list[Fact]:
    return [
        Fact(
            (stored.body.type_url, stored.body.value),
            Audience(stored.public, tuple(stored.seats)),
            (stored.cover.type_url, stored.cover.value) if stored.HasField("cover") else None,
        )
        for stored in record.facts[:]
    ]


def waits_in(record: Record) -> list[Wait]:
    return [
        Wait(p.seat, p.kind, p.key, p.opened_seq, p.due_clock_micros, p.optional)
        for p in record.prompts[:]
    ]


def newer_than_us(what: str, ours: int) -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_NEWER_FORMAT,
        f"This match is in {what}, and this release reads up to {ours}. Upgrade to open it.",
    )
