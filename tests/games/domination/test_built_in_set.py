"""The built-in set as a whole, and its list in the docs."""

from collections import Counter
from copy import copy
from itertools import permutations

import pytest

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.games.domination.cards.checking import complete_set
from tablefold.games.domination.cards.reading import built_in_set
from tablefold.games.domination.cards.vocabulary import (
    SUPPORTS,
    UNITS,
    all_cards,
    all_effects,
    may_stop,
)
from tests.games.domination import card_list

SET = built_in_set()
LOSSES = (cards.EFFECT_KIND_DISCARD, cards.EFFECT_KIND_SCRAP, cards.EFFECT_KIND_DAMAGE)


def test_it_passes_the_checks_unchanged():
    checked = copy(SET)
    complete_set(checked, "built-in")
    assert checked == SET


@pytest.mark.rule("D4")
def test_it_has_enough_of_each_kind():
    kinds = Counter(card.kind for card in SET.cards)
    assert [kinds[kind] for kind in UNITS] == [10, 10, 10]
    assert [kinds[kind] for kind in SUPPORTS] == [17, 8, 6]
    assert sum(bool(c.effects or c.bonuses) for c in SET.cards if c.kind in UNITS) >= 15


@pytest.mark.rule("D4")
def test_no_two_differ_only_in_name_or_cost():
    bare = [copy(card) for card in all_cards(SET)]
    for card in bare:
        card.name, card.cost = "", 0
    assert len({str(card) for card in bare}) == 65


@pytest.mark.rule("D5")
def test_it_uses_every_effect_and_trigger():
    effects = all_effects(e for card in SET.cards for e in (*card.bonuses, *card.effects))
    assert {effect.kind for effect in effects} == set(cards.EffectKind.values()) - {0}
    assert {card.trigger for card in SET.cards} == set(cards.Trigger.values())


def merits(card):
    """How much it gives of each thing. More is always better, and a price is negative."""
    found = Counter(attack=card.attack, defence=card.defence, resources=card.resources)
    for effect in (*card.bonuses, *card.effects):
        shape = copy(effect)
        shape.amount = 0
        is_price = effect.kind in LOSSES and not effect.opponent and not may_stop(effect)
        found[card.trigger, str(shape)] += (effect.amount or 1) * (-1 if is_price else 1)
    return found


def is_simply_better(card, other):
    """Whatever their kinds: a Mech is no excuse for having a Vehicle's numbers and more."""
    ours, theirs = merits(card), merits(other)
    return card.cost <= other.cost and all(ours[key] >= theirs[key] for key in {*ours, *theirs})


def test_no_card_is_simply_better_than_one_that_costs_as_much_or_more():
    pairs = permutations(all_cards(SET), 2)
    assert [(a.name, b.name) for a, b in pairs if is_simply_better(a, b)] == []


def test_a_card_with_one_more_point_or_effect_is_found_to_be_better():
    for card in SET.cards:
        better = copy(card)
        better.effects.add(kind=cards.EFFECT_KIND_DRAW, amount=1)
        assert is_simply_better(better, card) and not is_simply_better(card, better)


def test_the_list_in_the_docs_is_current():
    hint = "Run: python -m tests.games.domination.card_list"
    assert card_list.PATH.read_text(encoding="utf-8") == card_list.page(), hint
