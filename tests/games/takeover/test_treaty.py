"""The Peace Treaty."""

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.engine import ALL
from tests.games.takeover.positions import assassinate, deploy, hand, named, war

ACCEPT, DECLINE = pb.AnswerTreaty(accept=True), pb.AnswerTreaty(accept=False)


@pytest.mark.rule("T10", "T11")
def test_worked_example_3_a_declined_treaty_changes_only_the_proposers_hand():
    scene = war("A♣", "", "")
    kept, given_up, deck_size = hand(scene, 1), hand(scene, 2), len(scene.state.deck)
    scene.act(2, pb.OfferTreaty(cut=20))
    assert list(scene.act(1, DECLINE).one(pb.TreatySigned).seats) == [2]
    assert (hand(scene, 1), len(scene.state.deck)) == (kept, deck_size)
    assert len(scene.state.hands[2]) == 5
    assert not set(hand(scene, 2).split()) & set(given_up.split())


@pytest.mark.rule("T10", "C5")
def test_everyone_else_is_asked_once_whatever_any_hand_holds():
    scene = war("4♠", "Q♥ 6♠", "K♦ 2♠", "")
    scene.act(2, pb.OfferTreaty())
    assert scene.asked == [(1, "ANSWER_TREATY"), (3, "ANSWER_TREATY")]
    assert scene.refusal(1, pb.OfferTreaty()) == "TREATY_OPEN"
    scene.act(1, ACCEPT)
    assert [scene.refusal(seat, ACCEPT) for seat in (1, 2)] == ["NOT_ASKED"] * 2


@pytest.mark.rule("T10", "C3")
def test_silence_declines():
    scene = war("4♠", "", "", "", treaty_seconds=4)
    scene.act(1, pb.OfferTreaty())
    scene.wait(3)
    scene.act(3, ACCEPT)
    facts = scene.wait(1)
    assert facts.one(pb.TreatyAnswered) == pb.TreatyAnswered(seat=2, accepted=False)
    assert list(facts.one(pb.TreatySigned).seats) == [1, 3]


@pytest.mark.rule("T11", "T12", "C1")
def test_the_hands_are_stacked_cut_and_dealt_in_order():
    scene = war("4♠", "A♥ 2♥ 3♥ 4♥ 5♥", "", "A♦ 2♦ 3♦ 4♦ 5♦", then="8♠ 9♠ 10♠")
    beneath = scene.state.deck[:-3]
    scene.act(3, pb.OfferTreaty(cut=3))
    scene.act(2, DECLINE)
    scene.act(1, ACCEPT)
    # From the top: 5♥ 4♥ 3♥, which are cut to the bottom, then 2♥ A♥ 5♦ 4♦ 3♦ 2♦ A♦ 8♠ 9♠ 10♠.
    assert (hand(scene, 1), hand(scene, 3)) == ("2♥ 5♦ 3♦ A♦ 9♠", "A♥ 4♦ 2♦ 8♠ 10♠")
    assert (named(scene.state.deck[:3]), scene.state.deck[3:]) == ("3♥ 4♥ 5♥", beneath)


@pytest.mark.rule("T12")
def test_the_cut_is_within_the_deck_and_secret():
    scene = war("4♠", "", "", deck_size=7)
    assert scene.refusal(1, pb.OfferTreaty(cut=8)) == "BAD_CUT"
    scene.act(1, pb.OfferTreaty(cut=7))
    assert [scene.view(viewer).treaty.cut for viewer in (1, ALL, 2, 0)] == [7, 7, 0, 0]
    assert scene.seen_by(2) == [pb.TreatyOffered(seat=1)]
    assert scene.act(2, ACCEPT).one(pb.DeckCut).count == 7
    assert scene.seen_by(2).one(pb.DeckCut).count == 0


@pytest.mark.rule("T12")
def test_a_cut_left_to_chance_can_fall_anywhere_in_the_deck():
    def cut(seed):
        scene = war("4♠", "", "", deck_size=3, seed=seed)
        scene.act(1, pb.OfferTreaty())
        return scene.act(2, ACCEPT).one(pb.DeckCut).count

    assert {cut(seed) for seed in range(20)} == {1, 2, 3}


@pytest.mark.rule("T13")
@pytest.mark.parametrize(("seat", "play"), [(1, deploy("6♠")), (2, assassinate("K♦"))])
def test_any_card_played_cancels_the_offer(seat, play):
    scene = war("4♠", "6♠", "K♦", "")
    scene.act(1, pb.OfferTreaty())
    assert scene.act(seat, play)[0] == pb.TreatyCancelled()
    assert scene.refusal(3, ACCEPT) == "NOT_ASKED"


@pytest.mark.rule("T13")
def test_an_answer_to_a_cancelled_offer_does_not_land_on_the_next():
    scene = war("4♠", "6♠", "")
    scene.act(1, pb.OfferTreaty())
    first = scene.seq
    scene.act(1, deploy("6♠"))
    scene.act(1, pb.OfferTreaty())
    assert scene.refusal(2, ACCEPT, seen=first) == "NOT_SEEN"
