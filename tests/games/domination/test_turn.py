import pytest

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import SPECTATOR
from tablefold.games.domination import Domination
from tablefold.testing import Scene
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
    position,
    seen,
)


@pytest.mark.rule("D1")
def test_units_and_supports_take_actions_and_resources_and_reactions_do_not():
    scene = position({"hand": [BASIC, "Tin Heron", "Requisition", "Feint", "Minefield"]})
    playable = [action.card for action in scene.legal(1, pb.PlayCard)]
    assert playable == ["Feint", "Requisition", "Tin Heron"]
    assert scene.refusal(1, pb.PlayCard(card="Minefield")) == "WRONG_CARD"
    assert scene.refusal(1, pb.PlayCard(card=PLATOON)) == "NOT_IN_HAND"
    assert scene.refusal(1, pb.Buy(card=BASIC)) == "NOT_ASKED"
    scene.act(1, pb.Pass())
    assert scene.legal(1, pb.PlayCard) == [pb.PlayCard(card=BASIC)]


@pytest.mark.rule("D13")
def test_a_turn_has_two_actions():
    scene = position({"hand": ["Requisition", PLATOON, PLATOON]})
    play(scene, "Requisition")
    play(scene, PLATOON)
    assert (seen(scene, 1).played, seen(scene, 1).deployed) == (["Requisition"], [PLATOON])
    assert scene.asked == [(1, "BUY")]
    assert scene.refusal(1, pb.PlayCard(card=PLATOON)) == "WRONG_CARD"


@pytest.mark.rule("D13", "D14")
def test_what_is_left_over_is_lost():
    scene = position({"hand": ["Forward Base", "Requisition", BASIC]})
    play(scene, "Forward Base")
    play(scene, "Requisition")
    scene.act(1, pb.PlayResources())
    mine = seen(scene, 1)
    assert (mine.actions, mine.buys, mine.resources) == (2, 2, 4)
    end_turn(scene)
    end_turn(scene)
    mine = seen(scene, 1)
    assert (mine.actions, mine.buys, mine.resources) == (2, 1, 0)


@pytest.mark.rule("D14", "D15")
def test_one_card_is_bought_with_the_resources_played_and_goes_to_the_discard_pile():
    scene = position({"hand": [BASIC, MUNITIONS, ADVANCED]})
    scene.act(1, pb.Pass())
    play(scene, MUNITIONS)
    assert scene.refusal(1, pb.Buy(card=MUNITIONS)) == "TOO_EXPENSIVE"
    assert scene.refusal(1, pb.Buy(card="Nothing")) == "NOT_IN_SUPPLY"
    scene.act(1, pb.Buy(card=PLATOON))
    assert seen(scene, 1).discard == [PLATOON, MUNITIONS, BASIC, ADVANCED]
    assert (scene.state.supply[PLATOON], scene.asked) == (12, [(2, "ACT")])


@pytest.mark.rule("D14")
def test_more_buys_are_paid_from_one_pool():
    scene = position({"hand": ["Requisition", ADVANCED]})
    play(scene, "Requisition")
    scene.act(1, pb.PlayResources())
    scene.act(1, pb.Buy(card=MUNITIONS))
    assert scene.refusal(1, pb.Buy(card=MUNITIONS)) == "TOO_EXPENSIVE"
    assert scene.act(1, pb.Buy(card=PLATOON)).one(pb.TurnEnded).seat == 1


@pytest.mark.rule("D16")
def test_clean_up_discards_all_but_deployed_units_and_draws_five():
    hand = ["Requisition", PLATOON, MUNITIONS, "Tin Heron"]
    scene = position({"hand": hand}, {"deployed": ["Home Guard"]})
    play(scene, "Requisition")
    play(scene, PLATOON)
    scene.act(1, pb.PlayResources())
    end_turn(scene)
    mine = seen(scene, 1)
    assert mine.discard == ["Requisition", MUNITIONS, "Tin Heron"]
    assert (mine.hand, mine.deployed, mine.played) == ([BASIC] * 5, [PLATOON], [])
    assert "Tin Heron" not in f"{scene.seen_by(2)}{scene.text(2)}"
    theirs = scene.view(2).seats[0]
    assert (theirs.hand, theirs.discard, theirs.discard_size) == ([], [], 3)


