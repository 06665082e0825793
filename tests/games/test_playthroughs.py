"""Each game's recorded playthrough, so that a change of rules or wording shows as a diff."""

from pathlib import Path

import pytest

from tablefold.engine import find_game
from tablefold.testing import playthrough
from tests.games.ours import GAMES

FOLDER = Path(__file__).parents[1] / "playthroughs"


@pytest.mark.parametrize("game_id", GAMES)
def test_the_game_plays_as_recorded(game_id):
    command = f"python -m tablefold.testing record {game_id}"
    path = FOLDER / f"{game_id}.txt"
    assert path.exists(), f"There is no playthrough. Run: {command}"
    recorded = path.read_text(encoding="utf-8").splitlines()
    assert playthrough(find_game(game_id)).splitlines() == recorded, (
        f"If this is meant, run: {command}"
    )


def test_every_playthrough_is_of_a_game():
    assert {path.stem for path in FOLDER.iterdir()} <= set(GAMES)
