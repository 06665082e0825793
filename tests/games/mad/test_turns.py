import pytest

from tablefold.api.mad.v1 import mad_pb2 as pb
from tests.games.mad.positions import (
    ANTI_AIR,
    DAMAGE_1,
    EMP,
    NUKE_1,
    NUKE_2,
    SHELTER,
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


def counts(scene, seat):
    own = shown(scene, seat)
    return own.attack_cards, own.defence_cards, own.power_up_cards


def emp(scene, target):
    seat = scene.state.turn.seat
    give(scene, seat, EMP)
    return scene.act(seat, pb.PlayEmp(target=target))


@pytest.mark.rule("M5")
def test_a_turn_ends_by_filling_the_empty_places_in_the_mix_chosen():
    scene = position(hand=[NUKE_1, SHELTER, DAMAGE_1])
    assert [ending.attack_cards for ending in scene.legal(1, pb.EndTurn)] == [0, 1, 2, 3]
    assert scene.refusal(1, pb.EndTurn(attack_cards=4)) == "BAD_DRAW"
    scene.act(1, pb.EndTurn(attack_cards=2))
    assert counts(scene, 1) == (3, 2, 2)


@pytest.mark.rule("M1")
def test_a_deck_that_runs_out_is_replaced_by_its_own_discards():
    scene = position()
    with scene.given() as state:
        state.decks[pb.DECK_ATTACK], state.discards[pb.DECK_ATTACK] = [NUKE_2], [NUKE_1] * 4
        state.discards[pb.DECK_DEFENCE] = [SHELTER]
    facts = scene.act(1, pb.EndTurn(attack_cards=3))
    assert facts.one(pb.DeckShuffled).deck == pb.DECK_ATTACK
    assert shown(scene, 1).hand[:3] == [NUKE_1, NUKE_1, NUKE_2]
    assert (scene.view(0).decks[0].size, discards(scene)) == (2, [SHELTER])


@pytest.mark.rule("M5")
def test_defence_cards_stand_in_for_missing_nukes_and_other_places_stay_empty():
    scene = position()
    with scene.given() as state:
        state.decks = {
            pb.DECK_ATTACK: [NUKE_1],
            pb.DECK_DEFENCE: [SHELTER] * 3,
            pb.DECK_POWER_UP: [EMP],
        }
    scene.act(1, pb.EndTurn(attack_cards=5))
    assert counts(scene, 1) == (1, 3, 1)


@pytest.mark.rule("M6")
def test_three_cards_are_used_in_a_turn_and_a_discard_is_one():
    scene = position(hand=[NUKE_1, SHELTER, ANTI_AIR, DAMAGE_1])
    fired = launch(scene, 2)
    scene.act(1, pb.BuildShelter())
    scene.act(1, pb.Discard(card=ANTI_AIR))
    assert (scene.view(0).cards_left, discards(scene)) == (0, [ANTI_AIR])
    assert scene.refusal(1, pb.PowerUp(card=DAMAGE_1, nuke=fired)) == "NO_CARDS_LEFT"
    assert not scene.legal(1, pb.PowerUp, pb.Discard)
    go_round(scene)
    scene.act(1, pb.PowerUp(card=DAMAGE_1, nuke=fired))


@pytest.mark.rule("M6")
def test_cards_are_used_only_from_the_hand_and_on_ones_own_turn():
    scene = position(hand=[NUKE_1])
    give(scene, 2, NUKE_1)
    assert scene.refusal(2, pb.Launch(card=NUKE_1, target=1)) == "NOT_ASKED"
    for card in (NUKE_2, pb.CARD_UNSPECIFIED, 99):
        assert scene.refusal(1, pb.Discard(card=card)) == "NOT_IN_HAND"


def test_a_late_end_of_turn_does_not_end_the_next():
    scene = position()
    seen = scene.seq
    go_round(scene)
    assert scene.refusal(1, pb.EndTurn(), seen=seen) == "NOT_SEEN"


def test_one_clock_runs_for_the_whole_turn():
    scene = position(hand=[NUKE_1], turn_seconds=10)
    scene.wait(9)
    launch(scene, 2)
    assert scene.wait(1).one(pb.TurnStarted).seat == 2
    assert counts(scene, 1) == (0, 5, 2)


@pytest.mark.rule("M17")
def test_under_an_emp_a_player_may_only_put_up_a_shelter_and_fill_the_hand():
    scene = position()
    give(scene, 2, NUKE_1, SHELTER, SHELTER)
    emp(scene, 2)
    assert end_turn(scene).one(pb.TurnStarted).under_emp
    assert scene.refusal(2, pb.Launch(card=NUKE_1, target=1)) == "UNDER_EMP"
    assert scene.refusal(2, pb.Discard(card=SHELTER)) == "UNDER_EMP"
    scene.act(2, pb.BuildShelter())
    go_round(scene)
    assert counts(scene, 2) == (1, 4, 2)
    launch(scene, 1)


@pytest.mark.rule("M17")
def test_an_emp_goes_on_another_player_who_has_none():
    scene = position(3, hand=[EMP, EMP])
    scene.act(1, pb.PlayEmp(target=3))
    assert scene.refusal(1, pb.PlayEmp(target=3)) == "HAS_EMP"
    assert scene.refusal(1, pb.PlayEmp(target=1)) == "BAD_TARGET"
    assert scene.legal(1, pb.PlayEmp) == [pb.PlayEmp(target=2)]


@pytest.mark.rule("M18")
def test_worked_example_4_an_emp_stops_near_nukes_and_slows_far_ones_for_one_move():
    scene = position(nukes=[nuke(1, 2, 4), nuke(1, 2, 8)])
    emp(scene, 2)
    go_round(scene)
    assert distances(scene) == {1: 4, 2: 7}
    go_round(scene)
    assert distances(scene) == {1: 3, 2: 5}


@pytest.mark.rule("M17", "M18")
def test_a_nuke_from_that_country_is_the_route_less_its_distance_away():
    flying = [nuke(2, 1, 9), nuke(2, 1, 5), nuke(2, 1, 4), nuke(1, 2, 5), nuke(1, 2, 6)]
    scene = position(nukes=flying)
    emp(scene, 2)
    go_round(scene)
    assert distances(scene) == {1: 9, 2: 5, 3: 3, 4: 5, 5: 5}


@pytest.mark.rule("M18")
@pytest.mark.parametrize(("options", "distance"), [({}, 8), ({"emp_slows_all": False}, 7)])
def test_an_emp_slows_other_routes_too_but_no_later_nuke(options, distance):
    scene = position(3, hand=[EMP, NUKE_1], nukes=[nuke(1, 3, 4), nuke(3, 1, 9)], **options)
    scene.act(1, pb.PlayEmp(target=2))
    later = launch(scene, 2)
    go_round(scene)
    assert distances(scene) == {1: 3, 2: distance, later: 7}


@pytest.mark.rule("M18")
@pytest.mark.parametrize("targets", [(2, 3), (3, 2)])
def test_of_two_emps_the_slower_result_holds(targets):
    scene = position(3, nukes=[nuke(2, 3, 7)])
    for target in targets:
        emp(scene, target)
    assert end_turn(scene).one(pb.NukeMoved).steps == 0
