"""What `--kind` names."""

from collections.abc import Iterable

from tablefold._input.fields import enum_value
from tablefold.api.v1.event_pb2 import EventKind


def event_kinds(names: Iterable[str]) -> frozenset[int]:
    every = (name for listed in names for name in listed.split(","))
    return frozenset(enum_value(EventKind.DESCRIPTOR, name, "--kind") for name in every)
