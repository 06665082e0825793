import pytest

from tablefold.games.franchise import Franchise
from tablefold.testing import Scene, check_game


def test_it_keeps_every_law_at_every_player_count():
    report = check_game(Franchise(), rounds=6, invest_every=3, thoroughness=0.05)
    assert report.never_changed == report.warnings == []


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


@pytest.mark.rule("F19")
@pytest.mark.parametrize("moves", range(16))
def test_seats_can_resign_at_any_moment_and_no_card_is_lost(moves):
    game = Franchise()
    scene = Scene(game, 4, rounds=2, invest_every=1)
    for _ in range(moves):
        seat, _ = scene.asked[0]
        scene.act(seat, scene.legal(seat)[-1])
    for seat in (1, 2, 3):
        scene.resign(seat)
        game.check_invariants(scene.state)
        assert seat not in dict(scene.asked)
    assert (scene.outcome.reason, scene.ranks[4]) == ("LAST_PLAYER", 1)
