"""The server's own JSON writer gives what protobuf's `json_format` does."""

import json
import math
import random

import pytest
from google.protobuf import any_pb2, descriptor_pb2, descriptor_pool, json_format, struct_pb2
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.duration_pb2 import Duration

from tablefold.api.v1 import admin_pb2, lobby_pb2, play_pb2, players_pb2, replay_pb2
from tablefold.api.v1.layout_pb2 import Element, Layout
from tablefold.engine import installed_games
from tablefold.service.transport import json_writer
from tablefold.service.transport.json_writer import class_named, json_in_steps
from tests.support.wire import pack

SCALARS = {
    Field.CPPTYPE_BOOL: [False, True],
    Field.CPPTYPE_INT32: [0, -1, 2**31 - 1],
    Field.CPPTYPE_UINT32: [0, 2**32 - 1],
    Field.CPPTYPE_INT64: [0, -(2**63), 7],
    Field.CPPTYPE_UINT64: [0, 2**64 - 1],
    Field.CPPTYPE_FLOAT: [0.1, -3.0, 1e30, math.inf, math.nan],
    Field.CPPTYPE_DOUBLE: [0.1, 1e-300, -math.inf, math.nan],
    Field.CPPTYPE_STRING: ["", 'a "b" \\ \n\0', "語🂡\u2028"],
}
WELL_KNOWN = [Duration(seconds=1, nanos=5000), struct_pb2.Value(null_value=0), pack(Duration())]


def every_kind_of_field():
    """A message with each scalar type alone, repeated and in a map, as a game of anyone's may."""
    file = descriptor_pb2.FileDescriptorProto(name="odd.proto", package="odd", syntax="proto3")
    file.dependency.append("google/protobuf/struct.proto")
    odd = file.message_type.add(name="Odd")

    def add(**field):
        odd.field.add(name=f"odd_{len(odd.field)}", number=len(odd.field) + 1, **field)

    add(type=Field.TYPE_ENUM, type_name=".google.protobuf.NullValue", label=3)
    for kind in sorted({*range(1, 19)} - {Field.TYPE_GROUP, Field.TYPE_MESSAGE, Field.TYPE_ENUM}):
        add(type=kind)
        add(type=kind, label=3)
        entry = odd.nested_type.add(name=f"Odd{len(odd.field)}Entry", options={"map_entry": True})
        is_key = kind not in (Field.TYPE_FLOAT, Field.TYPE_DOUBLE, Field.TYPE_BYTES)
        entry.field.add(name="key", number=1, type=kind if is_key else Field.TYPE_STRING)
        entry.field.add(name="value", number=2, type=kind)
        add(type=Field.TYPE_MESSAGE, type_name=f".odd.Odd.{entry.name}", label=3)
    return descriptor_pool.Default().AddSerializedFile(file.SerializeToString())


def message_types(files):
    return [kind for file in files for kind in file.message_types_by_name.values()]


CALLS = [each.DESCRIPTOR for each in (admin_pb2, lobby_pb2, play_pb2, players_pb2, replay_pb2)]
GAMES = [game.view_type.DESCRIPTOR.file for game in installed_games()]
PACKED = message_types([*GAMES, every_kind_of_field()])


def scalar(field, rng):
    if field.enum_type:
        unknown = [] if field.enum_type.is_closed else [9999]
        return rng.choice([*field.enum_type.values_by_number, *unknown])
    if field.type == Field.TYPE_BYTES:
        return rng.randbytes(rng.randrange(5))
    return rng.choice(SCALARS[field.cpp_type])


def filled(message, rng, depth):
    if isinstance(message, any_pb2.Any):
        inner = filled(class_named(rng.choice(PACKED).full_name)(), rng, depth)
        message.Pack(rng.choice(WELL_KNOWN) if rng.random() < 0.2 else inner)
        return message
    if json_writer.has_own_form(message.DESCRIPTOR):
        return message
    for field in message.DESCRIPTOR.fields:
        kind, held = field.message_type, getattr(message, field.name)
        if rng.random() < 0.3 or (kind and not depth):
            continue
        for _ in range(rng.randint(1, 2) if field.is_repeated else 1):
            if kind and kind.GetOptions().map_entry:
                key, value = scalar(kind.fields[0], rng), kind.fields[1]
                if value.message_type:
                    filled(held[key], rng, depth - 1)
                else:
                    held[key] = scalar(value, rng)
            elif kind:
                inner = held.add() if field.is_repeated else held
                filled(inner, rng, depth - 1).SetInParent()
            elif field.is_repeated:
                held.append(scalar(field, rng))
            else:
                setattr(message, field.name, scalar(field, rng))
    return message


def json_of(message):
    return json_writer.json_of(message.DESCRIPTOR, message.SerializeToString())


def in_steps(message):
    steps, count = json_in_steps(message.DESCRIPTOR, message.SerializeToString()), 0
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            return stop.value, count
        count += 1


def canonical(text):
    """Unlike parsed values, this tells `true` from `1`."""
    return json.dumps(json.loads(text), sort_keys=True)


@pytest.mark.parametrize("step_bytes", [0, json_writer.STEP_BYTES])
def test_every_message_comes_out_as_protobuf_writes_it(monkeypatch, step_bytes):
    monkeypatch.setattr(json_writer, "STEP_BYTES", step_bytes)
    rng = random.Random(step_bytes)
    for kind in message_types(CALLS) + PACKED + PACKED[-1:] * 20:
        message = filled(class_named(kind.full_name)(), rng, depth=4)
        expected = canonical(json_format.MessageToJson(message))
        assert canonical(in_steps(message)[0]) == expected, kind.full_name
        assert canonical(json_of(message)) == expected, kind.full_name


def test_a_packed_message_may_spell_out_a_default_or_come_in_pieces():
    pieces = [Element(card={"rank": 1}, seat=1), Element(card={"suit": 2})]
    packed = pack(Element())
    packed.value = b"".join(each.SerializeToString() for each in pieces) + b"\x28\x00"
    assert json.loads(json_of(packed)) == json_format.MessageToDict(packed)


def test_a_type_that_may_be_extended_comes_out_too():
    packed = pack(descriptor_pb2.FieldOptions(packed=False, edition_defaults=[{"value": "x"}]))
    assert json.loads(json_of(packed)) == json_format.MessageToDict(packed)


@pytest.mark.parametrize(
    "message",
    [
        play_pb2.Presence(seats=range(100_000)),
        Layout(elements=[{"seat": n} for n in range(100_000)]),
    ],
    ids=["numbers", "messages"],
)
def test_a_large_message_takes_many_steps(message):
    text, steps = in_steps(message)
    assert json.loads(text) == json_format.MessageToDict(message) and steps > 100


def test_what_it_remembers_is_bounded():
    for number in range(1000):
        element = Element(id=str(number).ljust(10_000))
        assert json.loads(json_of(element)) == {"id": element.id}
    remembered = json_writer._MEMORIES[Element.DESCRIPTOR]
    assert 0 < sum(len(data) + len(text) for data, text in remembered.items()) <= 4 << 20
