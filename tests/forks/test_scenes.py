"""A `Scene` as a replay."""

import random
from pathlib import Path

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.bots import action_of
from tablefold.engine import ALL, audit, find_game, read_archive
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.games.takeover import Takeover
from tablefold.testing import Scene
from tests.cli.shell import tablefold
from tests.games.takeover.positions import war


def exported(scene, path):
    scene.export(path)
    log = read_archive(path.read_bytes())
    assert audit(log).passed
    return FoldedMatch.load(log)


def test_a_given_position_and_what_followed_are_replayed_and_said_to_be_given(tmp_path):
    scene = war("Joker", "A♠", "K♠")
    opened = scene.seq
    scene.act(2, pb.Slap())
    scene.lose_race(1, pb.Slap(), seen=opened)
    file = tmp_path / "scene.tfm"
    assert exported(scene, file).table.state == scene.state

    log = tablefold("replay", "log", file, "--as", "spectator").out
    for words in ("Its position was given.", "loses the race", "The scene goes no further."):
        assert words in log
    assert "that position is not proved" in tablefold("replay", "verify", file).out
    assert tablefold("replay", "verify", file, "--json").objects[0]["position_given"]


def test_loaded_dice_and_the_chance_after_them_are_replayed(tmp_path):
    scene = Scene(find_game("franchise"), 6)
    scene.load_dice(6, 1, 6)
    rng = random.Random(1)
    while scene.seq < 100 and not scene.outcome:
        seat = scene.asked[0][0]
        scene.act(seat, action_of(rng.choice(scene.legal(seat))))
    match = exported(scene, file := tmp_path / "scene.tfm")
    assert match.charter.origin.loaded_dice
    assert match.game.view(match.table.state, ALL) == scene.view(ALL)
    assert "and those dice, are not proved" in tablefold("replay", "verify", file).out


def test_a_clock_that_was_running_keeps_what_it_had_left(tmp_path):
    scene = Scene(find_game("franchise"), 3, turn_seconds=10)
    scene.wait(6)
    scene.act(1, action_of(scene.legal(1)[0]))
    with scene.given():
        pass
    assert scene.wait(4)
    scene.resign(2)
    scene.resign(3)
    assert exported(scene, tmp_path / "scene.tfm").table.outcome == scene.outcome


def test_what_could_not_be_replayed_is_refused(tmp_path):
    scene = Scene(Takeover())
    scene.state.deck.reverse()
    with pytest.raises(ValueError, match="only inside `given"):
        scene.export(tmp_path / "scene.tfm")
    assert not list(tmp_path.iterdir())


def test_an_impossible_position_opens_but_does_not_verify(tmp_path):
    scene, file = Scene(Takeover()), tmp_path / "scene.tfm"
    with scene.given() as state:
        state.deck.pop()
    with pytest.warns(match="a card was made or lost"):
        scene.export(file)
    assert tablefold("replay", "show", file).out
    assert "a card was made or lost" in tablefold("replay", "verify", file, code=1).err


def test_the_guides_puzzle_verifies(tmp_path, monkeypatch):
    guide = (Path(__file__).parents[2] / "docs/forks.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(guide.split("```")[1].removeprefix("python"), {})
    assert "Its position was given." in tablefold("replay", "verify", "puzzle.tfm").out
