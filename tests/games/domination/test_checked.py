import pytest

from tablefold.games.domination import Domination
from tablefold.testing import check_game
from tests.games.domination.positions import parsed, small_set


def test_it_keeps_every_law():
    report = check_game(Domination(), seeds=4)
    assert report.never_changed == report.warnings == []
    assert report.timeouts


def test_it_keeps_every_law_with_a_users_set_and_everything_occurs():
    report = check_game(Domination(), seeds=10, thoroughness=0.02, card_set=parsed(small_set()))
    assert report.never_occurred == []


@pytest.mark.parametrize(
    "options",
    [
        {"first_seat": 2, "max_turns": 10},
        {
            "first_seat": 1,
            "units": ["Sapper Team", "Medic Detachment", "Troop Carrier", "Weathercock"],
            "supports": ["Smoke Screen", "Salvage Rights", "Reserves", "Minefield", "Feint"],
        },
    ],
)
def test_it_keeps_every_law_with_each_option(options):
    assert check_game(Domination(), seeds=[2, 4], **options).matches == 2
