"""The simulator and the search bot, on games that have no code for either."""

import pytest

from tablefold.bots import RandomBot
from tablefold.search import SearchBot, Simulator
from tablefold.search.headless import play
from tablefold.tabletop import Square
from tablefold.testing import check_bot
from tests.bench.tabletop import endings
from tests.tabletop.games import Guess, Hearts, Market, Snap, TicTacToe


def test_a_branch_of_tic_tac_toe_has_the_known_number_of_games():
    game = TicTacToe()
    simulator = Simulator(game)
    simulator.step(1, game.mark.message(Square(2, 2)))
    simulator.step(2, game.mark.message(Square(1, 1)))
    assert endings(simulator).total() == 3198


@pytest.mark.parametrize(("seat", "seed"), [(1, 1), (2, 2)])
def test_search_does_not_lose_at_tic_tac_toe(seat, seed):
    bots = [SearchBot(steps=1500) if each == seat else RandomBot() for each in (1, 2)]
    assert play(TicTacToe(), bots, seed).table.outcome.standings[seat - 1].rank == 1


@pytest.mark.parametrize("game", [Hearts, Snap, Guess, Market])
def test_search_cannot_peek(game):
    check_bot(game(), SearchBot(steps=1), decisions=6)
