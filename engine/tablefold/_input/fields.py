"""Setting a message's fields from what a person typed, or wrote in a TOML or JSON file."""

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, cast

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from tablefold._input.complaints import WrongCall
from tablefold._input.enums import enum_value
from tablefold._input.names import loose, nearest
from tablefold._input.numbers import WrittenFloat, comma_advice

_SWITCHES = {
    **dict.fromkeys(("on", "true", "yes", "1"), True),
    **dict.fromkeys(("off", "false", "no", "0"), False),
}


def fields_of(message: Message) -> list[FieldDescriptor]:
    # The stubs give the C and the Python descriptors unrelated types.
    return cast("list[FieldDescriptor]", list(message.DESCRIPTOR.fields))


def find_field(fields: Sequence[FieldDescriptor], name: str, within: str = "") -> FieldDescriptor:
    for field in fields:
        if loose(field.name) == loose(name):
            return field
    names = [within + field.name for field in fields]
    raise WrongCall(
        f"There is no option '{within}{name}'.{nearest(within + name, names)}"
        f" The options are: {', '.join(names)}."
    )


def set_path(message: Message, path: str, value: Any, within: str = "") -> None:
    """Set the field at a path such as "map.width", or a map's entry at "labels.league"."""
    first, dot, rest = path.partition(".")
    field = find_field(fields_of(message), first, within)
    name = within + field.name
    if not dot:
        set_field(message, field, value, name)
    elif is_map(field):
        _set_entry(message, field, rest, value, name)
    elif field.message_type is not None and not field.is_repeated:
        set_path(getattr(message, field.name), rest, value, f"{name}.")
    else:
        raise WrongCall(f"{name} has no parts, so there is no option '{within}{path}'.")


def set_field(message: Message, field: FieldDescriptor, value: Any, name: str) -> None:
    """Replace a field's value. `name` is what to call it in a complaint."""
    message.ClearField(field.name)
    if value is None:
        return
    target = getattr(message, field.name)
    try:
        if is_map(field):
            for key, entry in _table(value, name).items():
                _set_entry(message, field, key, entry, name)
        elif field.is_repeated:
            for item in _items(value):
                if field.message_type is None:
                    target.append(_scalar(field, item, name))
                else:
                    _fill(target.add(), item, name)
        elif field.message_type is not None:
            _fill(target, value, name)
        else:
            setattr(message, field.name, _scalar(field, value, name))
    except ValueError:
        raise WrongCall(f"{name} can't be {value!r}: that is out of range.") from None


def is_map(field: FieldDescriptor) -> bool:
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def _set_entry(message: Message, field: FieldDescriptor, key: str, value: Any, name: str) -> None:
    assert field.message_type is not None
    if value is None:
        return
    key_field, value_field = field.message_type.fields
    entries, typed_key = getattr(message, field.name), _scalar(key_field, key, f"A key of {name}")
    try:
        if value_field.message_type is None:
            entries[typed_key] = _scalar(value_field, value, f"{name}.{key}")
        else:
            _fill(entries[typed_key], value, f"{name}.{key}")
    except ValueError:
        raise WrongCall(f"{name}.{key} can't be {value!r}: that is out of range.") from None


def _fill(message: Message, value: Any, name: str) -> None:
    message.SetInParent()
    for key, part in _table(value, name).items():
        set_path(message, key, part, f"{name}.")


def _table(value: Any, name: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise WrongCall(f"{name} must be a table, not {value!r}. Set a part with {name}.KEY=VALUE.")
    return value


def _items(value: Any) -> list[Any]:
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            if isinstance(listed := json.loads(value, parse_float=WrittenFloat), list):
                return listed
        return [item.strip() for item in value.strip("[] ").split(",") if item.strip()]
    return value if isinstance(value, list) else [value]


def _scalar(field: FieldDescriptor, value: Any, name: str) -> bool | int | float | str | bytes:
    if value is None:
        raise WrongCall(f"{name} can't hold a null.")
    if isinstance(value, Mapping | list):
        raise WrongCall(f"{name} takes one value, not {value!r}.")
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if field.enum_type is not None:
        return enum_value(field.enum_type, text, name)
    is_text = field.type in (field.TYPE_STRING, field.TYPE_BYTES)
    if is_text and isinstance(value, WrittenFloat) and value.written != text:
        raise WrongCall(
            f"{name} is text, and the number {value.written} would become '{text}'."
            f' Put it in quotes: "{value.written}".'
        )
    if field.type == field.TYPE_STRING:
        return text
    if field.type == field.TYPE_BYTES:
        return text.encode()
    if field.type == field.TYPE_BOOL:
        if text.strip().casefold() not in _SWITCHES:
            raise WrongCall(f"{name} must be on or off, not '{text}'.")
        return _SWITCHES[text.strip().casefold()]
    return _number(text, name, whole=field.type not in (field.TYPE_DOUBLE, field.TYPE_FLOAT))


def _number(text: str, name: str, *, whole: bool) -> int | float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (whole and not number.is_integer()):
        kind = "a whole number" if whole else "a number"
        advice = comma_advice(text, whole=whole)
        raise WrongCall(f"{name} must be {kind}, not '{text}'.{advice}")
    if not whole:
        return number
    # A float would round a long one.
    return int(text) if text.strip().lstrip("+-").isdecimal() else int(number)
