from collections import Counter

import pytest

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import SPECTATOR
from tablefold.engine.kit import JOKER, card_name, parse_cards, standard_deck
from tablefold.games.soldier_spy import SoldierSpy
from tablefold.games.soldier_spy.cards import FACES
from tablefold.games.soldier_spy.state import MAX_SECRET_STEPS
from tablefold.testing import Scene
from tests.games.soldier_spy.positions import FRONT, LEFT, REAR


def dealt(*armies, deck="", seed=1):
    """Each army starts with these cards, and has no other Club or Ace."""
    scene = Scene(SoldierSpy(), len(armies), seed=seed)
    with scene.given() as state:
        for seat, army in enumerate(armies, start=1):
            cards = parse_cards(army) + parse_cards("2♦") * 16
            for piece, card in zip(state.army(seat), cards, strict=False):
                piece.card = card
        state.deck += reversed(parse_cards(deck))
    return scene


def finish(scene):
    return [scene.act(seat, pb.FinishSetup()) for seat, _ in scene.asked][-1]


def unit(scene, position):
    return [card_name(piece.card) for piece in scene.state.members((1, position))]


@pytest.mark.rule("S1", "S2")
@pytest.mark.parametrize(("players", "decks"), [(2, 1), (3, 1), (4, 2), (6, 2)])
@pytest.mark.parametrize("jokers", [True, False])
def test_each_unit_has_a_face_card_and_the_rest_is_the_environment(players, decks, jokers):
    state = Scene(SoldierSpy(), players, jokers=jokers).state
    units = state.units().values()
    assert [(len(u), sum(p.card in FACES for p in u)) for u in units] == [(4, 1)] * 4 * players
    cards = Counter([*state.deck, *(piece.card for piece in state.pieces.values())])
    assert cards == Counter(standard_deck(2 * jokers) * decks)
    assert state.deck.count(JOKER) == 2 * jokers * decks


@pytest.mark.rule("S3")
def test_units_change_places_and_aces_change_units():
    scene = dealt("J♥ A♠ 3♥ 4♥ Q♥ 5♥ 6♥ 7♥", "")
    scene.act(1, pb.MoveAce(ace=2, number_card=6))
    scene.act(1, pb.SwapUnits(positions=[REAR, FRONT]))
    assert unit(scene, REAR) == ["J♥", "5♥", "3♥", "4♥"]
    assert unit(scene, LEFT) == ["Q♥", "A♠", "6♥", "7♥"]
    assert scene.asked == [(1, "SET_UP"), (2, "SET_UP")]


@pytest.mark.rule("S3")
def test_an_ace_moves_only_for_a_number_card_of_another_unit():
    scene = dealt("J♥ A♠ 3♥ 4♥ Q♥ A♥ 6♥ 7♥", "")
    for ace, number in [(2, 3), (2, 5), (2, 6), (3, 7)]:
        assert scene.refusal(1, pb.MoveAce(ace=ace, number_card=number)) == "WRONG_CARD"
    assert scene.refusal(1, pb.MoveAce(ace=2, number_card=20)) == "NOT_YOUR_CARD"
    for positions in ([], [FRONT], [FRONT, FRONT], [FRONT, 9]):
        assert scene.refusal(1, pb.SwapUnits(positions=positions)) == "BAD_VALUE"


@pytest.mark.rule("S3")
def test_moving_an_ace_looks_like_swapping_units():
    scene = dealt("J♥ A♠ 3♥ 4♥ Q♥", "")
    before = scene.view(2)
    for action in (pb.MoveAce(ace=2, number_card=6), pb.SwapUnits(positions=[FRONT, LEFT])):
        scene.act(1, action)
        assert scene.seen_by(2) == [pb.ArmyArranged(seat=1, chosen=True)]
        assert scene.view(2) == before


def test_everyone_can_finish_from_the_same_event_whatever_the_others_do():
    scene = dealt("", "", "")
    seen = scene.seq
    scene.act(1, pb.SwapUnits(positions=[FRONT, LEFT]))
    for seat in (1, 2, 3):
        scene.act(seat, pb.FinishSetup(), seen=seen)
    assert scene.state.phase == pb.PHASE_DIRECTION


