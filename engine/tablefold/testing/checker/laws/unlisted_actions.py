"""Actions that a game ought to refuse, and telling them from those that it lists."""

from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from tablefold.bots import with_number
from tablefold.engine import Chance, Legal, Ranged

_WHOLE_NUMBERS = {
    FieldDescriptor.CPPTYPE_INT32: (-(2**31), 2**31 - 1),
    FieldDescriptor.CPPTYPE_INT64: (-(2**63), 2**63 - 1),
    FieldDescriptor.CPPTYPE_UINT32: (0, 2**32 - 1),
    FieldDescriptor.CPPTYPE_UINT64: (0, 2**64 - 1),
}
_UNKNOWN_ENUM_VALUES = (-1, 9_999)
_DEEPEST_FIELD = 4


class Listing:
    """A seat's legal actions. `in` allows for the order of a set, and for a range."""

    def __init__(self, legal: Iterable[Legal]) -> None:
        self.legal = list(legal)

    def __contains__(self, action: Message) -> bool:
        essence = _essence(action)
        for listed in self.legal:
            if isinstance(listed, Ranged):
                if type(listed.action) is not type(action):
                    continue
                number = getattr(action, listed.field)
                if not listed.min <= number <= listed.max:
                    continue
                listed = with_number(listed, number)
            if type(listed) is type(action) and _essence(listed) == essence:
                return True
        return False


def _essence(value: Any) -> Hashable:
    """A message without the order of its lists, and without its empty parts."""
    if not isinstance(value, Message):
        return repr(value)
    parts: list[Hashable] = []
    for field, held in value.ListFields():
        if field.is_repeated:
            parts.append((field.number, *sorted(map(_essence, held), key=repr)))
        elif (part := _essence(held)) or field.containing_oneof is not None:
            parts.append((field.number, part))
    return tuple(parts)


def ends_of(listed: Legal) -> list[Message]:
    """The action itself, or for a range its lowest and highest."""
    if isinstance(listed, Ranged):
        return [with_number(listed, listed.min), with_number(listed, listed.max)]
    return [listed]


def just_outside(listed: Ranged) -> list[Message]:
    """The actions on either side of a range, if its field can hold them."""
    low, high = _WHOLE_NUMBERS[listed.action.DESCRIPTOR.fields_by_name[listed.field].cpp_type]
    numbers = (listed.min - 1, listed.max + 1)
    return [with_number(listed, number) for number in numbers if low <= number <= high]


def mutated(action: Message, chance: Chance) -> Message:
    """A copy with one field changed: a near miss, or a value that no frontend should send."""
    changed = copy(action)
    _mutate(changed, chance, _DEEPEST_FIELD)
    return changed


def _mutate(message: Message, chance: Chance, depth: int) -> None:
    fields: Sequence[Any] = [f for f in message.DESCRIPTOR.fields if not _is_map(f)]
    if not fields or not depth:
        return
    field = chance.choice(fields)
    held = getattr(message, field.name)
    if not chance.below(8):
        message.ClearField(field.name)
    elif field.is_repeated:
        _mutate_list(held, field, chance, depth)
    elif field.message_type is not None:
        _mutate(held, chance, depth - 1)
    else:
        setattr(message, field.name, _other_value(field, held, chance))


def _mutate_list(items: Any, field: Any, chance: Chance, depth: int) -> None:
    way = chance.choice(("repeat", "drop", "change", "add")) if items else "add"
    if way == "drop":
        del items[chance.below(len(items))]
        return
    if items and way != "change":
        items.append(copy(chance.choice(items)))
    elif not items and field.message_type is not None:
        items.add()
    elif not items:
        items.append(_other_value(field, None, chance))
    if way != "repeat":
        place = chance.below(len(items))
        if field.message_type is not None:
            _mutate(items[place], chance, depth - 1)
        else:
            items[place] = _other_value(field, items[place], chance)


def _other_value(field: Any, value: Any, chance: Chance) -> Any:
    values: Sequence[Any]
    if field.enum_type is not None:
        known = list(field.enum_type.values_by_number)
        values = known if field.enum_type.is_closed or chance.below(3) else _UNKNOWN_ENUM_VALUES
    elif field.cpp_type in _WHOLE_NUMBERS:
        low, high = _WHOLE_NUMBERS[field.cpp_type]
        number = value or 0
        near = (number - 1, number + 1, chance.below(12), chance.below(200), -1, low, high)
        values = [each for each in near if low <= each <= high]
    elif field.type == FieldDescriptor.TYPE_BOOL:
        values = [not value]
    elif field.type == FieldDescriptor.TYPE_STRING:
        text = value or ""
        values = [text.swapcase(), text + " ", text[:-1], "\x00{}%s", "x" * 1_000]
    elif field.type == FieldDescriptor.TYPE_BYTES:
        values = [(value or b"") + b"\x00", b"\xff" * 1_000]
    else:
        values = [(value or 0) + 0.5, -1.0, float("inf"), float("nan")]
    return chance.choice(values)


def _is_map(field: Any) -> bool:
    return field.message_type is not None and bool(field.message_type.GetOptions().map_entry)
