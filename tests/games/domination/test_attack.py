"""Seat 2 attacks seat 1."""

import pytest

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import SPECTATOR
from tests.games.domination.positions import (
    ADVANCED,
    BASIC,
    MUNITIONS,
    PLATOON,
    TOP,
    attacked,
    end_turn,
    from_hand,
    play,
    seen,
    unit,
)


def battle(attack, defence=None, one=None, two=None):
    """One unit on each side, or with no `defence`, none to defend."""
    mine = [] if defence is None else [unit(0, defence)]
    one = {"deployed": [card["name"] for card in mine]} | (one or {})
    two = {"deployed": [f"{attack}/0"]} | (two or {})
    return attacked(one, two, extra=[unit(attack, 0), *mine])


def scrapped(scene):
    return {each.card: each.count for each in scene.view(SPECTATOR).scrapheap}


@pytest.mark.rule("D8")
def test_the_attacker_then_the_defender_use_abilities_in_their_own_order_once_each():
    scene, _ = attacked(
        {"deployed": ["Weathercock", "Pathfinders"]},
        {"deployed": ["Pathfinders", "Pathfinders", "Supply Truck"]},
    )
    assert scene.asked == [(2, "USE_ABILITY")]
    assert scene.refusal(1, pb.UseAbility(card="Weathercock")) == "NOT_ASKED"
    scene.act(2, pb.UseAbility(card="Supply Truck"))
    assert scene.refusal(2, pb.UseAbility(card="Pathfinders")) == "NOT_ASKED"
    scene.act(2, pb.Choose(choice=1))
    assert scene.refusal(2, pb.UseAbility(card="Supply Truck")) == "WRONG_CARD"
    scene.act(2, pb.UseAbility(card="Pathfinders"))
    scene.act(2, pb.UseAbility(card="Pathfinders"))
    assert seen(scene, 2).hand_size == 7
    assert scene.legal(1) == [pb.UseAbility(card="Weathercock"), pb.Pass()]


@pytest.mark.rule("D8", "D9")
def test_plain_bonuses_apply_unasked():
    _, facts = attacked({"deployed": ["Tin Heron"]}, {"deployed": ["Rocket Squad"]})
    assert facts.one(pb.AttackResolved) == pb.AttackResolved(
        seat=2, defender=1, attack=3, defence=1, overrun=2, scraps=2
    )


@pytest.mark.rule("D8")
def test_a_unit_that_is_deployed_during_an_attack_counts_but_has_no_ability_in_it():
    scene, _ = attacked(two={"deployed": ["Troop Carrier"], "hand": ["Sapper Team"]})
    scene.act(2, pb.UseAbility(card="Troop Carrier"))
    assert scene.act(2, pb.Deploy(card="Sapper Team")).one(pb.AttackResolved).attack == 2


@pytest.mark.rule("D9", "D10", "D11")
def test_worked_example_2_attack_7_against_2_scraps_three_then_damages():
    scene, facts = battle(7, 2)
    assert (facts.one(pb.AttackResolved).overrun, facts.one(pb.AttackResolved).scraps) == (5, 3)
    for _ in range(3):
        assert seen(scene, 1).deployed == ["0/2"]
        scene.act(1, TOP)
    assert scrapped(scene) == {BASIC: 3}
    assert (seen(scene, 1).deployed, seen(scene, 1).discard) == ([], ["0/2"])
    assert scene.asked == [(2, "ACT")]


@pytest.mark.rule("D10", "D11")
def test_worked_example_2_with_no_unit_left_nothing_is_damaged():
    scene, _ = battle(7, 2)
    for scrap in (pb.Scrap(zone=pb.ZONE_DEPLOYED, card="0/2"), TOP, TOP):
        scene.act(1, scrap)
    assert (scrapped(scene), seen(scene, 1).discard) == ({"0/2": 1, BASIC: 2}, [])
    assert scene.asked == [(2, "ACT")]


@pytest.mark.rule("D9", "D11")
def test_worked_example_3_attack_2_against_5_only_damages():
    scene, facts = battle(2, 5)
    assert facts.one(pb.AttackResolved).overrun == 0
    assert (scrapped(scene), seen(scene, 1).discard) == ({}, ["0/5"])


