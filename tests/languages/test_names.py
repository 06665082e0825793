"""No name in the contracts collides with a generated one, but for those that were released."""

from pathlib import Path

import pytest

from tablefold.cli.commands.protos import CPP_COLLISIONS
from tests.languages.collisions import collisions, pascal
from tests.languages.descriptors import parsed

PROTO = Path(__file__).parents[2] / "proto"
# Cases of a oneof that are named after a nested message. Go's generator adds an underscore to them.
GO_COLLISIONS = {
    "Command": ["join", "leave"],
    "HostOrder": ["start", "pause", "resume", "remove", "replace_token", "abort"],
}


def test_the_contracts_have_only_the_known_collisions():
    """If this fails, give your new field or message another name."""
    in_cpp = {
        ("C++", f"tablefold.api.{Path(file).stem}.v1.{message}", pile, f"{pile}_size")
        for file, piles in CPP_COLLISIONS.items()
        for message, pile in piles
    }
    in_go = {
        ("Go", f"tablefold.api.v1.{message}", pascal(case), case)
        for message, cases in GO_COLLISIONS.items()
        for case in cases
    }
    assert collisions(parsed(PROTO)) == in_cpp | in_go


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        ("message M { repeated int32 hand = 1; int32 hand_size = 2; }", "C++"),
        ("message M { map<int32, int32> hand = 1; int32 hand_size = 2; }", "C++"),
        ("message M { message N { int32 aside = 1; int32 set_aside = 2; } }", "C++"),
        ("message M { int32 errno = 1; }", "C++"),
        ("message Swap {}", "C++"),
        ("message M { repeated int32 card = 1; int32 card_count = 2; }", "Java"),
        ("message M { enum E { A = 0; } E rank = 1; int32 rank_value = 2; }", "Java"),
        ("message M { string name = 1; int32 name_bytes = 2; }", "Java"),
        ("message M { int32 class = 1; }", "Java"),
        ("message M {} message MOrBuilder {}", "Java"),
        ("message Card { int32 card = 1; }", "C#"),
        ("message M { int32 types = 1; }", "C#"),
        ("message GameReflection {}", "C#"),
        ("message M { bool reset = 1; }", "Go"),
        ("message M { int32 card = 1; int32 get_card = 2; }", "Go"),
        ("message M { message Go {} oneof kind { Go go = 1; } }", "Go"),
        ("service S {} message SClient {}", "Go"),
        ("message M { optional int32 ace = 1; bool has_ace = 2; }", "C++ C#"),
        ("message M { oneof kind { int32 a = 1; } int32 kind_case = 2; }", "C++ Java C#"),
        ("message M {} service S { rpc A(M) returns (M); rpc AAsync(M) returns (M); }", "C#"),
        ("message M { int32 hand = 1; int32 hand_size = 2; int32 hand_count = 3; }", ""),
    ],
)
def test_the_guard_finds(text, languages, tmp_path):
    (tmp_path / "game.proto").write_text(f'syntax = "proto3"; package game; {text}')
    assert {language for language, *_ in collisions(parsed(tmp_path))} == set(languages.split())


def test_the_guard_finds_a_message_with_the_java_class_of_another_file(tmp_path):
    (tmp_path / "play.proto").write_text('syntax = "proto3"; package game;')
    (tmp_path / "move.proto").write_text('syntax = "proto3"; package game; message Play {}')
    assert collisions(parsed(tmp_path)) == {("Java", "game", "Play", "play.proto")}
