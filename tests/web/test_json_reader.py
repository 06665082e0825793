"""Whatever the server's quick JSON reader takes, it reads as protobuf's `json_format` does."""

import json
import random

import pytest
from google.protobuf import json_format

from tablefold.api.takeover.v1.takeover_pb2 import Deploy, Slap
from tablefold.api.v1.play_pb2 import PlayRequest
from tablefold.service.transport.json_reader import read_if_usual
from tablefold.service.transport.json_writer import class_named
from tests.support.wire import pack
from tests.web.test_json_writer import CALLS, PACKED, filled, message_types

ODD_VALUES = [None, True, 0, -1, 2**40, 1.0, "", "1", " 1", "٣", "-_8", "\ud800", [], [None], {}]


def is_taken(name, text):
    if (data := read_if_usual(name, text.encode())) is not None:
        kind = class_named(name)
        assert kind.FromString(data) == json_format.Parse(text, kind()), text
    return data is not None


def changed_once(value):
    """Each way to put an odd value somewhere in it."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        yield from (value | {key: new} for key in value for new in changed_once(value[key]))
    elif isinstance(value, list):
        yield from ([new] for each in value[:1] for new in changed_once(each))


def test_each_field_of_every_message_right_or_wrong():
    rng, taken = random.Random(0), 0
    for kind in message_types(CALLS) + PACKED:
        whole = json_format.MessageToDict(filled(class_named(kind.full_name)(), rng, depth=2))
        for key, value in whole.items():
            for each in (value, *changed_once(value)):
                taken += is_taken(kind.full_name, json.dumps({key: each}))
    assert taken > 1000


@pytest.mark.parametrize("action", [Slap(), Deploy(cards=[{"rank": 4, "suit": 1}])])
def test_a_move_is_usual(action):
    seen = {"seq": 9, "mark": b"\xff" * 16}
    move = {"request_id": "r", "seen": seen, "action": pack(action), "reaction_micros": 250_000}
    text = json_format.MessageToJson(PlayRequest(moves=[{"subscription_id": 1, "move": move}]))
    assert is_taken(PlayRequest.DESCRIPTOR.full_name, text)


@pytest.mark.parametrize(
    "move",
    [
        '{"requestId": "a", "requestId": "b"}',
        '{"resign": {}, "talk": {}}',
        '{"action": {"@type": "a/no.Such"}}',
        '{"action": {"@type": "a/google.protobuf.Duration", "seconds": "1"}}',
        '{"action": {"@type": "a/tablefold.api.v1.Cursor", "@type": "a/tablefold.api.v1.Cursor"}}',
        '{"requestid": "a"}',
        "{} {}",
    ],
)
def test_what_is_wrong_is_left_to_protobuf(move):
    assert not is_taken("tablefold.api.v1.Move", move)
