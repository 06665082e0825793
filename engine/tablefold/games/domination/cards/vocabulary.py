"""The families of cards and effects (D1), and the piles that every Supply has (D2)."""

from collections.abc import Iterable, Iterator

from tablefold.api.domination.v1 import card_set_pb2 as cards

UNITS = (cards.CARD_KIND_MECH, cards.CARD_KIND_VEHICLE, cards.CARD_KIND_INFANTRY)
SUPPORTS = (cards.CARD_KIND_SUPPORT, cards.CARD_KIND_SUPPORT_ATTACK, cards.CARD_KIND_REACTION)

COMBAT_BONUSES = (
    cards.EFFECT_KIND_ATTACK,
    cards.EFFECT_KIND_DEFENCE,
    cards.EFFECT_KIND_LOWER_OVERRUN,
)
TURN_BONUSES = (cards.EFFECT_KIND_ACTIONS, cards.EFFECT_KIND_BUYS, cards.EFFECT_KIND_RESOURCES)

# The fields of a `CardSet`, and the size of each one's pile.
FIXED_PILES = {
    "basic_factory": 25,
    "munitions_factory": 15,
    "advanced_factory": 10,
    "infantry_platoon": 20,
}
# The options that name the other piles, and the kinds that each takes.
CHOSEN_PILES = {"units": UNITS, "supports": SUPPORTS}
PILES_OF_A_FAMILY = 6
CHOSEN_PILE_SIZE = 5


def all_cards(card_set: cards.CardSet) -> list[cards.Card]:
    return [*(getattr(card_set, pile) for pile in FIXED_PILES), *card_set.cards]


def all_effects(effects: Iterable[cards.Effect]) -> Iterator[cards.Effect]:
    """These effects, and those nested in them."""
    for effect in effects:
        yield effect
        yield from all_effects(effect.then)
        for choice in effect.choices:
            yield from all_effects(choice.effects)


def may_stop(effect: cards.Effect) -> bool:
    """Whether its player may pick fewer cards than it allows."""
    return effect.optional or effect.kind in (cards.EFFECT_KIND_GAIN, cards.EFFECT_KIND_DEPLOY)
