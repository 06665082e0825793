"""The setup, battles, coups and races."""

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.api.v1.cards_pb2 import PlayingCard
from tablefold.engine import ALL, SPECTATOR, OptionError
from tablefold.games.takeover import Takeover
from tablefold.testing import Scene
from tests.games.takeover.positions import assassinate, deploy, hand, named, spoils, war


@pytest.mark.rule("T1")
@pytest.mark.parametrize(
    ("players", "options", "cards"),
    [
        (4, {"decks": 1}, 54),
        (9, {"decks": 1}, 54),
        (2, {"decks": 32}, 1728),
        (3, {}, 54),
        (4, {}, 108),
        (10, {}, 216),
        (2, {"decks": 3, "jokers_per_deck": 0}, 156),
    ],
)
def test_the_decks_are_shuffled_into_one_and_each_player_gets_five(players, options, cards):
    scene = Scene(Takeover(), players, **options)
    assert scene.setup.one(pb.DeckShuffled).count == cards
    assert [len(seat.hand) for seat in scene.view(ALL).seats] == [5] * players
    assert len(scene.state.deck) == cards - 5 * players
    assert scene.state.deck != Scene(Takeover(), players, seed=2, **options).state.deck


@pytest.mark.rule("C2")
@pytest.mark.parametrize(
    ("players", "options", "words"),
    [
        (11, {}, "players must be from 2 to 10, not 11"),
        (10, {"decks": 1}, "With 10 players, decks must be from 2 to 32, not 1"),
        (9, {"decks": 1, "jokers_per_deck": 0}, "With 9 players, decks must be from 2 to 32"),
        (2, {"decks": 33}, "decks must be from 1 to 32, not 33"),
    ],
)
def test_an_option_out_of_range_is_refused(players, options, words):
    with pytest.raises(OptionError, match=words):
        Scene(Takeover(), players, **options)


@pytest.mark.rule("T2")
def test_any_player_may_declare_war_once():
    scene = Scene(Takeover(), 3)
    top = scene.state.deck[-1]
    assert scene.refusal(1, pb.OfferTreaty()) == "NO_BATTLE"
    scene.act(3, pb.DeclareWar())
    assert scene.state.battlefield == [top]
    assert scene.refusal(1, pb.DeclareWar()) == "WAR_DECLARED"


@pytest.mark.rule("T2", "C3")
def test_a_turn_clock_declares_war_and_never_forces_a_play():
    scene = Scene(Takeover(), 3, turn_seconds=10)
    assert scene.wait(10).one(pb.BattleOpened).seat == 1
    assert scene.wait(100) == []


@pytest.mark.rule("T3", "T4", "T5", "T7")
def test_worked_example_1_a_pile_is_built_and_captured():
    scene = war("4♠", "6♠ Q♥", "A♠ 5♠ 3♠ 2♦ 3♦", then="2♥ 3♥ 4♥ 5♥ 6♥ 7♥")
    scene.act(1, deploy("6♠"))
    scene.act(2, deploy("A♠ 5♠ 3♠"))
    assert hand(scene, 2) == "2♦ 3♦ 3♥ 4♥ 5♥"
    assert scene.text(1) == "Seat 2 plays A♠ 5♠ 3♠. Seat 2 draws 3 cards."
    scene.act(1, assassinate("Q♥"))
    assert (spoils(scene), scene.asked) == ([6, 0], [(1, "TURN_TRIGGER")])
    scene.act(1, pb.TurnTrigger())
    assert named(scene.state.battlefield) == "7♥"


@pytest.mark.rule("T3")
@pytest.mark.parametrize(
    ("action", "reason"),
    [
        (deploy(""), "WRONG_CARD"),
        (deploy("10♠ 2♥"), "WRONG_CARD"),
        (deploy("9♠"), "NOT_IN_HAND"),
        (deploy("10♠ 10♠"), "NOT_IN_HAND"),
        (assassinate("10♠"), "WRONG_CARD"),
        (assassinate("K♥"), "NOT_IN_HAND"),
        (pb.Assassinate(), "NOT_IN_HAND"),
        (pb.Deploy(cards=[PlayingCard(rank=99, suit=4)]), "NOT_IN_HAND"),
    ],
)
def test_only_held_cards_of_the_triggers_suit_are_deployed(action, reason):
    assert war("4♠", "10♠ 2♥", "").refusal(1, action) == reason


@pytest.mark.rule("T3")
def test_every_set_of_suited_cards_is_listed_once():
    scene = war("4♠", "2♠ A♠ 2♠ K♠", "", decks=2)
    sets = ("A♠", "2♠", "A♠ 2♠", "2♠ 2♠", "A♠ 2♠ 2♠")
    assert scene.legal(1, pb.Deploy) == [deploy(cards) for cards in sets]


@pytest.mark.rule("T4")
def test_a_draw_is_seen_by_its_player_alone():
    scene = war("4♠", "6♠", "", then="9♦")
    scene.act(1, deploy("6♠"))
    draws = [scene.seen_by(viewer)[-1] for viewer in (1, 2, SPECTATOR)]
    assert [(drawn.count, named(drawn.cards)) for drawn in draws] == [(1, "9♦"), (1, ""), (1, "")]
    assert [len(seat.hand) for seat in scene.view(1).seats] == [5, 0]


