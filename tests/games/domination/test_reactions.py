"""Seat 1 reacts in seat 2's turn."""

import pytest

from tablefold.api.domination.v1 import domination_pb2 as pb
from tests.games.domination.positions import BASIC, PLATOON, TOP, attacked, play, seen

pytestmark = pytest.mark.rule("D18")

BUGGY = {"deployed": ["Dune Buggy"]}


def holding(*names):
    return {"hand": [*names, *[BASIC] * (5 - len(names))]}


def test_an_owner_is_asked_whether_or_not_the_reaction_is_held():
    scene, _ = attacked({"discard": ["Smoke Screen"]}, BUGGY)
    assert (scene.asked, scene.legal(1)) == ([(1, "REACT")], [pb.Pass()])
    assert scene.refusal(1, pb.React(card="Smoke Screen")) == "NOT_IN_HAND"


def test_a_seat_that_owns_none_for_this_trigger_is_not_asked():
    scene, _ = attacked(holding("Counter-Intel"), BUGGY, piles=["Smoke Screen"])
    assert scene.asked == [(1, "SCRAP")]


def test_a_seat_with_no_hand_is_not_asked():
    scene, _ = attacked({"discard": ["Counter-Intel"]}, {"hand": ["Sabotage"]})
    with scene.given() as state:
        state.players[1].hand = []
    play(scene, "Sabotage", seat=2)
    assert scene.asked == [(1, "SCRAP")]


def test_an_attack_of_nothing_triggers_nothing():
    scene, _ = attacked(holding("Smoke Screen"))
    assert scene.asked == [(2, "ACT")]


def test_it_is_asked_again_until_it_passes_and_the_card_waits_for_the_end_of_the_attack():
    scene, _ = attacked(holding("Smoke Screen"), {"deployed": ["Old Belfry"]})
    scene.act(1, pb.React(card="Smoke Screen"))
    assert scene.view(2).seats[0].set_aside == ["Smoke Screen"]
    assert scene.legal(1) == [pb.Pass()]
    scene.act(1, pb.Pass())
    assert seen(scene, 1).set_aside == ["Smoke Screen"]
    scene.act(1, TOP)
    assert (seen(scene, 1).set_aside, seen(scene, 1).discard) == ([], ["Smoke Screen"])


def test_a_reaction_never_triggers_another():
    scene, _ = attacked(holding("Minefield"), BUGGY | holding("Reserves"))
    scene.act(1, pb.React(card="Minefield"))
    assert seen(scene, 2).discard == ["Dune Buggy"]
    assert scene.asked == [(2, "ACT")]


def test_an_ability_triggers_a_reaction_while_another_trigger_is_still_to_come():
    one = holding("Reserves", "Minefield") | {"deployed": [PLATOON]}
    scene, _ = attacked(one, {"deployed": ["Sapper Team", PLATOON]})
    scene.act(2, pb.UseAbility(card="Sapper Team"))
    scene.act(2, pb.Damage(card=PLATOON))
    assert scene.legal(1) == [pb.React(card="Reserves"), pb.Pass()]
    scene.act(1, pb.React(card="Reserves"))
    scene.act(1, pb.Pass())
    scene.act(1, pb.Pass())
    assert seen(scene, 1).discard == [PLATOON, "Reserves"]
    assert scene.legal(1) == [pb.React(card="Minefield"), pb.Pass()]


def test_a_block_stops_one_support_attack_and_leaves_its_player_the_rest():
    scene, _ = attacked(holding("Counter-Intel"), {"hand": ["Sabotage"] * 2})
    play(scene, "Sabotage", seat=2)
    scene.act(1, pb.React(card="Counter-Intel"))
    scene.act(1, pb.Pass())
    assert (scene.asked, seen(scene, 2).resources) == ([(2, "ACT")], 2)
    play(scene, "Sabotage", seat=2)
    scene.act(1, pb.Pass())
    assert scene.asked == [(1, "SCRAP")]


def test_a_block_does_not_stop_the_opponents_reaction():
    theirs = {"kind": "discard", "amount": 1, "opponent": True}
    charge = {"name": "Charge", "kind": "support_attack"}
    charge["effects"] = [theirs, {"kind": "damage", "amount": 1}]
    spite = {"name": "Spite", "kind": "reaction", "trigger": "unit_damaged", "effects": [theirs]}
    two = holding("Charge", "Spite") | {"deployed": [PLATOON]}
    scene, _ = attacked(holding("Counter-Intel"), two, extra=[charge, spite])
    play(scene, "Charge", seat=2)
    scene.act(1, pb.React(card="Counter-Intel"))
    scene.act(1, pb.Pass())
    scene.act(2, pb.React(card="Spite"))
    assert scene.asked == [(1, "DISCARD")]
