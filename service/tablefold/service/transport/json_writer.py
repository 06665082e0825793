"""Writes protobuf's JSON form as `json_format` does, but fast enough for every update.

It works from serialized messages, a level at a time, so that the JSON of a part that recurs is
found by its bytes without parsing them. docs/performance.md has the measured gain.
"""

import math
from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

from google.protobuf import any_pb2, descriptor_pool, json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.internal import type_checkers
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from msgspec import Raw
from msgspec.json import encode

from tablefold.api.v1 import event_pb2, layout_pb2, match_pb2, play_pb2
from tablefold.service.scheduler import Steps

_Convert: TypeAlias = Callable[[Any], Any]
"""Gives what msgspec encodes as a value's JSON. A message's value is its bytes."""

STEP_BYTES = 4096
"""A message up to this size is written in one step."""
_SCALARS_IN_A_STEP = 512
_MEMORY_BYTES = 4 << 20
_ENTRY_BYTES = 200
_ANY = any_pb2.Any.DESCRIPTOR
_RECURRING = (
    _ANY,
    play_pb2.Update.DESCRIPTOR,
    event_pb2.Event.DESCRIPTOR,
    match_pb2.Cursor.DESCRIPTOR,
    match_pb2.LegalAction.DESCRIPTOR,
    match_pb2.Prompt.DESCRIPTOR,
    layout_pb2.Element.DESCRIPTOR,
    layout_pb2.Pick.DESCRIPTOR,
)
_FILES_WITH_OWN_FORMS = {
    f"google/protobuf/{name}.proto"
    for name in ("duration", "field_mask", "struct", "timestamp", "wrappers")
}


def json_of(kind: Descriptor, data: bytes) -> bytes:
    """The bytes must be as protobuf writes them: no default spelt out, and no part in pieces."""
    return encode(_converter(kind)(data))


def json_in_steps(kind: Descriptor, data: bytes) -> Steps[bytes]:
    return bytes((yield from _in_steps(kind, data)))


@cache
def class_named(name: str) -> type[Message]:
    return GetMessageClass(descriptor_pool.Default().FindMessageTypeByName(name))


def has_own_form(kind: Descriptor) -> bool:
    """Whether it is a well-known type that is no plain object in JSON, other than `Any`."""
    return kind.file.name in _FILES_WITH_OWN_FORMS


# Messages


class _Field(NamedTuple):
    name: str
    convert: _Convert | None
    """None if the value is fit as it is."""
    real: FieldDescriptor


class _Level(dict[FieldDescriptor, _Field]):
    """Reads one type's own fields, through a twin type that has bytes in place of each message."""

    def __init__(self, kind: Descriptor) -> None:
        file = FileDescriptorProto(name="twin.proto")
        twin = file.message_type.add(name="Twin")
        plainer = {
            FieldDescriptor.TYPE_MESSAGE: FieldDescriptor.TYPE_BYTES,
            FieldDescriptor.TYPE_ENUM: FieldDescriptor.TYPE_INT32,
        }
        for field in kind.fields:
            kept: Any = plainer.get(field.type, field.type)
            copy = twin.field.add(name=f"field{field.number}", number=field.number, type=kept)
            if field.is_repeated:
                copy.label = FieldDescriptorProto.LABEL_REPEATED
        (pool := descriptor_pool.DescriptorPool()).Add(file)
        self.parse = GetMessageClass(pool.FindMessageTypeByName("Twin")).FromString
        self._kind = kind

    def __missing__(self, field: FieldDescriptor) -> _Field:
        real = self._kind.fields_by_number[field.number]
        self[field] = _Field(real.json_name, _field_converter(real), real)
        return self[field]

    def convert(self, data: bytes) -> dict[str, Any]:
        fields = {}
        for field, value in self.parse(data).ListFields():
            name, convert, _ = self[field]
            fields[name] = value if convert is None else convert(value)
        return fields


_level = cache(_Level)


class _Memory(dict[bytes, Raw]):
    """The JSON of one type's messages, by their bytes. When it is full, it starts again."""

    def __init__(self, convert: _Convert) -> None:
        self._convert, self._size = convert, 0

    def __missing__(self, data: bytes) -> Raw:
        return self.keep(data, Raw(encode(self._convert(data))))

    def keep(self, data: bytes, json: Raw) -> Raw:
        size = len(data) + len(json) + _ENTRY_BYTES
        if self._size + size > _MEMORY_BYTES:
            self.clear()
            self._size = 0
        self[data] = json
        self._size += size
        return json


