"""Which cards of a set to measure, and which built-in card each is measured against."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from tablefold.api.domination.v1.card_set_pb2 import Card, CardSet
from tablefold.cli.failure import WrongCall
from tablefold.games.domination.cards.mistakes import nearest, quoted
from tablefold.games.domination.cards.pinning import card_named
from tablefold.games.domination.cards.reading import built_in_set
from tablefold.games.domination.cards.vocabulary import FIXED_PILES, UNITS, all_cards
from tablefold.games.domination.cards.wording import card_text


def cards_to_measure(card_set: CardSet, names: Sequence[str], *, everything: bool) -> list[Card]:
    known = all_cards(card_set)
    if everything and names:
        raise WrongCall("Give either --card or --all.")
    if everything:
        return known
    named = {}
    for name in names:
        if (card := card_named(name, known)) is None:
            advice = nearest(name, (each.name for each in known))
            raise WrongCall(f"--card: the set has no {quoted(name)}. {advice}")
        named[card.name] = card
    if chosen := list(named.values()) or [card for card in known if not _is_built_in(card)]:
        return chosen
    raise WrongCall("The set has no new or changed card. Name one with --card, or give --all.")


def yardstick_for(card: Card, card_set: CardSet) -> Card | None:
    """What a changed card was, or the likest built-in card at a new one's price."""
    if _is_built_in(card):
        return None
    for pile in FIXED_PILES:
        if getattr(card_set, pile) == card:
            original: Card = getattr(built_in_set(), pile)
            return original
    family = [each for each in built_in_set().cards if (each.kind in UNITS) == (card.kind in UNITS)]
    return card_named(card.name, family) or min(family, key=lambda each: _distance(card, each))


def _is_built_in(card: Card) -> bool:
    return card in all_cards(built_in_set())


def _distance(card: Card, other: Card) -> tuple[float, ...]:
    return (
        abs(card.cost - other.cost),
        abs(card.attack - other.attack) + abs(card.defence - other.defence),
        -SequenceMatcher(None, card_text(card), card_text(other)).ratio(),
        card.kind != other.kind,
    )
