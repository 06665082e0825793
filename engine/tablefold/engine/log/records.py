"""Reading the parts of a stored record."""

from contextlib import suppress
from typing import NamedTuple

from google.protobuf.message import DecodeError
from msgspec import Struct

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.log_pb2 import MatchKeyed, PositionGiven, Record
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.engine.log import hashes
from tablefold.engine.log.codec import Packed
from tablefold.engine.log.formats import Format, format_numbered
from tablefold.engine.rules.audience import Audience
from tablefold.engine.rules.errors import DamagedLog
from tablefold.engine.rules.prompts import OpenPrompt


class Entry(NamedTuple):
    """An event as it is stored: a serialized `Record`, and its mark."""

    data: bytes
    mark: bytes


class Fact(Struct, gc=False):
    """A `StoredFact`, in a form that is quicker to read."""

    body: Packed
    audience: Audience
    cover: Packed | None


def _first_record(first: bytes) -> tuple[Record, Format]:
    try:
        record = Record.FromString(first)
    except DecodeError:
        raise DamagedLog(1, "its bytes can't be parsed") from None
    log_format = format_numbered(record.format_version)
    if log_format is None:
        raise DamagedLog(1, "it does not create a match")
    return record, log_format


def read_format(first: bytes) -> Format:
    """The format of the log that starts with this record."""
    return _first_record(first)[1]


def read_charter(first: bytes) -> tuple[MatchInfo, MatchKeyed]:
    """What the first record says of its match."""
    record, _ = _first_record(first)
    created, keyed = event_pb2.MatchCreated(), MatchKeyed()
    try:
        found = [
            fact.body.Unpack(into)
            for fact, into in zip(record.facts, (created, keyed), strict=False)
        ]
    except DecodeError:
        raise DamagedLog(1, "its bytes can't be parsed") from None
    if found != [True, True] or len(keyed.secret) != hashes.SECRET_BYTES:
        raise DamagedLog(1, "it does not create a match")
    return created.match, keyed


def read_position(first: bytes) -> PositionGiven:
    """That of a match with an origin."""
    record, position = _first_record(first)[0], PositionGiven()
    with suppress(DecodeError):
        if len(record.facts) == 3 and record.facts[2].body.Unpack(position):
            return position
    raise DamagedLog(1, "it lacks the position that the match starts from")


def stored_facts(record: Record) -> list[Fact]:
    return [
        Fact(
            (stored.body.type_url, stored.body.value),
            Audience(stored.public, tuple(stored.seats)),
            (stored.cover.type_url, stored.cover.value) if stored.HasField("cover") else None,
        )
        for stored in record.facts[:]
    ]


def stored_prompts(record: Record) -> list[OpenPrompt]:
    return [
        OpenPrompt(p.seat, p.kind, p.key, p.opened_seq, p.due_clock_micros, p.optional)
        for p in record.prompts[:]
    ]
