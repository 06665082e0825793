from itertools import product

import pytest

from tablefold.api.mad.v1 import mad_pb2 as pb
from tests.games.mad.positions import (
    ANTI_AIR,
    DAMAGE_2,
    HIT,
    INTERCEPTOR,
    MISS,
    MULTI_AIR,
    NUKE_1,
    NUKE_2,
    SHELTER,
    ally,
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


@pytest.mark.rule("M12")
@pytest.mark.parametrize(("dice", "left"), [(HIT, {}), (MISS, {1: 2})])
def test_anti_air_is_spent_whether_or_not_it_destroys_the_nuke(dice, left):
    scene = position(hand=[ANTI_AIR], nukes=[nuke(2, 1, 2)])
    scene.load_dice(*dice)
    rolled = scene.act(1, pb.FireAntiAir(nuke=1)).one(pb.DefenceRolled)
    assert (rolled.faces, tuple(rolled.rolls), distances(scene)) == ([1, 2], dice, left)
    assert ANTI_AIR in discards(scene) and not shown(scene, 1).hand


@pytest.mark.rule("M12")
@pytest.mark.parametrize(("options", "successes"), [({}, 7), ({"defence_hits": 1}, 19)])
def test_the_odds_in_27(options, successes):
    found = 0
    for dice in product((2, 4, 6), repeat=3):
        scene = position(hand=[ANTI_AIR], nukes=[nuke(2, 1, 2)], **options)
        scene.load_dice(*dice)
        found += scene.act(1, pb.FireAntiAir(nuke=1)).one(pb.DefenceRolled).success
    assert found == successes


@pytest.mark.rule("M12")
def test_the_number_of_dice_is_an_option():
    scene = position(hand=[ANTI_AIR], nukes=[nuke(2, 1, 2)], defence_rolls=5)
    scene.load_dice(6, 6, 6, 1, 1)
    assert scene.act(1, pb.FireAntiAir(nuke=1)).one(pb.DefenceRolled).success


@pytest.mark.rule("M12", "M13", "M14")
@pytest.mark.parametrize(
    ("card", "action"),
    [(ANTI_AIR, pb.FireAntiAir), (MULTI_AIR, pb.AimMultiAir), (INTERCEPTOR, pb.Intercept)],
)
def test_a_defence_is_for_anyone_elses_nuke_within_2_on_ones_own_turn(card, action):
    flying = [nuke(2, 1, 3), nuke(1, 2, 2), nuke(2, 3, 2), nuke(3, 1, 1)]
    scene = position(3, hand=[card], nukes=flying)
    give(scene, 3, card)
    assert scene.legal(1, action) == [action(nuke=4), action(nuke=3)]
    assert scene.refusal(1, action(nuke=1)) == "OUT_OF_RANGE"
    assert scene.refusal(1, action(nuke=2)) == "OWN_NUKE"
    assert scene.refusal(3, action(nuke=3)) == "NOT_ASKED"


@pytest.mark.rule("M12")
def test_the_sender_may_name_the_faces_once_at_launch():
    scene = position(hand=[NUKE_1])
    fired = launch(scene, 2)
    assert len(scene.legal(1, pb.NameFaces)) == 15
    for faces in ([], [3], [3, 3], [0, 1], [6, 7], [1, 2, 3]):
        assert scene.refusal(1, pb.NameFaces(nuke=fired, faces=faces)) == "BAD_FACES"
    scene.act(1, pb.NameFaces(nuke=fired, faces=[6, 4]))
    assert (scene.view(2).nukes[0].faces, scene.view(2).cards_left) == ([4, 6], 2)
    assert scene.refusal(1, pb.NameFaces(nuke=fired, faces=[1, 2])) == "NOT_AT_LAUNCH"


@pytest.mark.rule("M12")
def test_after_another_card_it_is_left_to_chance_to_name_them():
    scene = position(hand=[NUKE_1, SHELTER])
    fired = launch(scene, 2)
    scene.act(1, pb.BuildShelter())
    assert scene.refusal(1, pb.NameFaces(nuke=fired, faces=[1, 2])) == "NOT_AT_LAUNCH"
    for _ in range(5):
        go_round(scene)
    end_turn(scene)
    give(scene, 2, ANTI_AIR)
    low, high = scene.act(2, pb.FireAntiAir(nuke=fired)).one(pb.DefenceRolled).faces
    assert 1 <= low < high <= 6


def three_in_range(**options):
    flying = [nuke(2, 1, 2), nuke(2, 3, 1), nuke(3, 1, 2)]
    scene = position(3, hand=[MULTI_AIR, SHELTER], nukes=flying, **options)
    scene.act(1, pb.AimMultiAir(nuke=3))
    return scene


@pytest.mark.rule("M13")
def test_multi_air_rolls_apart_for_each_nuke_that_its_player_picks():
    scene = three_in_range()
    assert scene.refusal(1, pb.AimMultiAir(nuke=3)) == "ALREADY_AIMED"
    assert scene.refusal(1, pb.BuildShelter()) == "NOT_ASKED"
    assert not scene.act(1, pb.AimMultiAir(nuke=1)).of(pb.DefenceRolled)
    scene.load_dice(*MISS, *HIT)
    rolls = scene.act(1, pb.FireMultiAir()).of(pb.DefenceRolled)
    assert [(rolled.nuke, rolled.success) for rolled in rolls] == [(1, False), (3, True)]
    view = scene.view(0)
    assert [(each.nuke, each.aimed_at) for each in view.nukes] == [(1, False), (2, False)]
    assert (scene.asked, view.cards_left) == ([(1, "TAKE_TURN")], 2)


@pytest.mark.rule("M13")
def test_multi_air_fires_by_itself_when_aimed_at_all_or_when_time_runs_out():
    scene = three_in_range()
    scene.act(1, pb.AimMultiAir(nuke=1))
    assert len(scene.act(1, pb.AimMultiAir(nuke=2)).of(pb.DefenceRolled)) == 3
    assert three_in_range(turn_seconds=5).wait(5).one(pb.DefenceRolled).nuke == 3


@pytest.mark.rule("M13", "M19")
def test_aiming_survives_a_reagan_card_and_ends_with_a_resignation():
    scene = three_in_range()
    scene.act(2, pb.PlayReagan(nuke=3))
    assert not scene.act(1, pb.FireMultiAir()).of(pb.DefenceRolled)
    scene = position(3, hand=[MULTI_AIR], nukes=[nuke(3, 2, 2), nuke(3, 2, 2)])
    scene.act(1, pb.AimMultiAir(nuke=1))
    scene.resign(1)
    assert scene.asked == [(2, "TAKE_TURN")]
    assert [each.aimed_at for each in scene.view(0).nukes] == [False, False]


@pytest.mark.rule("M14", "M20")
def test_an_interceptor_turns_a_nuke_on_its_sender_without_its_power_ups():
    scene = position(3, hand=[INTERCEPTOR], nukes=[nuke(3, 2, 2, NUKE_2, DAMAGE_2)])
    ally(scene, 1, 3)
    scene.load_dice(*HIT)
    scene.act(1, pb.Intercept(nuke=1))
    [turned] = scene.view(0).nukes
    assert (turned.sender, turned.target, turned.distance, turned.route) == (1, 3, 2, 11)
    assert (discards(scene), shown(scene, 1).allies) == ([INTERCEPTOR, DAMAGE_2], [3])
    go_round(scene)
    hit = go_round(scene).one(pb.CountryHit)
    assert (hit.seat, hit.damage) == (3, 2)


@pytest.mark.rule("M14")
def test_an_interceptor_that_misses_changes_nothing_but_the_hand():
    scene = position(hand=[INTERCEPTOR], nukes=[nuke(2, 1, 2, NUKE_2, DAMAGE_2)])
    before = scene.view(0).nukes
    scene.load_dice(*MISS)
    scene.act(1, pb.Intercept(nuke=1))
    assert (scene.view(0).nukes, discards(scene)) == (before, [INTERCEPTOR])


@pytest.mark.rule("M14")
def test_an_intercepted_nuke_whose_sender_is_out_is_discarded():
    scene = position(3, hand=[INTERCEPTOR], nukes=[nuke(3, 1, 2)])
    scene.resign(3)
    scene.load_dice(*HIT)
    assert scene.act(1, pb.Intercept(nuke=1)).one(pb.NukeRemoved).fate == pb.FATE_NO_TARGET
    assert discards(scene) == [NUKE_1, INTERCEPTOR]
