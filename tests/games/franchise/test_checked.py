import pytest

from tablefold.games.franchise import Franchise
from tablefold.testing import check_game


def test_it_keeps_every_law_at_every_player_count():
    report = check_game(Franchise(), rounds=6, invest_every=3, thoroughness=0.1)
    assert report.never_changed == []
    assert report.resignations and report.timeouts


@pytest.mark.parametrize(
    "options",
    [
        {"players": 3},
        {"players": 5, "rounds": 1, "invest_every": 1, "city_squares": 1},
        {"players": 3, "rounds": 4, "hand_size": 2, "location_copies": 4, "city_squares": 10},
        {"players": 6, "rounds": 12, "hand_size": 10, "location_copies": 1},
        {"players": 4, "rounds": 64, "invest_every": 64},
    ],
)
def test_it_keeps_every_law_with_each_option(options):
    report = check_game(Franchise(), seeds=2, thoroughness=0.01, **options)
    assert report.endings["ROUNDS_PLAYED"]