@cache
def _converter(kind: Descriptor) -> _Convert:
    if kind in _MEMORIES:
        return _MEMORIES[kind].__getitem__
    return _level(kind).convert if _is_plain(kind) else partial(_by_protobuf, kind)


@cache
def _is_plain(kind: Descriptor) -> bool:
    """Whether it is an object whose fields a twin can read."""
    has_group = any(field.type == FieldDescriptor.TYPE_GROUP for field in kind.fields)
    return not (kind is _ANY or has_own_form(kind) or kind.extension_ranges or has_group)


def _by_protobuf(kind: Descriptor, data: bytes) -> Any:
    return json_format.MessageToDict(class_named(kind.full_name).FromString(data))


def _any(data: bytes) -> Any:
    if not data:
        return {}
    url, kind, inner = _unpacked(data)
    if _is_plain(kind):
        return {"@type": url, **_level(kind).convert(inner)}
    return _by_protobuf(_ANY, data)


def _unpacked(data: bytes) -> tuple[str, Descriptor, bytes]:
    """What it holds is written again, since those bytes may be a client's own."""
    packed = any_pb2.Any.FromString(data)
    inner: Any = class_named(packed.type_url.rpartition("/")[2]).FromString(packed.value)
    return packed.type_url, inner.DESCRIPTOR, inner.SerializeToString()


_MEMORIES: dict[object, _Memory] = {
    kind: _Memory(_any if kind is _ANY else _level(kind).convert) for kind in _RECURRING
}


def _in_steps(kind: Descriptor, data: bytes) -> Steps[Raw]:
    memory = _MEMORIES.get(kind)
    if memory is not None and data in memory:
        return memory[data]
    inner_kind, inner, fields = kind, data, {}
    if len(data) > STEP_BYTES and kind is _ANY:
        fields["@type"], inner_kind, inner = _unpacked(data)
    if len(data) <= STEP_BYTES or not _is_plain(inner_kind):
        return Raw(json_of(kind, data))
    level = _level(inner_kind)
    for field, value in level.parse(inner).ListFields():
        fields[level[field].name] = yield from _field_in_steps(level[field], value)
    json = Raw(encode(fields))
    return json if memory is None else memory.keep(data, json)


def _field_in_steps(field: _Field, value: Any) -> Steps[Any]:
    kind, convert = field.real.message_type, field.convert
    if kind is None and not field.real.is_repeated:
        return value if convert is None else convert(value)
    assert convert is not None
    if kind is None:
        items: list[Any] = []
        for at in range(0, len(value), _SCALARS_IN_A_STEP):
            items += convert(value[at : at + _SCALARS_IN_A_STEP])
            yield None
        return items
    if not field.real.is_repeated:
        yield None
        return (yield from _in_steps(kind, value))
    if kind.GetOptions().map_entry:
        return (yield from _map_in_steps(kind, value))
    items, convert, written = [], _converter(kind), 0
    for each in value[:]:
        if (written := written + len(each) + 2) > STEP_BYTES:
            written = len(each)
            yield None
        items.append((yield from _in_steps(kind, each)) if written > STEP_BYTES else convert(each))
    return items


def _map_in_steps(entry: Descriptor, entries: Sequence[bytes]) -> Steps[dict[str, Any]]:
    held, pairs = entry.fields_by_name["value"], {}
    for data in entries:
        yield None
        key, value = _pair(entry, data)
        if held.message_type is not None:
            pairs[key] = yield from _in_steps(held.message_type, value)
        else:
            pairs[key] = (_value_converter(held) or _as_it_is)(value)
    return pairs


# Fields


def _field_converter(field: FieldDescriptor) -> _Convert | None:
    entry = field.message_type
    if entry and entry.GetOptions().map_entry:
        of_value = _value_converter(entry.fields_by_name["value"]) or _as_it_is
        return lambda entries: {k: of_value(v) for k, v in map(partial(_pair, entry), entries)}
    convert = _value_converter(field)
    if not field.is_repeated:
        return convert
    # A slice is a list, and far quicker to get than by iterating.
    if convert is None:
        return lambda values: values[:]
    return lambda values: list(map(convert, values[:]))


def _pair(entry: Descriptor, data: bytes) -> tuple[str, Any]:
    pair: Any = _level(entry).parse(data)
    key = pair.field1
    return str(key).lower() if isinstance(key, bool) else str(key), pair.field2


def _as_it_is(value: Any) -> Any:
    return value


@cache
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
