"""A stored position opens in every later release. docs/format.md has the rule for states."""

import pytest
from msgspec import Struct, defstruct, inspect

from tablefold.engine import audit, read_archive
from tests.games.ours import GAMES
from tests.release.positions import POSITIONS, SHAPES, breaks, shape_of, shapes


def test_each_games_state_has_only_gained_fields_with_defaults():
    assert breaks(set(SHAPES.read_text().splitlines()), set(shapes())) == []


@pytest.mark.parametrize("game", GAMES)
def test_a_stored_fork_still_verifies(game):
    report = audit(read_archive((POSITIONS / f"{game}.tfm").read_bytes()))
    assert report.passed and report.position_given, report


class Part(Struct):
    size: int


@pytest.mark.parametrize(
    ("fields", "is_break"),
    [
        ([("deck", list[int]), ("parts", list[Part], [])], False),
        ([("deck", list[int] | None, None)], False),
        ([("deck", list[int]), ("turn", int)], True),
        ([("deck", list[str])], True),
        ([("pile", list[int], [])], True),
    ],
)
def test_the_guard_tells_an_addition_from_a_break(fields, is_break):
    def shape(fields):
        return set(shape_of(inspect.type_info(defstruct("State", fields)), "game"))

    assert bool(breaks(shape([("deck", list[int])]), shape(fields))) == is_break
