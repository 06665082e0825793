"""What observations and actions both need in order to take any protobuf message apart."""

from collections.abc import Hashable, Iterator, Sequence
from hashlib import blake2b
from typing import Any

from google.protobuf.message import Message

# A `FieldDescriptor`, of whichever class protobuf's runtime has.
Field = Any

# How often a message type may occur on one path, unless the survey saw more.
DEEPEST_NESTING = 2


class LimitError(ValueError):
    """A view or an action doesn't fit the environment's fixed spaces."""


def path_to(field: Field, parent: str) -> str:
    """Such as "seats.hand", which stands for every seat's hand."""
    return f"{parent}.{field.name}" if parent else str(field.name)


def items_of(field: Field, value: Any) -> Sequence[Any]:
    """A field's values as a list. A map's entries come in the order of their keys."""
    if not field.is_repeated:
        return [value]
    if field.message_type is not None and field.message_type.GetOptions().map_entry:
        entry = value.GetEntryClass()
        return [entry(key=key, value=value[key]) for key in sorted(value)]
    items: Sequence[Any] = value
    return items


def walk(
    message: Message, path: str, walked: set[tuple[str, bytes]]
) -> Iterator[tuple[str, Field, Sequence[Any]]]:
    """Every list, and every other field that is set, at any depth, but for parts walked before."""
    if (key := (path, bytes_of(message))) in walked:
        return
    walked.add(key)
    for field in message.DESCRIPTOR.fields:
        if field.has_presence and not message.HasField(field.name):
            continue
        here, items = path_to(field, path), items_of(field, getattr(message, field.name))
        yield here, field, items
        if field.message_type is not None:
            for item in items:
                yield from walk(item, here, walked)


def is_text(field: Field) -> bool:
    return field.type in (field.TYPE_STRING, field.TYPE_BYTES)


def bytes_of(message: Message) -> bytes:
    return message.SerializeToString(deterministic=True)


def key_field_of(field: Field) -> Field | None:
    """For a list of messages: their first field, if it could say what each is about."""
    if not field.is_repeated or field.message_type is None or len(field.message_type.fields) < 2:
        return None
    first = field.message_type.fields[0]
    is_number = not (is_text(first) or first.enum_type or first.message_type)
    return None if first.is_repeated or is_number else first


def key_of(item: Message, key_field: Field) -> Hashable:
    value = getattr(item, key_field.name)
    return bytes_of(value) if isinstance(value, Message) else value


def code_of(value: object) -> int:
    """A 64-bit number for a value that has no place of its own, the same in every process."""
    return int.from_bytes(blake2b(repr(value).encode(), digest_size=8).digest())
