"""Laying out a view's columns, from its type and the survey."""

from collections.abc import Mapping
from itertools import count, product
from math import prod
from typing import Any

from google.protobuf.message import Message
from google.protobuf.text_format import MessageToString

from tablefold.engine import OptionError, check_range
from tablefold.engine.rules.wording import spell_out
from tablefold.rl.columns import Bag, Columns, Fields, Keyed, Number, OneOf, Slots
from tablefold.rl.messages import (
    DEEPEST_NESTING,
    Field,
    LimitError,
    bytes_of,
    is_text,
    key_field_of,
    path_to,
)
from tablefold.rl.survey import Survey

MOST_COLUMNS = 1_000_000
_SPARE_SLOTS = 4
_MOST_COMBINATIONS = 256


def columns_of(view_type: type[Message], survey: Survey, limits: Mapping[str, int]) -> Columns:
    for path, limit in limits.items():
        check_range(f"limits[{path!r}]", limit, 0, MOST_COLUMNS)
    layout = _Layout(survey, limits)
    columns = layout.fields(view_type.DESCRIPTOR, "", ())
    if unknown := sorted(set(limits) - set(layout.capacities)):
        lists = ", ".join(layout.capacities) or "none"
        raise OptionError(f"limits: the view has no list '{unknown[0]}' to limit. It has: {lists}.")
    if columns.width > MOST_COLUMNS:
        roomiest = max(layout.capacities, key=layout.capacities.__getitem__)
        raise LimitError(
            f"An observation would have {columns.width:,} columns, and may have {MOST_COLUMNS:,}."
            f" Give lower limits, such as for {roomiest}."
        )
    return columns


class _Layout:
    def __init__(self, survey: Survey, limits: Mapping[str, int]) -> None:
        self._survey, self._limits = survey, limits
        self.capacities: dict[str, int] = {}

    def fields(self, kind: Any, path: str, outer: tuple[Any, ...], skipped: int = 0) -> Fields:
        fields = list(kind.fields)[skipped:]
        return Fields(
            {each: self._field(each, path_to(each, path), (*outer, kind)) for each in fields}
        )

    def _field(self, field: Field, path: str, outer: tuple[Any, ...]) -> Columns:
        values = self._values(field, path)
        if values is not None and field.is_repeated:
            return Bag(values)
        if not field.is_repeated and not field.has_presence:
            return values or Number()
        if keyed := self._keyed(field, path, outer):
            return keyed
        capacity = self._capacity(field, path, outer)
        item: Columns = values or Number()
        if values is None and field.message_type is not None and capacity:
            item = self.fields(field.message_type, path, outer)
        return Slots(item, capacity, path, is_list=field.is_repeated)

    def _keyed(self, field: Field, path: str, outer: tuple[Any, ...]) -> Keyed | None:
        if (first := key_field_of(field)) is None or not (keys := self._survey.keys_for(path)):
            return None
        if (values := self._values(first, path_to(first, path))) is not None:
            labels = values.labels
        else:
            labels = {key: MessageToString(keys[key], as_one_line=True) for key in sorted(keys)}
        if not keys.keys() <= labels.keys():
            return None
        capacity = self.capacities.setdefault(path, self._limits.get(path, _SPARE_SLOTS))
        spare = Slots(self.fields(field.message_type, path, outer), capacity, path, is_list=True)
        return Keyed(first, labels, self.fields(field.message_type, path, outer, skipped=1), spare)

    def _values(self, field: Field, path: str) -> OneOf | None:
        """For a field whose values can be listed."""
        if field.enum_type is not None:
            return OneOf({v.number: v.name for v in field.enum_type.values}, is_complete=True)
        if is_text(field):
            return OneOf({word: word for word in self._survey.words_for(path)})
        if (kind := field.message_type) is None:
            return None
        if parts := self._survey.config_parts_for(path, kind.full_name):
            return OneOf(
                dict(zip(parts, map(_label, count(1), parts.values()), strict=True)), bytes_of
            )
        return _combinations(kind) if field.is_repeated else None

    def _capacity(self, field: Field, path: str, outer: tuple[Any, ...]) -> int:
        seen = self._survey.lengths.get(path, {0})
        if not max(seen) and outer.count(field.message_type) >= DEEPEST_NESTING:
            usual = 0
        elif not field.is_repeated:
            return 1
        elif len(seen) == 1 and max(seen):
            usual = max(seen)
        else:
            # The room for a list within a list is multiplied by that for the outer one.
            usual = int(max(seen) * (1.5 if "." in path else 4)) + _SPARE_SLOTS
        return self.capacities.setdefault(path, self._limits.get(path, usual))


def _combinations(kind: Any) -> OneOf | None:
    """For a message that is only a few enums, as a playing card is."""
    if not all(field.enum_type is not None and not field.is_repeated for field in kind.fields):
        return None
    choices = [field.enum_type.values for field in kind.fields]
    if prod(map(len, choices)) > _MOST_COMBINATIONS:
        return None
    labels = {
        tuple(value.number for value in values): ",".join(value.name for value in values)
        for values in product(*choices)
    }
    names = [field.name for field in kind.fields]
    return OneOf(labels, lambda item: tuple(getattr(item, n) for n in names), is_complete=True)


def _label(number: int, part: Message) -> str:
    return str(getattr(part, "name", "")) or f"{number}: {spell_out(part)[:60]}"
