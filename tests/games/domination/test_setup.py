from collections import Counter

import pytest

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.bots import RandomBot
from tablefold.engine import ALL, SPECTATOR, OptionError
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.games.domination import Domination
from tablefold.games.domination.cards import checking
from tablefold.games.domination.cards.vocabulary import SUPPORTS, UNITS
from tablefold.search.headless import play
from tablefold.testing import Scene
from tests.games.domination.positions import ADVANCED, BASIC, MUNITIONS, PLATOON, seen


def supply(scene):
    return {pile.card.name: pile.count for pile in scene.view(SPECTATOR).supply}


@pytest.mark.rule("D2")
def test_the_supply_has_four_fixed_piles_six_of_units_and_six_of_supports():
    scene = Scene(Domination())
    laid = [(pile.card, pile.count) for pile in scene.setup.one(pb.SupplyLaid).piles]
    assert laid[:4] == [(BASIC, 25), (MUNITIONS, 15), (ADVANCED, 10), (PLATOON, 20)]
    assert [count for _, count in laid[4:]] == [5] * 12
    kinds = [pile.card.kind for pile in scene.view(SPECTATOR).supply]
    assert {*kinds[4:10]} <= {*UNITS} and {*kinds[10:]} <= {*SUPPORTS}


@pytest.mark.rule("D2")
def test_named_piles_are_in_the_supply_and_the_rest_are_drawn():
    named = {"units": ["tin  HERON", "Old Belfry"], "supports": ["Minefield"]}
    first, second = (supply(Scene(Domination(), seed=seed, **named)) for seed in (1, 2))
    assert {"Tin Heron", "Old Belfry", "Minefield"} <= first.keys() & second.keys()
    assert len(first) == len(second) == 16 and first != second


@pytest.mark.rule("C2")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"units": ["Tin Herron"]}, "units: 'Tin Herron' .* The nearest is 'Tin Heron'"),
        ({"supports": ["Tin Heron"]}, "supports: 'Tin Heron' is not one of the set's"),
        ({"units": ["Tin Heron", "tin heron"]}, "named twice"),
        ({"units": ["Tin Heron"] * 7}, "at most 6 piles, not 7"),
    ],
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(OptionError, match=message):
        Scene(Domination(), **options)


@pytest.mark.rule("D3")
def test_the_fixed_piles_have_these_numbers():
    fixed = [pile.card for pile in Scene(Domination()).view(SPECTATOR).supply[:4]]
    assert [(card.cost, card.resources) for card in fixed[:3]] == [(0, 1), (3, 2), (6, 3)]
    assert fixed[3] == cards.Card(
        name=PLATOON, kind=cards.CARD_KIND_INFANTRY, cost=1, attack=0, defence=1
    )


@pytest.mark.rule("D6", "D7")
@pytest.mark.parametrize(("first", "second"), [(1, 2), (2, 1)])
def test_each_starts_with_ten_cards_and_the_second_with_a_platoon_deployed(first, second):
    scene = Scene(Domination(), first_seat=first)
    for seat in scene.view(ALL).seats:
        assert Counter([*seat.hand, *seat.deck]) == {BASIC: 7, PLATOON: 3}
        assert len(seat.hand) == 5
    assert (seen(scene, first).deployed, seen(scene, second).deployed) == ([], [PLATOON])
    assert scene.asked == [(first, "ACT")]


def test_chance_picks_the_first_seat():
    assert {Scene(Domination(), seed=seed).state.active_seat for seed in range(8)} == {1, 2}


@pytest.mark.rule("D2", "D6", "D7")
def test_worked_example_1_the_supply_after_setup():
    left = supply(Scene(Domination()))
    assert (left[BASIC], left[PLATOON]) == (11, 13)


@pytest.mark.rule("D5")
def test_a_match_folds_without_the_built_in_set(monkeypatch):
    played = play(Domination(), [RandomBot()] * 2, seed=1)
    monkeypatch.setattr(checking, "built_in_set", None)
    assert FoldedMatch.load(played.entries_after(0)).table.state == played.table.state
