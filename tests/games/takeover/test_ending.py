"""How a match ends, and resigning."""

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.engine import ALL
from tablefold.games.takeover import Takeover
from tablefold.testing import Scene
from tests.games.takeover.positions import assassinate, deploy, hand, named, war


@pytest.mark.rule("T16", "C7")
def test_the_action_that_draws_the_last_card_is_resolved_and_the_most_spoils_wins():
    scene = war("4♠", "6♠", "K♦", "", deck_size=2)
    scene.act(1, deploy("6♠"))
    assert scene.outcome is None
    scene.act(2, assassinate("K♦"))
    assert (scene.outcome.reason, scene.scores) == ("DECK_EMPTY", {1: 0, 2: 3, 3: 0})
    assert scene.ranks == {1: 2, 2: 1, 3: 2}


@pytest.mark.rule("T16", "C7")
def test_cards_in_hands_and_on_the_battlefield_score_for_nobody():
    scene = war("4♠", "6♠ 7♠", "K♦", deck_size=1)
    scene.act(1, deploy("6♠ 7♠"))
    assert (scene.scores, scene.ranks) == ({1: 0, 2: 0}, {1: 1, 2: 1})


@pytest.mark.rule("T16")
def test_a_joker_that_is_the_last_card_cannot_be_slapped():
    scene = war("Joker", "", "", deck_size=0)
    assert (scene.outcome.reason, scene.legal(1)) == ("DECK_EMPTY", [])


@pytest.mark.rule("T15", "T16")
def test_a_slap_that_ends_the_match_still_has_its_losers_told():
    scene = war("Joker", "", "", deck_size=3)
    shown = scene.seq
    scene.act(1, pb.Slap())
    assert scene.scores == {1: 11, 2: 0}
    assert scene.lose_race(2, pb.Slap(), seen=shown).winning_seat == 1


def make_peace(scene, times):
    for _ in range(times):
        assert scene.outcome is None
        scene.act(1, pb.OfferTreaty())
        scene.act(2, pb.AnswerTreaty(accept=False))


@pytest.mark.rule("T17")
def test_twelve_treaties_with_no_card_between_end_the_match():
    scene = war("4♠", "", "6♠")
    make_peace(scene, 11)
    scene.act(2, deploy("6♠"))
    make_peace(scene, 12)
    assert scene.outcome.reason == "STALEMATE"


def after_the_last_spade(next_card, **options):
    """Only clubs are left in the hands and the deck, but for the card under the next draw."""
    scene = war("4♠", "6♠", "", then=f"10♣ {next_card}", deck_size=2, **options)
    scene.act(1, deploy("6♠"))
    return scene


@pytest.mark.rule("T17")
def test_the_match_ends_once_no_card_is_left_to_play():
    assert after_the_last_spade("2♥").outcome.reason == "NO_PLAY_LEFT"
    assert after_the_last_spade("2♠").outcome is None
    assert after_the_last_spade("K♥").outcome is None
    assert war("4♠", "", "", then="2♥", deck_size=1).outcome.reason == "NO_PLAY_LEFT"


@pytest.mark.rule("T17")
def test_without_that_option_only_treaties_end_it():
    scene = after_the_last_spade("2♥", end_when_spent=False)
    make_peace(scene, 12)
    assert scene.outcome.reason == "STALEMATE"


@pytest.mark.rule("T17")
def test_an_idle_table_is_scored_as_it_stands():
    scene = war("4♠", "", "K♦", idle_seconds=60)
    scene.wait(59)
    scene.act(2, assassinate("K♦"))
    scene.wait(59.999)
    assert scene.outcome is None
    scene.wait(0.001)
    assert (scene.outcome.reason, scene.ranks) == ("IDLE", {1: 2, 2: 1})


@pytest.mark.rule("C6")
@pytest.mark.parametrize("turn_seconds", [0, 1])
def test_a_match_of_defaults_alone_ends(turn_seconds):
    scene = Scene(Takeover(), 4, turn_seconds=turn_seconds)
    scene.wait(300)
    assert scene.outcome.reason == "IDLE"


@pytest.mark.rule("T18", "C4")
def test_a_resigned_hand_leaves_the_game_and_its_seat_ranks_last():
    scene = war("4♠", "Q♥", "", "", then="2♥ Joker")
    scene.act(1, assassinate("Q♥"))
    held = hand(scene, 1)
    assert scene.resign(1).one(pb.BattleOpened).seat == 1
    assert (named(scene.state.out), hand(scene, 1), scene.legal(1)) == (held, "", [])
    scene.act(2, pb.Slap())
    assert hand(scene, 1) == ""
    scene.resign(2)
    assert (scene.outcome.reason, scene.scores) == ("LAST_PLAYER", {1: 2, 2: 11, 3: 0})
    assert scene.ranks == {1: 2, 2: 2, 3: 1}


@pytest.mark.rule("T18")
def test_a_proposer_who_resigns_takes_the_offer_away():
    scene = war("4♠", "", "", "")
    scene.act(1, pb.OfferTreaty())
    assert scene.resign(1).of(pb.TreatyCancelled)
    assert scene.asked == []


@pytest.mark.rule("T18")
def test_whoever_resigns_has_declined_even_after_accepting():
    scene = war("4♠", "", "", "", "")
    scene.act(1, pb.OfferTreaty())
    for seat in (2, 3):
        scene.act(seat, pb.AnswerTreaty(accept=True))
    scene.resign(2)
    assert list(scene.resign(4).one(pb.TreatySigned).seats) == [1, 3]


@pytest.mark.rule("C8")
def test_a_finished_match_can_be_seen_whole():
    scene = war("4♠", "", "K♦", then="9♥")
    scene.resign(1)
    whole = scene.view(ALL)
    assert (named(whole.seats[1].hand)[:2], named(whole.deck)[-2:]) == ("K♦", "9♥")
