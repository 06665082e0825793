"""Resampling must keep all that a viewer can deduce, and nothing more."""

import pytest

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.bots import any_of
from tablefold.engine import SPECTATOR, Chance
from tablefold.engine.kit import card_name, parse_cards
from tablefold.engine.referee.folded import clone
from tablefold.games.soldier_spy import SoldierSpy
from tablefold.games.soldier_spy.cards import FACES
from tablefold.testing import Scene
from tests.games.soldier_spy.positions import War

SPARE = "5♦ 6♥ 7♠ 8♣ A♣ J♠ Joker"
NUMBERS = {"5♦", "6♥", "7♠"}
UNITS = " | - | - | -"


def war_of(ours, theirs, **options):
    war = War(ours + UNITS, theirs + UNITS, **options)
    with war.given() as state:
        state.deck = parse_cards(SPARE)
    return war


def could_be(war, name, viewer=1):
    found = set()
    for seed in range(150):
        state = clone(war.state)
        SoldierSpy().resample_hidden(state, viewer, Chance.from_seed(seed))
        found.add(card_name(state.pieces[war[name]].card))
    return found


def test_a_face_down_card_is_no_club_or_joker_and_may_be_its_units_face_card():
    assert could_be(war_of("Q♣", "2♥ K♥"), "2♥") == {"2♥", "K♥", "J♠", "A♣", *NUMBERS}


def test_it_is_no_face_card_if_its_unit_shows_one():
    assert could_be(war_of("Q♣", "2♥ K♣"), "2♥") == {"2♥", "A♣", *NUMBERS}


def test_a_units_last_card_is_no_ballista():
    assert could_be(war_of("Q♣", "2♥"), "2♥") == {"2♥", *NUMBERS}


def test_a_card_that_attacked_or_duelled_keeps_its_suit():
    war = war_of("Q♣ 2♥", "K♣ 3♠")
    war.attack("2♥", "3♠")
    assert could_be(war, "3♠") == {"3♠", "7♠"}
    assert could_be(war, "2♥", viewer=2) == {"2♥", "6♥"}


def test_a_card_that_hid_unseen_is_no_diamond():
    war = war_of("Q♣", "K♣ 2♥ A♦")
    war.declare("Q♣", "2♥")
    war.do(pb.Hide(ballista=war["A♦"]))
    assert could_be(war, "2♥") == {"2♥", "6♥", "7♠", "A♣"}


def test_an_exchanged_card_is_a_number_card():
    war = War("Q♣ 2♥ | K♥ 3♣ | - | -", "K♣" + UNITS)
    with war.given() as state:
        state.deck = parse_cards(SPARE)
    war.do(pb.ExchangeCards(queen=war["Q♣"], cards=[war["2♥"], war["3♣"]]))
    assert could_be(war, "2♥", viewer=2) == {"2♥", *NUMBERS}


def test_a_look_fixes_a_card_for_the_looker_alone():
    war = war_of("Q♣ 3♠", "K♣ 2♥")
    war.look("3♠", "2♥")
    assert could_be(war, "2♥") == {"2♥"}
    assert could_be(war, "2♥", SPECTATOR) == {"2♥", "A♣", *NUMBERS}


def test_a_card_seen_in_the_environment_deck_stays_there_after_a_reshuffle():
    war = war_of("Q♣", "K♣ 2♥")
    with war.given() as state:
        state.environment_seen = parse_cards("5♦ 6♥")
    assert could_be(war, "2♥") == {"2♥", "7♠", "A♣"}


def resampled(state, viewer, seed):
    state = clone(state)
    SoldierSpy().resample_hidden(state, viewer, Chance.from_seed(seed))
    return state


@pytest.mark.parametrize(("players", "long_variant"), [(2, False), (3, True), (6, False)])
def test_resampling_owes_nothing_to_what_was_hidden(players, long_variant):
    game, chance, changed = SoldierSpy(), Chance.from_seed(players), set()
    scene = Scene(game, players, wagers=pb.WAGERS_SEALED, long_variant=long_variant)
    while not scene.outcome and scene.seq < 250:
        real, viewer, seed = scene.state, chance.between(SPECTATOR, players), scene.seq
        twin = resampled(real, viewer, -seed)
        game.check_invariants(twin)
        assert resampled(twin, viewer, seed) == resampled(real, viewer, seed)
        ours, theirs = game.hidden_parts(real, viewer), game.hidden_parts(twin, viewer)
        changed |= {name for name in ours if ours[name] != theirs[name]}
        seat, _ = scene.asked[0]
        playing_on = [each for each in scene.legal(seat) if not isinstance(each, pb.ProposeStop)]
        scene.act(seat, any_of(playing_on, chance))
    assert changed >= {"environment deck", "face-down cards", "plan"}


def test_a_sealed_wager_is_redrawn_for_all_but_its_maker():
    war = war_of("Q♣ 9♠", "K♣ 3♥", wagers=pb.WAGERS_SEALED)
    war.attack("9♠", "3♥")
    war.do(pb.Wager(difference=4))
    for viewer, wagers in ((1, set(range(9))), (2, {4})):
        assert {resampled(war.state, viewer, n).attack.sealed_wager for n in range(80)} == wagers
    assert resampled(resampled(war.state, 1, 1), 1, 2) == resampled(war.state, 1, 2)


@pytest.mark.parametrize("arranged", [False, True])
def test_a_handle_says_nothing_of_where_the_face_card_is(arranged):
    places = set()
    for seed in range(30):
        scene = Scene(SoldierSpy(), seed=seed)
        if arranged:
            with scene.given() as state:
                front = state.members((1, pb.POSITION_FRONT))
                for piece, card in zip(front, parse_cards("J♥ 2♥ 3♥ 4♥"), strict=True):
                    piece.card = card
            scene.act(1, pb.FinishSetup())
            scene.act(2, pb.FinishSetup())
        places |= {handle for handle in range(1, 5) if scene.state.pieces[handle].card in FACES}
    assert places == {1, 2, 3, 4}
