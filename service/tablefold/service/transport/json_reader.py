"""Reads a small request that is written the usual way, several times as fast as `json_format`.

It never refuses one. Whatever is unusual or wrong is left to `json_format`, to take or to explain.
"""

from base64 import b64decode
from collections.abc import Callable
from functools import cache, partial
from json import JSONDecoder
from typing import Any, NamedTuple, TypeAlias

from google.protobuf import any_pb2
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from tablefold.service.transport.json_writer import class_named, is_plain

_Convert: TypeAlias = Callable[[Any], Any]
"""From a JSON value to what a message's constructor takes."""

# An object is a tuple of its pairs, so that a key which comes twice can be seen.
_DECODER = JSONDecoder(object_pairs_hook=tuple)
_TYPES = {
    FieldDescriptor.CPPTYPE_BOOL: bool,
    FieldDescriptor.CPPTYPE_INT32: int,
    FieldDescriptor.CPPTYPE_UINT32: int,
    FieldDescriptor.CPPTYPE_STRING: str,
}


class _Field(NamedTuple):
    name: str
    slot: str
    """Its oneof, or else itself. Each may be given once."""
    json_type: type
    convert: _Convert | None


def read_if_usual(name: str, text: bytes) -> bytes | None:
    """The serialized message of that type."""
    try:
        pairs = _DECODER.decode(text.decode())
        return _serialized(name, pairs) if type(pairs) is tuple else None
    except (ValueError, TypeError, LookupError):
        return None


def _serialized(name: str, pairs: tuple[Any, ...]) -> bytes:
    kind: Any = class_named(name)
    message: Message = kind(**_arguments(kind.DESCRIPTOR, pairs))
    return message.SerializeToString()


def _arguments(kind: Descriptor, pairs: tuple[Any, ...]) -> dict[str, Any]:
    fields, arguments, slots = _usual_fields(kind), {}, set()
    for key, value in pairs:
        name, slot, json_type, convert = fields[key]
        if type(value) is not json_type or slot in slots:
            raise ValueError
        slots.add(slot)
        arguments[name] = value if convert is None else convert(value)
    return arguments


def _any(pairs: tuple[Any, ...]) -> dict[str, Any]:
    key, url = pairs[0]
    if key != "@type" or type(url) is not str:
        raise ValueError
    return {"type_url": url, "value": _serialized(url.rpartition("/")[2], pairs[1:])}


def _list(json_type: type, convert: _Convert | None, values: list[Any]) -> list[Any]:
    if any(type(each) is not json_type for each in values):
        raise ValueError
    return values if convert is None else list(map(convert, values))


def _long(digits: str) -> int:
    if not (digits.isascii() and digits.isdigit()):
        raise ValueError
    return int(digits)


@cache
def _usual_fields(kind: Descriptor) -> dict[str, _Field]:
    if not is_plain(kind):
        raise ValueError
    fields = {}
    for field in kind.fields:
        if (reading := _reading_of(field)) is None:
            continue
        if field.is_repeated:
            reading = list, partial(_list, *reading)
        slot = (field.containing_oneof or field).name
        fields[field.json_name] = _Field(field.name, slot, *reading)
    return fields


def _reading_of(field: FieldDescriptor) -> tuple[type, _Convert | None] | None:
    if kind := field.message_type:
        if kind.GetOptions().map_entry:
            return None
        return tuple, _any if kind is any_pb2.Any.DESCRIPTOR else partial(_arguments, kind)
    if field.enum_type:
        return str, {each.name: each.number for each in field.enum_type.values}.__getitem__
    if field.type == FieldDescriptor.TYPE_BYTES:
        return str, partial(b64decode, validate=True)
    if field.cpp_type in (FieldDescriptor.CPPTYPE_INT64, FieldDescriptor.CPPTYPE_UINT64):
        return str, _long
    return (_TYPES[field.cpp_type], None) if field.cpp_type in _TYPES else None
