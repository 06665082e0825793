"""What we serialize in parts is what protobuf itself would write."""

import pytest

from tablefold.api.v1.event_pb2 import Event
from tablefold.engine.wire import fields_of

EVENT = fields_of(Event)
EDGES = [0, 1, 127, 128, 1024, 1025, 16_383, 16_384, 2**21]


@pytest.mark.parametrize("value", [*EDGES, 2**32, 1_767_225_600_000_000, 2**63 - 1, -1, -(2**63)])
def test_a_number(value):
    assert EVENT.time_micros[value] == Event(time_micros=value).SerializeToString()


@pytest.mark.parametrize("size", EDGES)
def test_bytes(size):
    assert Event.FromString(EVENT.mark.of(b"x" * size) + EVENT.kind[5]) == Event(
        mark=b"x" * size, kind=5
    )


def test_large_numbers_are_not_kept():
    field = fields_of(Event).time_micros
    assert len({field[value] for value in range(10**6, 10**6 + 100)}) == 100
    assert list(field) == [0]