def test_arranging_cannot_go_on_for_ever():
    scene, swap = dealt("", ""), pb.SwapUnits(positions=[FRONT, LEFT])
    for _ in range(MAX_SECRET_STEPS):
        scene.act(1, swap)
    assert scene.refusal(1, swap) == "STEP_LIMIT"
    assert scene.legal(1) == [pb.FinishSetup()]


@pytest.mark.rule("S4")
def test_clubs_but_the_ace_are_turned_up_when_everyone_is_ready():
    def face_up():
        cards = (c for s in scene.view(SPECTATOR).seats for u in s.units for c in u.cards)
        return {card_name(card.card) for card in cards if card.face_up or card.HasField("card")}

    scene = dealt("K♣ A♣ 3♣", "9♣")
    scene.act(1, pb.FinishSetup())
    assert face_up() == set()
    finish(scene)
    assert face_up() == {"K♣", "3♣", "9♣"}


@pytest.mark.rule("S5", "S6")
def test_the_strongest_clubs_start_and_two_players_choose_no_direction():
    scene = dealt("K♣ A♣", "9♣ 2♣")
    assert finish(scene).one(pb.FirstPlayerChosen) == pb.FirstPlayerChosen(seat=2)
    assert scene.asked == [(2, "PLAY_ROUND")]


@pytest.mark.rule("S5")
@pytest.mark.parametrize(("deck", "first"), [("A♥ 2♥", 2), ("Joker K♥", 1)])
def test_a_tie_to_start_is_broken_by_cards_that_are_shuffled_back(deck, first):
    scene = dealt("K♣", "7♣ 3♣", deck=deck)
    before = sorted(scene.state.deck)
    facts = finish(scene)
    assert [card_name(fact.card) for fact in facts.of(pb.TieBreakTurned)] == deck.split()
    assert facts.one(pb.FirstPlayerChosen).seat == first
    assert facts.of(pb.DeckShuffled) and sorted(scene.state.deck) == before


@pytest.mark.rule("S5", "S6")
def test_chance_settles_further_ties():
    scenes = (dealt("", "", "", deck="5♥ 5♠ 4♥", seed=seed) for seed in range(16))
    chosen = [finish(scene).one(pb.FirstPlayerChosen) for scene in scenes]
    assert {fact.seat for fact in chosen} == {1, 2}
    assert {fact.direction_seat for fact in chosen} == {1, 2, 3}


@pytest.mark.rule("S6")
@pytest.mark.parametrize(
    ("direction", "order"), [(pb.DIRECTION_LEFT, [2, 3, 4, 1]), (pb.DIRECTION_RIGHT, [2, 1, 4, 3])]
)
def test_the_fewest_and_then_weakest_clubs_choose_the_direction(direction, order):
    scene = dealt("2♣ 3♣ J♥", "K♣ Q♣", "9♣", "8♣")
    finish(scene)
    assert scene.asked == [(4, "CHOOSE_DIRECTION")]
    assert scene.refusal(4, pb.ChooseDirection()) == "BAD_VALUE"
    scene.act(4, pb.ChooseDirection(direction=direction))
    for seat in order:
        assert scene.asked == [(seat, "PLAY_ROUND")]
        scene.act(seat, pb.EndRound())


@pytest.mark.rule("S37")
def test_setup_goes_on_without_those_who_leave():
    scene = dealt("K♣ Q♣", "J♣ 2♣", "J♥ 8♣", "Q♥ 7♣", "K♥ 6♣")
    for seat in (2, 3, 4, 5):
        scene.act(seat, pb.FinishSetup())
    scene.resign(1)
    assert scene.asked == [(5, "CHOOSE_DIRECTION")]
    assert scene.resign(5).one(pb.DirectionChosen).direction == pb.DIRECTION_LEFT
    assert scene.asked == [(2, "PLAY_ROUND")]
