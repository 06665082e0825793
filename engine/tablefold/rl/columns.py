"""The ways in which a value is written into a fixed run of an observation's columns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from google.protobuf.message import Message
from numpy.typing import NDArray

from tablefold.rl.messages import Field, LimitError, code_of, items_of, key_of

Vector: TypeAlias = NDArray[np.float32]

_BITS_OF_A_CODE = 16


class Columns(ABC):
    width: int

    @abstractmethod
    def names(self, path: str) -> Iterator[str]:
        """One for each column."""

    @abstractmethod
    def write(self, value: Any, vector: Vector, start: int) -> None:
        """The columns hold zeros before."""


class Number(Columns):
    width = 1

    def names(self, path: str) -> Iterator[str]:
        yield path

    def write(self, value: float, vector: Vector, start: int) -> None:
        vector[start] = value


class OneOf(Columns):
    """A column for each known value. Any other is written as the bits of its hash."""

    def __init__(
        self,
        labels: Mapping[Any, str],
        key: Callable[[Any], Hashable] = lambda value: value,
        *,
        is_complete: bool = False,
    ) -> None:
        self.labels, self._key = labels, key
        self._places = {value: place for place, value in enumerate(labels)}
        self._bits = range(0 if is_complete else _BITS_OF_A_CODE)
        self.width = len(labels) + len(self._bits)

    def names(self, path: str) -> Iterator[str]:
        yield from (f"{path}={label}" for label in self.labels.values())
        yield from (f"{path}=(other, bit {bit})" for bit in self._bits)

    def places_of(self, value: Any) -> Sequence[int]:
        if (place := self._places.get(key := self._key(value))) is not None:
            return (place,)
        if not self._bits:
            raise LimitError(f"A view holds {value!r}, which is not a value of its enum.")
        code = code_of(key)
        return [len(self._places) + bit for bit in self._bits if code >> bit & 1]

    def write(self, value: Any, vector: Vector, start: int) -> None:
        for place in self.places_of(value):
            vector[start + place] = 1


class Bag(Columns):
    """A list of any length: how often it has each value, and where it has it last."""

    def __init__(self, values: OneOf) -> None:
        self._values = values
        self.width = 2 * values.width

    def names(self, path: str) -> Iterator[str]:
        for what in ("count", "place"):
            yield from (f"{name} ({what})" for name in self._values.names(path))

    def write(self, value: Sequence[Any], vector: Vector, start: int) -> None:
        for number, item in enumerate(value, start=1):
            for place in self._values.places_of(item):
                vector[start + place] += 1
                vector[start + self._values.width + place] = number


class Slots(Columns):
    """A list up to some length. Each slot has a column that says it is filled, and its item's."""

    def __init__(self, item: Columns, capacity: int, path: str, *, is_list: bool) -> None:
        self._item, self._capacity, self._path, self._is_list = item, capacity, path, is_list
        self.width = capacity * (1 + item.width)

    def names(self, path: str) -> Iterator[str]:
        for slot in range(self._capacity):
            here = f"{path}[{slot}]" if self._is_list else path
            yield f"{here} (present)"
            yield from self._item.names(here)

    def write(self, value: Sequence[Any], vector: Vector, start: int) -> None:
        if len(value) > self._capacity:
            raise LimitError(
                f"A view needs {len(value)} slots for {self._path}, and the observation has"
                f" {self._capacity}. Give the environment limits={{{self._path!r}: {len(value)}}},"
                " or more."
            )
        for item in value:
            vector[start] = 1
            self._item.write(item, vector, start + 1)
            start += 1 + self._item.width


class Keyed(Columns):
    """A list whose items are each about something, such as a square, which has its own slot.

    A slot's first column has the item's place in the list. Items with no slot go to the spare ones.
    """

    def __init__(
        self, key_field: Field, labels: Mapping[Any, str], rest: Columns, spare: Slots
    ) -> None:
        self._key_field, self._labels, self._rest, self._spare = key_field, labels, rest, spare
        self._starts = {key: slot * (1 + rest.width) for slot, key in enumerate(labels)}
        self.width = len(labels) * (1 + rest.width) + spare.width

    def names(self, path: str) -> Iterator[str]:
        for label in self._labels.values():
            yield f"{path}[{label}] (place)"
            yield from self._rest.names(f"{path}[{label}]")
        yield from self._spare.names(f"{path}(spare)")

    def write(self, value: Sequence[Any], vector: Vector, start: int) -> None:
        others = []
        for place, item in enumerate(value, start=1):
            offset = self._starts.get(key_of(item, self._key_field))
            if offset is None or vector[start + offset]:
                others.append(item)
            else:
                vector[start + offset] = place
                self._rest.write(item, vector, start + offset + 1)
        self._spare.write(others, vector, start + self.width - self._spare.width)


class Fields(Columns):
    """Some of a message's fields. One that is zero or empty leaves its columns at zero."""

    def __init__(self, parts: Mapping[Field, Columns]) -> None:
        self._parts: dict[Field, tuple[Columns, int, bool]] = {}
        self.width = 0
        for field, columns in parts.items():
            self._parts[field] = columns, self.width, isinstance(columns, Bag | Slots | Keyed)
            self.width += columns.width

    def names(self, path: str) -> Iterator[str]:
        for field, (columns, _, _) in self._parts.items():
            yield from columns.names(f"{path}.{field.name}")

    def write(self, value: Message, vector: Vector, start: int) -> None:
        for field, held in value.ListFields():
            if (part := self._parts.get(field)) is not None:
                columns, offset, is_list = part
                columns.write(items_of(field, held) if is_list else held, vector, start + offset)
