"""Takeover passes the checker, with every number of players and each option."""

import pytest

from tablefold.games.takeover import Takeover
from tablefold.testing import check_game


@pytest.mark.rule("C5", "C6")
@pytest.mark.parametrize("players", range(2, 11))
def test_every_number_of_players(players):
    # Between them the seeds cover each way of playing, and the large tables are slow.
    report = check_game(
        Takeover(), players=players, seeds=4 if players < 4 else [players], thoroughness=0.02
    )
    assert report.warnings == []


@pytest.mark.parametrize(
    "options",
    [
        {"decks": 2},
        {"end_when_spent": False},
        {"jokers_per_deck": 0},
        {"jokers_per_deck": 4},
        {"trigger_seconds": 0.1, "treaty_seconds": 0.1, "idle_seconds": 1},
    ],
    ids=str,
)
def test_each_option(options):
    check_game(Takeover(), players=2, seeds=3, **options)


@pytest.mark.parametrize("players", [4, 9])
def test_a_crowded_table_with_one_deck(players):
    check_game(Takeover(), players=players, seeds=2, thoroughness=0.02, decks=1)


def test_an_ending_that_depends_on_the_hidden_cards():
    report = check_game(Takeover(), players=2, seeds=[37], thoroughness=0.05)
    assert report.endings == {"NO_PLAY_LEFT": 1}
