"""Writes protobuf's JSON form as `json_format` does, but fast enough for every update.

How to write a field is worked out once, and the JSON of parts that recur is remembered.
docs/performance.md has the measured gain.
"""

import math
from base64 import b64encode
from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

from google.protobuf import any_pb2, descriptor_pool, json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.internal import type_checkers
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from msgspec import Raw
from msgspec.json import encode

from tablefold.api.v1 import event_pb2, layout_pb2, match_pb2, play_pb2
from tablefold.service.scheduler import Steps

_Convert: TypeAlias = Callable[[Any], Any]
"""Gives what msgspec encodes as a value's JSON."""

STEP_BYTES = 4096
"""A message up to this size is written in one step."""
_SCALARS_IN_A_STEP = 512
_MEMORY_BYTES = 4 << 20
_ENTRY_BYTES = 200
_RECURRING = (
    play_pb2.Update.DESCRIPTOR,
    event_pb2.Event.DESCRIPTOR,
    match_pb2.LegalAction.DESCRIPTOR,
    layout_pb2.Element.DESCRIPTOR,
)
_FILES_WITH_OWN_FORMS = {
    f"google/protobuf/{name}.proto"
    for name in ("duration", "field_mask", "struct", "timestamp", "wrappers")
}


def json_of(message: Message) -> bytes:
    return encode(_converter(message.DESCRIPTOR)(message))


def json_in_steps(message: Message) -> Steps[bytes]:
    return bytes((yield from _in_steps(message)))


@cache
def class_named(name: str) -> type[Message]:
    return GetMessageClass(descriptor_pool.Default().FindMessageTypeByName(name))


def has_own_form(kind: Descriptor) -> bool:
    """Whether it is a well-known type that is no plain object in JSON, other than `Any`."""
    return kind.file.name in _FILES_WITH_OWN_FORMS


# Messages


class _Memory(dict[bytes, Raw]):
    """The JSON of one type's messages, by their bytes. When it is full, it starts again."""

    _size = 0

    def keep(self, data: bytes, json: Raw) -> Raw:
        size = len(data) + len(json) + _ENTRY_BYTES
        if self._size + size > _MEMORY_BYTES:
            self.clear()
            self._size = 0
        self[data] = json
        self._size += size
        return json

    def convert(self, message: Message) -> Raw:
        data = message.SerializeToString()
        return self.get(data) or self.keep(data, Raw(encode(_object(message))))


_MEMORIES: dict[object, _Memory] = {kind: _Memory() for kind in _RECURRING}


@cache
def _converter(kind: Descriptor) -> _Convert:
    if kind in _MEMORIES:
        return _MEMORIES[kind].convert
    if kind is any_pb2.Any.DESCRIPTOR:
        return _any
    return json_format.MessageToDict if has_own_form(kind) else _object


def _object(message: Message) -> dict[str, Any]:
    fields = {}
    for field, value in message.ListFields():
        name, convert = _FIELDS[field]
        fields[name] = value if convert is None else convert(value)
    return fields


def _any(packed: any_pb2.Any) -> dict[str, Any]:
    if not (packed.type_url or packed.value):
        return {}
    inner = _unpacked(packed)
    if _is_plain(inner.DESCRIPTOR):
        return {"@type": packed.type_url, **_object(inner)}
    return {"@type": packed.type_url, "value": _converter(inner.DESCRIPTOR)(inner)}


def _unpacked(packed: any_pb2.Any) -> Message:
    return class_named(packed.type_url.rpartition("/")[2]).FromString(packed.value)


@cache
def _is_plain(kind: Descriptor) -> bool:
    return kind is not any_pb2.Any.DESCRIPTOR and not has_own_form(kind)


def _in_steps(message: Message) -> Steps[Raw]:
    data = message.SerializeToString()
    memory = _MEMORIES.get(message.DESCRIPTOR)
    if memory is not None and data in memory:
        return memory[data]
    inner, fields = message, {}
    if len(data) > STEP_BYTES and isinstance(message, any_pb2.Any):
        inner, fields = _unpacked(message), {"@type": message.type_url}
    if len(data) <= STEP_BYTES or not _is_plain(inner.DESCRIPTOR):
        return Raw(json_of(message))
    for field, value in inner.ListFields():
        fields[_FIELDS[field][0]] = yield from _field_in_steps(field, value)
    json = Raw(encode(fields))
    return json if memory is None else memory.keep(data, json)


def _field_in_steps(field: FieldDescriptor, value: Any) -> Steps[Any]:
    if entry := _map_value(field):
        pairs = {}
        for key in value:
            pairs[_key(key)] = yield from _value_in_steps(entry, value[key])
        return pairs
    if not field.is_repeated:
        return (yield from _value_in_steps(field, value))
    items: list[Any] = []
    if field.message_type is None:
        convert = _FIELDS[field][1] or list
        for at in range(0, len(value), _SCALARS_IN_A_STEP):
            items += convert(value[at : at + _SCALARS_IN_A_STEP])
            yield None
    else:
        for each in value:
            items.append((yield from _in_steps(each)))
            yield None
    return items


def _value_in_steps(field: FieldDescriptor, value: Any) -> Steps[Any]:
    yield None
    if field.message_type is not None:
        return (yield from _in_steps(value))
    convert = _FIELDS[field][1]
    return value if convert is None else convert(value)


# Fields


class _Fields(dict[FieldDescriptor, tuple[str, _Convert | None]]):
    """Each field's name in JSON, and how to convert its value, unless that is fit as it is."""

    def __missing__(self, field: FieldDescriptor) -> tuple[str, _Convert | None]:
        name = f"[{field.full_name}]" if field.is_extension else field.json_name
        self[field] = name, _field_converter(field)
        return self[field]


_FIELDS = _Fields()


def _field_converter(field: FieldDescriptor) -> _Convert | None:
    if entry := _map_value(field):
        of_value = _value_converter(entry) or (lambda value: value)
        return lambda pairs: {_key(key): of_value(pairs[key]) for key in pairs}
    convert = _value_converter(field)
    if not field.is_repeated:
        return convert
    # A slice is a list, and far quicker to get than by iterating.
    if convert is None:
        return lambda values: values[:]
    return lambda values: list(map(convert, values[:]))


def _map_value(field: FieldDescriptor) -> FieldDescriptor | None:
    kind = field.message_type
    return kind.fields_by_name["value"] if kind and kind.GetOptions().map_entry else None


def _key(key: str | int) -> str:
    return str(key).lower() if isinstance(key, bool) else str(key)


def _value_converter(field: FieldDescriptor) -> _Convert | None:
    if field.message_type is not None:
        return _converter(field.message_type)
    if field.enum_type is not None:
        if field.enum_type.full_name == "google.protobuf.NullValue":
            return lambda _: None
        names = {number: each.name for number, each in field.enum_type.values_by_number.items()}
        return lambda number: names.get(number, number)
    if field.type == FieldDescriptor.TYPE_BYTES:
        return lambda data: b64encode(data).decode()
    return _NUMBERS.get(field.cpp_type)


def _double(number: float) -> float | str:
    if math.isfinite(number):
        return number
    return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"


def _float(number: float) -> float | str:
    return type_checkers.ToShortestFloat(number) if math.isfinite(number) else _double(number)


_NUMBERS: dict[int, _Convert] = {
    FieldDescriptor.CPPTYPE_INT64: str,
    FieldDescriptor.CPPTYPE_UINT64: str,
    FieldDescriptor.CPPTYPE_DOUBLE: _double,
    FieldDescriptor.CPPTYPE_FLOAT: _float,
}
