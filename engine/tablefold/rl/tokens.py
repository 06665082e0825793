"""The action space. A move is spelled as its type, and then a token for each value in it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from google.protobuf.message import Message

from tablefold.bots import action_of
from tablefold.engine import Legal, Ranged
from tablefold.rl.messages import DEEPEST_NESTING, Field, LimitError, code_of, is_text, items_of
from tablefold.rl.survey import Survey

WAIT, LOWER, UPPER = range(3)
_FEWEST_NUMBERS, _MOST_NUMBERS = 8, 128
# Tuples, so that they equal no field's value.
_BEGIN, _END, _OTHER = ("begin",), ("end",), ("other",)


class Letter(NamedTuple):
    """One place in a move's spelling. Only a ranged number has several ways to fill it."""

    tokens: Sequence[int]
    spans: Sequence[tuple[int, int]] = ()
    """The numbers, from and to, that the last token stands for, to be narrowed down by halves."""
    first: int | None = None
    """For a ranged number, the one that its first token stands for."""


class Tokens:
    def __init__(self, actions: Sequence[type[Message]], survey: Survey) -> None:
        self.names = ["(wait)", "(lower half)", "(upper half)"]
        self._indexes: dict[tuple[str, object], int] = {}
        self._survey = survey
        numbers = 1 << survey.largest_in_an_action.bit_length()
        self._numbers = range(min(_MOST_NUMBERS, max(_FEWEST_NUMBERS, numbers)))
        for action in actions:
            self._add_message(action.DESCRIPTOR, action.DESCRIPTOR.name, ())

    def spelling(self, legal: Legal) -> list[Letter]:
        """No spelling is the start of another."""
        action = action_of(legal)
        name = action.DESCRIPTOR.name
        ranged = legal if isinstance(legal, Ranged) else None
        return [self._mark(name, _BEGIN), *self._fields(action, name, ranged)]

    def _fields(self, message: Message, path: str, ranged: Ranged | None) -> Iterator[Letter]:
        for field in message.DESCRIPTOR.fields:
            here = f"{path}.{field.name}"
            if ranged is not None and field.name == ranged.field:
                yield self._range(here, ranged.min, ranged.max)
            elif field.has_presence and not message.HasField(field.name):
                yield self._mark(here, _END)
            else:
                for item in items_of(field, getattr(message, field.name)):
                    yield from self._value(field, here, item)
                if field.is_repeated:
                    yield self._mark(here, _END)

    def _value(self, field: Field, path: str, value: Any) -> Iterator[Letter]:
        if field.message_type is not None:
            if not field.message_type.fields:
                yield self._mark(path, _BEGIN)
            yield from self._fields(value, path, None)
        elif (token := self._indexes.get((path, value))) is not None:
            yield Letter((token,))
        else:
            number = value if isinstance(value, int) else code_of(value)
            yield Letter(self._mark(path, _OTHER).tokens, [(number, number)])

    def _range(self, path: str, low: int, high: int) -> Letter:
        own = range(max(low, 0), min(high + 1, len(self._numbers)))
        outside = (low, min(high, -1)), (max(low, len(self._numbers)), high)
        spans = [(start, end) for start, end in outside if start <= end]
        tokens = [self._indexes[path, number] for number in own]
        return Letter(
            [*tokens, *(self._mark(path, _OTHER).tokens if spans else ())], spans, own.start
        )

    def _mark(self, path: str, mark: tuple[str]) -> Letter:
        if (token := self._indexes.get((path, mark))) is None:
            raise LimitError(
                f"An action has {path}, and may nest a message only {DEEPEST_NESTING} deep."
            )
        return Letter((token,))

    def _add_message(self, kind: Any, path: str, outer: tuple[Any, ...]) -> None:
        if not outer or not kind.fields:
            self._add(path, _BEGIN, path)
        for field in kind.fields:
            here = f"{path}.{field.name}"
            if field.is_repeated or field.has_presence:
                self._add(here, _END, f"{here}=({'no more' if field.is_repeated else 'none'})")
            if field.message_type is None:
                for value, label in self._values_of(field, here).items():
                    self._add(here, value, f"{here}={label}")
            elif (*outer, kind).count(field.message_type) < DEEPEST_NESTING:
                self._add_message(field.message_type, here, (*outer, kind))

    def _values_of(self, field: Field, path: str) -> dict[object, object]:
        if field.enum_type is not None:
            return {value.number: value.name for value in field.enum_type.values}
        if field.type == field.TYPE_BOOL:
            return {False: "false", True: "true"}
        known = ["", *self._survey.words_for(path)] if is_text(field) else self._numbers
        return {value: value for value in known} | {_OTHER: "(other)"}

    def _add(self, path: str, value: object, name: str) -> None:
        self._indexes[path, value] = len(self.names)
        self.names.append(name)
