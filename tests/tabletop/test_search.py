"""The simulator and the search bot, on games that have no code for either."""

import pytest

from tablefold.search import SearchBot, Simulator
from tablefold.tabletop import Square
from tablefold.testing import check_bot
from tests.bench.tabletop import against, endings
from tests.tabletop.games import Guess, Hearts, Market, Snap, TicTacToe


def test_a_branch_of_tic_tac_toe_has_the_known_number_of_games():
    game = TicTacToe()
    simulator = Simulator(game)
    simulator.step(1, game.mark.message(Square(2, 2)))
    simulator.step(2, game.mark.message(Square(1, 1)))
    assert endings(simulator).total() == 3198


@pytest.mark.parametrize("opening", [Square(3, 1), Square(1, 2)])
def test_search_loses_no_line_of_tic_tac_toe(opening):
    game = TicTacToe()
    simulator = Simulator(game)
    simulator.step(1, game.mark.message(opening))
    assert set(endings(simulator, against(SearchBot(), seat=2, seed=1))) == {(2, 1), (1, 1)}


@pytest.mark.parametrize("game", [Hearts, Snap, Guess, Market])
def test_search_cannot_peek(game):
    check_bot(game(), SearchBot(steps=1), decisions=6)
