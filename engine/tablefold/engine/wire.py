"""Protobuf's wire format, for joining parts that are already serialized.

Building a message for each viewer would cost more than deciding the event did. With
`EVENT = fields_of(Event)`, a number's whole field is `EVENT.seq[7]`, and that of a message, text or
bytes is `EVENT.mark[len(mark)] + mark`.
"""

from functools import lru_cache
from typing import TYPE_CHECKING

from google.protobuf.descriptor import FieldDescriptor as Kind
from google.protobuf.message import Message

from tablefold.api.v1.play_pb2 import Delivery, PlayResponse

_VARINT, _LENGTH_DELIMITED = 0, 2
_HAVE_LENGTHS = {Kind.TYPE_MESSAGE, Kind.TYPE_STRING, Kind.TYPE_BYTES}
_VARINTS = {Kind.TYPE_BOOL, Kind.TYPE_ENUM, Kind.TYPE_INT64, Kind.TYPE_UINT32, Kind.TYPE_UINT64}
_LARGEST_KEPT = 1024


@lru_cache(maxsize=256)
def _varint(value: int) -> bytes:
    """The cache holds the high groups, which a time shares with the one before."""
    return bytes((value,)) if value < 128 else bytes((value & 127 | 128,)) + _varint(value >> 7)


class Field(dict[int, bytes]):
    """A field's tag followed by a number. It is a dict because a look-up is cheaper than a call."""

    def __init__(self, number: int, wire_type: int) -> None:
        self._tag = _varint(number << 3 | wire_type)
        if wire_type == _VARINT:
            self[0] = b""

    def __missing__(self, value: int) -> bytes:
        start = self._tag + _varint(value & 0xFFFF_FFFF_FFFF_FFFF)
        if 0 <= value <= _LARGEST_KEPT:
            self[value] = start
        return start

    def of(self, payload: bytes) -> bytes:
        return self[len(payload)] + payload


class Fields:
    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Field: ...


def fields_of(message: type[Message]) -> Fields:
    """Each `Field` by its name, but for the kinds of number that would be written otherwise."""
    fields = Fields()
    for each in message.DESCRIPTOR.fields:
        if each.type in _HAVE_LENGTHS:
            setattr(fields, each.name, Field(each.number, _LENGTH_DELIMITED))
        elif each.type in _VARINTS and not (each.is_repeated or each.has_presence):
            setattr(fields, each.name, Field(each.number, _VARINT))
    return fields


_DELIVERY, _FRAME = fields_of(Delivery), fields_of(PlayResponse)


def delivery(update: bytes, result: bytes = b"", *, caught_up: bool = False) -> bytes:
    """A `Delivery` of a serialized `Update` and `MoveResult`, for no subscription as yet."""
    fields = _DELIVERY.update[len(update)] + update
    if result:
        fields += _DELIVERY.result[len(result)] + result
    return fields + _DELIVERY.caught_up[True] if caught_up else fields


def frame(subscription_id: int, delivery: bytes) -> bytes:
    """A `PlayResponse` or `WatchResponse` with one delivery. Several, joined, are one with all."""
    address = _DELIVERY.subscription_id[subscription_id]
    return _FRAME.deliveries[len(address) + len(delivery)] + address + delivery