@pytest.mark.rule("D17")
def test_what_is_left_is_drawn_before_the_discard_pile_is_shuffled():
    scene = position({"deck": [ADVANCED, MUNITIONS]})
    assert end_turn(scene).one(pb.DeckShuffled).count == 5
    assert seen(scene, 1).hand == [MUNITIONS, ADVANCED, BASIC, BASIC, BASIC]
    assert scene.seen_by(1).one(pb.DeckShuffled).cards == []


@pytest.mark.rule("D17")
def test_a_deck_that_can_supply_the_cards_is_not_shuffled():
    assert end_turn(position({"deck": [BASIC] * 5})).of(pb.DeckShuffled) == []


@pytest.mark.rule("D19")
def test_an_empty_deck_ends_the_match_at_clean_up_and_not_before():
    scene, _ = attacked(two={"deployed": ["Dune Buggy"]})
    with scene.given() as state:
        state.players[1].hand, state.players[1].deck = [BASIC], [BASIC]
    scene.act(1, TOP)
    scene.act(1, from_hand(BASIC))
    assert scene.outcome is None
    end_turn(scene)
    assert (scene.outcome.reason, scene.scores) == ("DECK_EMPTY", {1: 0, 2: 15})


@pytest.mark.rule("D19")
@pytest.mark.parametrize(("left", "reason"), [(1, "PILES_EMPTY"), (2, None)])
def test_four_empty_piles_end_the_match(left, reason):
    scene = position()
    with scene.given() as state:
        state.supply |= {MUNITIONS: 0, ADVANCED: 0, PLATOON: 0, BASIC: left}
    scene.act(1, pb.Pass())
    scene.act(1, pb.Buy(card=BASIC))
    assert (scene.outcome and scene.outcome.reason) == reason


def played_out(one, two):
    scene = position(one, two, max_turns=10)
    with scene.given() as state:
        state.turn = 10
    end_turn(scene)
    return scene


@pytest.mark.rule("D19")
def test_the_turn_limit_ends_the_match():
    scene = position(max_turns=10)
    for _ in range(10):
        end_turn(scene)
    assert (scene.outcome.reason, scene.view(SPECTATOR).turn) == ("TURN_LIMIT", 10)


@pytest.mark.rule("D20")
def test_the_larger_deck_wins_and_deployed_units_do_not_count():
    scene = played_out({"deployed": [PLATOON] * 4}, {"discard": [BASIC]})
    assert (scene.scores, scene.ranks) == ({1: 15, 2: 16}, {1: 2, 2: 1})


@pytest.mark.rule("D20")
def test_worked_example_4_more_deployed_units_break_a_tie():
    scene = played_out(*({"deck": [BASIC] * 9, "deployed": [PLATOON] * n} for n in (3, 2)))
    assert (scene.scores, scene.ranks) == ({1: 14, 2: 14}, {1: 1, 2: 2})


@pytest.mark.rule("D20", "C7")
def test_equal_decks_and_armies_draw():
    assert played_out({}, {}).ranks == {1: 1, 2: 1}


@pytest.mark.rule("C4")
@pytest.mark.parametrize(("seat", "ranks"), [(1, {1: 2, 2: 1}), (2, {1: 1, 2: 2})])
def test_either_seat_may_resign_in_the_middle_of_an_attack(seat, ranks):
    scene, _ = attacked(two={"deployed": ["Dune Buggy"]})
    scene.resign(seat)
    assert (scene.outcome.reason, scene.ranks) == ("LAST_PLAYER", ranks)


@pytest.mark.rule("C3", "C6")
def test_defaults_alone_buy_nothing_and_end_the_match():
    scene = Scene(Domination(), turn_seconds=1)
    facts = scene.wait(1_000)
    assert scene.outcome is not None
    assert facts.of(pb.CardBought) == facts.of(pb.ActionSpent) == []


def test_an_answer_to_one_question_does_not_land_on_the_next():
    scene, _ = attacked(two={"deployed": ["Dune Buggy"]})
    before = scene.seq
    scene.act(1, TOP)
    assert scene.refusal(1, TOP, seen=before) == "NOT_SEEN"