@pytest.mark.rule("T5")
@pytest.mark.parametrize("card", ["J♦", "Q♣", "K♥", "Joker"])
def test_an_assassin_of_any_suit_captures_the_battlefield_and_itself(card):
    scene = war("4♠", "", card)
    scene.act(2, assassinate(card))
    assert (named(scene.state.spoils[2]), scene.state.battlefield) == (f"4♠ {card}", [])


@pytest.mark.rule("T6")
def test_a_face_card_is_an_ordinary_trigger_and_always_an_assassin_from_the_hand():
    scene = war("K♠", "Q♠ 2♠", "")
    assert scene.refusal(1, deploy("Q♠")) == "WRONG_CARD"
    scene.act(1, deploy("2♠"))
    scene.act(1, assassinate("Q♠"))
    assert spoils(scene) == [3, 0]


@pytest.mark.rule("T7")
def test_nothing_is_played_until_the_captor_or_the_clock_turns_the_trigger():
    scene = war("4♠", "6♠ K♦", "Q♥", then="2♥ 9♠", trigger_seconds=2)
    scene.act(2, assassinate("Q♥"))
    assert [seat.hand_size for seat in scene.view(0).seats] == [5, 5]
    for action in (deploy("6♠"), assassinate("K♦"), pb.OfferTreaty()):
        assert scene.refusal(1, action) == "NO_BATTLE"
    assert scene.refusal(1, pb.TurnTrigger()) == "NOT_ASKED"
    assert scene.wait(1.999) == []
    assert scene.wait(0.001).one(pb.BattleOpened).seat == 2
    assert named(scene.state.battlefield) == "9♠"


@pytest.mark.rule("T8", "T15")
def test_worked_example_2_the_first_slap_takes_the_joker_and_every_hand():
    scene = war("Joker", "", "")
    shown = scene.seq
    scene.act(2, pb.Slap())
    assert (spoils(scene), scene.asked) == ([0, 11], [(2, "TURN_TRIGGER")])
    assert [seat.hand_size for seat in scene.view(0).seats] == [5, 5]
    lost = scene.lose_race(1, pb.Slap(), seen=shown)
    assert (lost.winning_seq, lost.winning_seat) == (shown + 1, 2)


@pytest.mark.rule("T8", "C1")
def test_hands_are_filled_from_the_captor_going_left():
    scene = war("Joker", "", "", "")
    moves = scene.act(3, pb.Slap()).of(pb.CardsMoved)
    assert [m.destination.seat for m in moves if m.source.zone == pb.ZONE_DECK] == [3, 1, 2]


@pytest.mark.rule("T9")
def test_slapping_is_the_only_play_in_a_coup_and_no_play_outside_one():
    scene = war("Joker", "Q♥ 2♠", "")
    assert scene.legal(1) == [pb.Slap()]
    for action in (deploy("2♠"), assassinate("Q♥"), pb.OfferTreaty()):
        assert scene.refusal(1, action) == "COUP"
    assert war("4♠", "", "").refusal(1, pb.Slap()) == "NO_COUP"


@pytest.mark.rule("T9")
def test_a_slap_sent_blind_does_not_count():
    scene = war("4♠", "Q♥", "", then="2♥ Joker")
    scene.act(1, assassinate("Q♥"))
    scene.act(1, pb.TurnTrigger())
    assert scene.refusal(2, pb.Slap(), seen=scene.seq - 1) == "NOT_SEEN"
    assert scene.act(2, pb.Slap()).one(pb.BattleCaptured).coup


@pytest.mark.rule("T14")
def test_plays_sent_at_once_stand_in_order_and_the_assassin_takes_them_all():
    scene = war("4♠", "6♠", "2♠ 3♠", "K♦")
    shown = scene.seq
    scene.act(2, deploy("3♠ 2♠"), seen=shown)
    scene.act(1, deploy("6♠"), seen=shown)
    assert scene.refusal(1, deploy("6♠"), seen=shown) == "NOT_IN_HAND"
    scene.act(3, assassinate("K♦"), seen=shown)
    assert named(scene.state.spoils[3]) == "4♠ 3♠ 2♠ 6♠ K♦"


@pytest.mark.rule("T15", "C5")
@pytest.mark.parametrize("late", [deploy("6♠"), assassinate("K♦"), pb.Slap(), assassinate("J♥")])
def test_a_play_at_a_captured_battle_has_lost_whatever_the_hand_and_the_next_suit(late):
    scene = war("4♠", "Q♥", "6♠ K♦", then="2♥ 9♠")
    shown, held = scene.seq, hand(scene, 2)
    scene.act(1, assassinate("Q♥"))
    scene.act(1, pb.TurnTrigger())
    assert scene.lose_race(2, late, seen=shown).winning_seq == shown + 1
    assert (hand(scene, 2), named(scene.state.battlefield)) == (held, "9♠")
