from importlib import import_module

import pytest

from tablefold.bots import sensible_bot
from tablefold.engine import find_game
from tablefold.engine.present.layouts import Layouts
from tablefold.engine.present.position import view_for
from tablefold.search.headless import start_match, step
from tests.games.ours import GAMES


@pytest.mark.parametrize("name", GAMES)
def test_every_prompt_has_words_of_its_own(name):
    game = find_game(name)
    asks = import_module(f"tablefold.games.{name.replace('-', '_')}.codes").Ask
    view = view_for(start_match(game, game.min_players, seed=1), 0)
    words = {game.describe_prompt(kind, view) for kind in asks}
    assert len(words) == len(asks)
    assert all(" " in each for each in words)


@pytest.mark.parametrize("name", ["franchise", "soldier-spy", "domination"])
def test_changes_are_under_a_quarter_of_the_whole_layout(name):
    game, layouts = find_game(name), Layouts()
    match = start_match(game, game.min_players, seed=1)
    layouts.of(match, 1, view_for(match, 1), as_changes=False)
    changes = whole = 0
    for _ in range(40):
        step(match, [sensible_bot(name)] * game.min_players)
        view = view_for(match, 1)
        changes += layouts.of(match, 1, view, as_changes=True).ByteSize()
        whole += layouts.of(match, 1, view, as_changes=False).ByteSize()
    assert 0 < changes < whole / 4
