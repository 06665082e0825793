"""Piles of cards of any kind, as lists with the top card last."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

from tablefold.engine.rules.chance import Chance

T = TypeVar("T")


def top(pile: Sequence[T], count: int) -> list[T]:
    """The next `count` cards, or as many as there are, in the order that they would be drawn."""
    return list(reversed(pile[max(0, len(pile) - count) :]))


def holds(pile: Iterable[Hashable], cards: Iterable[Hashable]) -> bool:
    """Whether the pile has all of these cards, counting copies."""
    left = list(pile)
    for card in cards:
        if card not in left:
            return False
        left.remove(card)
    return True


def redeal(piles: Sequence[list[T]], chance: Chance) -> None:
    """Shuffle these piles together and deal them back at their old sizes, to resample them."""
    cards = chance.shuffled(card for pile in piles for card in pile)
    for pile in piles:
        pile[:] = [cards.pop() for _ in pile]