@pytest.mark.rule("D10", "D11")
def test_worked_example_3_attack_1_against_0_only_scraps():
    scene, _ = battle(1, 0)
    scene.act(1, TOP)
    assert (scrapped(scene), seen(scene, 1).deployed) == ({BASIC: 1}, ["0/0"])
    assert scene.asked == [(2, "ACT")]


@pytest.mark.rule("D10")
def test_the_defender_scraps_from_hand_deck_or_zone_and_the_top_card_is_unseen():
    scene, _ = battle(3, 0, one={"hand": [MUNITIONS] * 5, "deck": [BASIC, ADVANCED]})
    assert scene.legal(1) == [
        TOP,
        from_hand(MUNITIONS),
        pb.Scrap(zone=pb.ZONE_DEPLOYED, card="0/0"),
    ]
    assert scene.refusal(1, pb.Scrap(zone=pb.ZONE_DECK, card=ADVANCED)) == "WRONG_CARD"
    assert scene.refusal(1, from_hand(BASIC)) == "NOT_IN_HAND"
    assert scene.refusal(1, pb.Pass()) == "MUST_CHOOSE"
    scene.act(1, TOP)
    assert scene.text(2) == "Seat 1 scraps Advanced Factory from the draw deck."
    scene.act(1, from_hand(MUNITIONS))
    assert scrapped(scene) == {ADVANCED: 1, MUNITIONS: 1}


@pytest.mark.rule("D10", "D17")
def test_an_empty_draw_deck_is_refilled_for_a_scrap():
    scene, _ = battle(1, one={"deck": [], "discard": [ADVANCED] * 2})
    assert scene.act(1, TOP).one(pb.DeckShuffled).count == 2
    assert (scrapped(scene), seen(scene, 1).deck_size) == ({ADVANCED: 1}, 1)


@pytest.mark.rule("D10")
def test_the_cap_covers_every_forced_scrap_in_the_turn_and_is_lifted_after_it():
    scene, _ = battle(2, two={"hand": ["Sabotage"] * 2})
    scene.act(1, TOP)
    scene.act(1, TOP)
    play(scene, "Sabotage", seat=2)
    scene.act(1, TOP)
    play(scene, "Sabotage", seat=2)
    assert (scene.asked, scrapped(scene)) == ([(2, "BUY")], {BASIC: 3})
    end_turn(scene)
    assert seen(scene, 1).scraps_left == 3


@pytest.mark.rule("D10")
def test_scrapping_stops_when_nothing_is_left():
    scene, _ = battle(3)
    with scene.given() as state:
        state.players[1].hand, state.players[1].deck = [BASIC], []
    scene.act(1, from_hand(BASIC))
    assert scene.asked == [(2, "ACT")]


@pytest.mark.rule("D10")
def test_an_overrun_is_lowered_after_the_cap():
    _, facts = attacked({"deployed": ["Screen Projector"]}, {"deployed": ["Old Belfry"] * 3})
    assert (facts.one(pb.AttackResolved).overrun, facts.one(pb.AttackResolved).scraps) == (12, 2)


@pytest.mark.rule("D12")
def test_the_owner_picks_the_damaged_unit_which_goes_to_the_discard_pile():
    scene, _ = battle(2, one={"deployed": [PLATOON, "Light Tank"]})
    assert scene.legal(1) == [pb.Damage(card=PLATOON), pb.Damage(card="Light Tank")]
    assert scene.refusal(2, pb.Damage(card="Light Tank")) == "NOT_ASKED"
    scene.act(1, pb.Damage(card=PLATOON))
    assert (seen(scene, 1).deployed, seen(scene, 1).discard) == (["Light Tank"], [PLATOON])
    assert scene.refusal(2, pb.Damage(card="2/0")) == "NOT_ASKED"


@pytest.mark.rule("D12")
def test_discarding_a_unit_is_not_damage():
    scene, _ = attacked({"hand": ["Reserves", *[PLATOON] * 4]}, {"hand": ["Blockade"]})
    play(scene, "Blockade", seat=2)
    scene.act(1, pb.Discard(card=PLATOON))
    scene.act(1, pb.Discard(card=PLATOON))
    assert scene.asked == [(2, "BUY")]
