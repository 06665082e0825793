import pytest

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.games.soldier_spy import SoldierSpy
from tablefold.testing import check_game


def test_it_keeps_every_law_at_every_player_count():
    report = check_game(SoldierSpy(), seeds=[1, 3], thoroughness=0.005)
    assert report.never_changed == report.warnings == []


@pytest.mark.parametrize(
    "options",
    [
        {"players": 2, "long_variant": True, "environment": pb.ENVIRONMENT_OFF},
        {
            "players": 3,
            "environment": pb.ENVIRONMENT_EACH_ROUND,
            "jokers": False,
            "wagers": pb.WAGERS_SEALED,
        },
        {
            "players": 3,
            "leavers_stay_in_play": True,
            "underdogs": True,
            "wagers": pb.WAGERS_DISTINCT,
            "strict_facing": False,
            "effects": pb.Effects(joker=pb.EFFECT_CALM, ace=pb.EFFECT_RALLY),
        },
    ],
)
def test_it_keeps_every_law_with_each_option(options):
    assert check_game(SoldierSpy(), seeds=[2, 5], thoroughness=0.01, **options).matches == 2


def test_an_attack_from_a_redrawn_plan_is_no_leak():
    options = {"long_variant": True, "wagers": pb.WAGERS_SEALED}
    assert check_game(SoldierSpy(), players=3, seeds=[2], **options).warnings == []


def test_it_keeps_every_law_against_the_clock():
    report = check_game(SoldierSpy(), players=2, seeds=2, time_limit_seconds=12)
    assert report.endings["TIME_LIMIT"]
