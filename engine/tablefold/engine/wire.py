"""Addressing an update that is already serialized, by writing protobuf's wire format around it.

Many subscribers share one update, which the plain way would parse and serialize again for each.
docs/performance.md has the measured gain. Every other message is built the plain way.
"""

from tablefold.api.v1.play_pb2 import Delivery, PlayResponse

_VARINT, _LENGTH_DELIMITED = 0, 2
_LARGEST_KEPT = 4096


def _varint(value: int) -> bytes:
    return bytes((value,)) if value < 128 else bytes((value & 127 | 128,)) + _varint(value >> 7)


class _Field(dict[int, bytes]):
    """A field's tag followed by a number or a length. A look-up is cheaper than a call."""

    def __init__(self, number: int, wire_type: int) -> None:
        self._tag = _varint(number << 3 | wire_type)
        if wire_type == _VARINT:
            self[0] = b""

    def __missing__(self, value: int) -> bytes:
        start = self._tag + _varint(value)
        if value <= _LARGEST_KEPT:
            self[value] = start
        return start


_SUBSCRIPTION_ID = _Field(Delivery.SUBSCRIPTION_ID_FIELD_NUMBER, _VARINT)
_UPDATE = _Field(Delivery.UPDATE_FIELD_NUMBER, _LENGTH_DELIMITED)
_RESULT = _Field(Delivery.RESULT_FIELD_NUMBER, _LENGTH_DELIMITED)
_DELIVERIES = _Field(PlayResponse.DELIVERIES_FIELD_NUMBER, _LENGTH_DELIMITED)
_CAUGHT_UP = Delivery(caught_up=True).SerializeToString()


def delivery(update: bytes, result: bytes = b"", *, caught_up: bool = False) -> bytes:
    """A `Delivery` of a serialized `Update` and `MoveResult`, for no subscription as yet."""
    fields = _UPDATE[len(update)] + update
    if result:
        fields += _RESULT[len(result)] + result
    return fields + _CAUGHT_UP if caught_up else fields


def frame(subscription_id: int, delivery: bytes) -> bytes:
    """A `PlayResponse` or `WatchResponse` with one delivery. Several, joined, are one with all."""
    address = _SUBSCRIPTION_ID[subscription_id]
    return _DELIVERIES[len(address) + len(delivery)] + address + delivery
