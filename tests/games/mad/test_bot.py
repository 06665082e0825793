from itertools import product

import pytest

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.bots import RandomBot
from tablefold.bots.mad import MadBot
from tablefold.bots.mad.forecast import moves_to_hit
from tablefold.engine import Chance
from tablefold.games.mad import Mad
from tablefold.games.mad.nukes import moves_left, speed
from tablefold.games.mad.state import Nuke
from tablefold.search.headless import play
from tests.bench.bots.mad import absurd_moves
from tests.games.mad.positions import (
    INTERCEPTOR,
    NUKE_1,
    NUKE_2,
    SPEED_1,
    SPEED_2,
    ally,
    end_turn,
    give,
    launch,
    nuke,
    position,
)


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


def test_it_keeps_a_reagan_card_that_would_not_save_it():
    scene = position(nukes=[nuke(2, 1, 1), nuke(2, 1, 1)], healths={1: 1}, last_chance_seconds=5)
    end_turn(scene)
    assert choice(scene, 1) == pb.Pass()


def test_with_no_last_chance_it_plays_its_reagan_card_before_it_ends_its_turn():
    scene = position(nukes=[nuke(2, 1, 1, NUKE_2)], healths={1: 2})
    assert choice(scene, 1) == pb.PlayReagan(nuke=1)


def test_it_fires_at_no_country_that_will_be_gone():
    scene = position(3, hand=[NUKE_1], nukes=stream(3, 2, 5), healths={2: 1})
    assert choice(scene, 1) == pb.Launch(card=NUKE_1, target=3)
    launch(scene, 3)
    give(scene, 1, NUKE_1)
    assert isinstance(choice(scene, 1), pb.EndTurn)


def test_it_uses_no_speed_card_that_saves_no_move():
    scene = position(hand=[SPEED_1], nukes=[nuke(1, 2, 5, NUKE_1, SPEED_1)])
    assert choice(scene, 1) == pb.Discard(card=SPEED_1)


def test_it_shoots_only_at_what_threatens_its_own_side():
    scene = position(3, hand=[INTERCEPTOR], nukes=[nuke(2, 3, 1, NUKE_2), nuke(2, 1, 2)])
    assert choice(scene, 1) == pb.Intercept(nuke=2)


def stream(sender, target, count):
    return [nuke(sender, target, distance, NUKE_2) for distance in range(1, count + 1)]


def test_it_offers_an_alliance_to_one_who_fights_a_stronger_country():
    scene = position(3, nukes=stream(2, 3, 1), healths={1: 4, 2: 4})
    assert choice(scene, 1) == pb.OfferAlliance(partner=2)


@pytest.mark.parametrize(
    ("nukes", "healths", "accepts"),
    [
        (stream(2, 3, 1), {1: 4, 2: 4}, True),
        ([], {1: 4, 2: 4}, False),
        (stream(2, 3, 1), {2: 4}, False),
        (stream(2, 3, 1) + stream(2, 1, 2), {1: 4, 2: 4}, False),
    ],
    ids=["helpful", "idle", "not needed", "firing at it unanswered"],
)
def test_it_weighs_an_offer(nukes, healths, accepts):
    scene = position(3, nukes=nukes, healths=healths)
    scene.act(2, pb.OfferAlliance(partner=1))
    assert (choice(scene, 1) == pb.AcceptAlliance(partner=2)) == accepts


@pytest.mark.parametrize(
    ("nukes", "healths", "breaks"),
    [
        (stream(2, 3, 1), {1: 4, 2: 4}, False),
        ([], {1: 4, 2: 4}, True),
        (stream(2, 3, 1), {2: 4, 3: 4}, True),
    ],
    ids=["helpful", "idle", "not needed"],
)
def test_it_breaks_an_alliance_that_no_longer_helps(nukes, healths, breaks):
    scene = position(3, nukes=nukes, healths=healths)
    ally(scene, 1, 2)
    assert (choice(scene, 1) == pb.EndAlliance(partner=2)) == breaks


@pytest.mark.parametrize(("health", "move"), [(4, pb.OfferAlliance(partner=1)), (10, None)])
def test_it_seeks_a_shared_win_only_if_it_would_not_win_alone(health, move):
    scene = position(3, healths={1: 6, 2: health})
    scene.resign(3)
    assert choice(scene, 2) == move


def test_its_flights_are_the_games():
    for distance, cards, jam in product(range(30), [(), (SPEED_1,), (SPEED_1, SPEED_2)], range(3)):
        flying = Nuke(1, 1, 2, distance, cards, jam=jam)
        assert moves_to_hit(distance, speed(flying), jam) == moves_left(flying)


def test_the_check_of_absurd_moves_catches_a_random_bot():
    found = {move for seed in range(2) for move in absurd_moves(random_match(seed))}
    assert found >= {
        "courted a country that was firing at nobody else",
        "defended an enemy",
        "ended a turn early, with a nuke to fire",
    }


def random_match(seed):
    return play(Mad(), [RandomBot()] * 3, seed, pb.Config(max_turns=40))
