import pytest

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.bots import RandomBot
from tablefold.bots.mad import MadBot
from tablefold.engine import Chance
from tablefold.games.mad import Mad
from tablefold.search.headless import play
from tests.games.mad.positions import ANTI_AIR, NUKE_1, NUKE_2, ally, end_turn, nuke, position


def choice(scene, seat):
    asked = seat in dict(scene.asked)
    chosen = MadBot().choose(seat, scene.view(seat), scene.legal(seat), asked, Chance.from_seed(1))
    return chosen and chosen.action


def test_it_beats_the_random_bot():
    wins = 0
    for seed in range(12):
        bots = [MadBot() if index == seed % 2 else RandomBot() for index in range(2)]
        wins += play(Mad(), bots, seed).table.outcome.standings[seed % 2].rank == 1
    assert wins >= 10


@pytest.mark.parametrize("players", [2, 3, 4])
def test_sensible_bots_finish_before_the_limit(players):
    assert play(Mad(), [MadBot()] * players, 1).table.outcome.reason != "TURN_LIMIT"


@pytest.mark.parametrize(("health", "answer"), [(2, pb.PlayReagan(nuke=1)), (3, pb.Pass())])
def test_it_keeps_its_reagan_card_for_a_fatal_hit(health, answer):
    scene = position(nukes=[nuke(2, 1, 1, NUKE_2)], healths={1: health}, last_chance_seconds=5)
    end_turn(scene)
    assert choice(scene, 1) == answer


def test_it_fires_at_the_weakest_country_that_is_not_its_ally():
    scene = position(4, hand=[NUKE_1], healths={2: 1, 4: 5})
    ally(scene, 1, 2)
    assert choice(scene, 1) == pb.Launch(card=NUKE_1, target=4)


def test_it_shoots_only_at_what_threatens_its_own_side():
    scene = position(3, hand=[ANTI_AIR], nukes=[nuke(2, 3, 1, NUKE_2), nuke(2, 1, 2)])
    assert choice(scene, 1) == pb.FireAntiAir(nuke=2)


def test_it_seeks_an_alliance_once_that_would_win():
    scene = position(3)
    assert choice(scene, 2) is None
    scene.resign(3)
    assert choice(scene, 2) == pb.OfferAlliance(partner=1)
