import pytest

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.games.mad import Mad
from tablefold.testing import check_game

ROUTES = [field.name for field in pb.Routes.DESCRIPTOR.fields]
SHORTEST, LONGEST = (pb.Routes(**dict.fromkeys(ROUTES, blips)) for blips in (6, 30))


def test_it_keeps_every_law_at_every_player_count():
    report = check_game(Mad(), health=3, routes=SHORTEST, max_turns=50, thoroughness=0.02)
    assert report.never_changed == report.warnings == []
    assert {"LAST_COUNTRY", "ALLIANCE", "TURN_LIMIT"} <= set(report.endings)


@pytest.mark.parametrize(
    "options",
    [
        {"players": 2},
        {"players": 2, "players_for_alliances": 2, "max_turns": 10},
        {"players": 3, "players_for_alliances": 6, "emp_slows_all": False, "max_turns": 20},
        {"players": 3, "health": 1, "last_chance_seconds": 0},
        {"players": 5, "health": 100, "routes": LONGEST, "max_turns": 10},
        {"players": 2, "defence_rolls": 6, "defence_hits": 1, "max_turns": 40},
        {"players": 2, "defence_rolls": 1, "defence_hits": 1, "last_chance_seconds": 60},
    ],
)
def test_it_keeps_every_law_with_each_option(options):
    assert check_game(Mad(), seeds=[2, 4], thoroughness=0.01, **options).actions["Launch"]
