import pytest

from tablefold.api.mad.v1 import mad_pb2 as pb
from tests.games.mad.positions import (
    DAMAGE_1,
    DAMAGE_2,
    EMP,
    NUKE_1,
    NUKE_2,
    SHELTER,
    SPEED_1,
    SPEED_2,
    discards,
    distances,
    end_turn,
    give,
    go_round,
    launch,
    nuke,
    position,
    shown,
)


def flight(scene, fired):
    """The distance before each move, and the hit."""
    path = []
    while fired in distances(scene):
        path.append(distances(scene)[fired])
        facts = go_round(scene)
    return path, facts.one(pb.CountryHit)


@pytest.mark.rule("M7")
def test_one_nuke_is_fired_at_each_country_in_a_turn():
    scene = position(3, hand=[NUKE_1, NUKE_1, NUKE_2])
    first, second = launch(scene, 2), launch(scene, 3)
    assert (first, second) == (scene.seq - 1, scene.seq)
    assert distances(scene) == {first: 9, second: 10}
    assert scene.refusal(1, pb.Launch(card=NUKE_2, target=2)) == "ALREADY_FIRED"
    go_round(scene)
    launch(scene, 2, NUKE_2)


@pytest.mark.rule("M7")
def test_a_launch_needs_a_nuke_and_another_country():
    scene = position(hand=[NUKE_1, SHELTER])
    assert scene.refusal(1, pb.Launch(card=SHELTER, target=2)) == "WRONG_CARD"
    for target in (0, 1, 3):
        assert scene.refusal(1, pb.Launch(card=NUKE_1, target=target)) == "BAD_TARGET"


@pytest.mark.rule("M7", "M8", "M10")
def test_worked_example_1_a_plain_nuke_hits_europe_on_the_seventh_move():
    scene = position(hand=[NUKE_1])
    fired = launch(scene, 2)
    assert scene.view(0).nukes[0].moves_left == 7
    path, hit = flight(scene, fired)
    assert path == [9, 7, 5, 4, 3, 2, 1]
    assert hit == pb.CountryHit(seat=2, nuke=fired, sender=1, damage=1, health=9)


@pytest.mark.rule("M8", "M9")
def test_worked_example_2_with_both_speed_cards_it_hits_on_the_third_move():
    scene = position(hand=[NUKE_1, SPEED_1, SPEED_2])
    fired = launch(scene, 2)
    scene.act(1, pb.PowerUp(card=SPEED_1, nuke=fired))
    scene.act(1, pb.PowerUp(card=SPEED_2, nuke=fired))
    assert scene.view(0).nukes[0].moves_left == 3
    assert flight(scene, fired)[0] == [9, 4, 1]


@pytest.mark.rule("M5", "M9", "M10", "M11")
@pytest.mark.parametrize(("sheltered", "damage"), [(False, 5), (True, 2)])
def test_worked_example_3_damage_adds_up_and_a_shelter_halves_it(sheltered, damage):
    scene = position(hand=[NUKE_2, DAMAGE_2, DAMAGE_2])
    with scene.given() as state:
        state.players[2].shelter = [SHELTER] * sheltered
    fired = launch(scene, 2, NUKE_2)
    scene.act(1, pb.PowerUp(card=DAMAGE_2, nuke=fired))
    assert scene.refusal(1, pb.PowerUp(card=DAMAGE_2, nuke=fired)) == "POWER_UP_LIMIT"
    give(scene, 1, DAMAGE_1)
    scene.act(1, pb.PowerUp(card=DAMAGE_1, nuke=fired))
    _, hit = flight(scene, fired)
    assert (hit.damage, hit.sheltered, shown(scene, 2).health) == (damage, sheltered, 10 - damage)
    assert discards(scene) == [NUKE_2, *[SHELTER] * sheltered, DAMAGE_1, DAMAGE_2]


@pytest.mark.rule("M8")
def test_a_nuke_moves_at_the_start_of_its_senders_turn_by_the_distance_before():
    flying = [nuke(2, 1, 6, NUKE_1, SPEED_1), nuke(2, 1, 5, NUKE_1, SPEED_1), nuke(1, 2, 6)]
    scene = position(nukes=flying)
    end_turn(scene)
    assert distances(scene) == {1: 3, 2: 3, 3: 6}


@pytest.mark.rule("M9")
def test_a_power_up_goes_on_ones_own_nuke_at_5_or_more_that_has_room():
    flying = [
        nuke(1, 2, 4),
        nuke(2, 1, 9),
        nuke(1, 2, 9, NUKE_1, SPEED_1, SPEED_1),
        nuke(1, 2, 9, NUKE_1, SPEED_2),
        nuke(1, 2, 5, NUKE_1, DAMAGE_2),
    ]
    scene = position(hand=[SPEED_2, EMP], nukes=flying)
    refusals = [scene.refusal(1, pb.PowerUp(card=SPEED_2, nuke=n)) for n in (1, 2, 3, 4, 99)]
    assert refusals == ["TOO_CLOSE", "NOT_YOUR_NUKE", "POWER_UP_LIMIT", "POWER_UP_LIMIT", "NO_NUKE"]
    assert scene.refusal(1, pb.PowerUp(card=EMP, nuke=5)) == "WRONG_CARD"
    assert scene.legal(1, pb.PowerUp) == [pb.PowerUp(card=SPEED_2, nuke=5)]


@pytest.mark.rule("M9")
def test_a_nuke_takes_two_plus_1_cards_of_one_kind():
    scene = position(hand=[DAMAGE_1], nukes=[nuke(1, 2, 5, NUKE_1, DAMAGE_1)])
    scene.act(1, pb.PowerUp(card=DAMAGE_1, nuke=1))
    assert scene.view(0).nukes[0].damage == 3


@pytest.mark.rule("M10", "M11")
def test_nukes_hit_oldest_first_and_a_shelter_takes_only_the_first():
    flying = [nuke(2, 1, 1), nuke(2, 1, 1, NUKE_2, SPEED_2)]
    scene = position(hand=[SHELTER, SHELTER], nukes=flying)
    scene.act(1, pb.BuildShelter())
    assert scene.refusal(1, pb.BuildShelter()) == "HAS_SHELTER"
    hits = end_turn(scene).of(pb.CountryHit)
    assert [(hit.nuke, hit.damage, hit.health) for hit in hits] == [(1, 0, 10), (2, 2, 8)]
    assert not shown(scene, 1).has_shelter
