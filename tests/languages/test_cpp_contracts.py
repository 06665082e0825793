"""What `protos --for cpp` writes is the same as the contracts, on the wire and in JSON."""

import copy

import pytest
from google.protobuf import json_format, message_factory
from google.protobuf.descriptor_pool import DescriptorPool

from tests.cli.shell import tablefold
from tests.languages.collisions import collisions
from tests.languages.descriptors import parsed

RENAMED = [
    ("domination.v1.SeatView", "hand"),
    ("domination.v1.SeatView", "deck"),
    ("domination.v1.SeatView", "discard"),
    ("mad.v1.SeatView", "hand"),
    ("soldier_spy.v1.View", "deck"),
    ("takeover.v1.SeatView", "hand"),
    ("takeover.v1.View", "deck"),
]


def written(folder, *flags):
    tablefold("protos", folder, *flags)
    return parsed(folder, "--include_imports")


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return written(tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def for_cpp(tmp_path_factory):
    return written(tmp_path_factory.mktemp("cpp"), "--for", "cpp")


def class_in(files, name):
    pool = DescriptorPool()
    for file in files:
        pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(f"tablefold.api.{name}"))


def test_nothing_collides_in_cpp(for_cpp):
    ours = [file for file in for_cpp if file.package.startswith("tablefold.")]
    assert [found for found in collisions(ours) if found[0] == "C++"] == []


def test_only_the_names_of_those_fields_differ(plain, for_cpp):
    expected = copy.deepcopy(list(plain))
    messages = {f"{f.package}.{each.name}": each for f in expected for each in f.message_type}
    for name, pile in RENAMED:
        (field,) = [f for f in messages[f"tablefold.api.{name}"].field if f.name == f"{pile}_size"]
        field.name = f"cards_in_{pile}"
    assert list(for_cpp) == expected


@pytest.mark.parametrize(("name", "pile"), RENAMED)
def test_a_renamed_field_is_the_same_on_the_wire_and_in_json(plain, for_cpp, name, pile):
    ours = class_in(plain, name)(**{f"{pile}_size": 7})
    theirs = class_in(for_cpp, name)(**{f"cards_in_{pile}": 7})
    assert theirs.SerializeToString() == ours.SerializeToString()
    assert json_format.MessageToJson(theirs) == json_format.MessageToJson(ours)
    assert json_format.Parse(json_format.MessageToJson(ours), type(theirs)()) == theirs


def test_another_language_is_refused_with_the_choice(tmp_path):
    assert "'cpp'" in tablefold("protos", tmp_path / "out", "--for", "c", code=2).err
    assert not (tmp_path / "out").exists()
