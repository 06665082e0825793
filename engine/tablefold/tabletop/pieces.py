"""The things that rules speak of: seats, squares and pieces."""

from enum import StrEnum
from typing import Final, TypeVar

from msgspec import Struct

from tablefold.engine.layout import Color
from tablefold.tabletop.mistakes import mistake


class Seat(int):
    """A seat's number, from 1. In what a game says, it stands for the player's name."""

    __slots__ = ()

    def __str__(self) -> str:
        return f"Seat {int(self)}"


class Square(Struct, frozen=True, cache_hash=True):
    """A square of the grid. Column 1 is on the left, and row 1 at the bottom."""

    column: int
    row: int

    def __str__(self) -> str:
        return f"{chr(ord('a') + self.column - 1)}{self.row}"


class _Look(Struct, frozen=True, kw_only=True):
    text: str = ""
    color: Color = ""


class Piece(_Look, frozen=True):
    """Drawn as a card with its name and text. Pieces with the same name are copies of one."""

    name: str

    def __str__(self) -> str:
        return self.name


class Token(Piece, frozen=True):
    """A small piece, whose name is a few characters."""


class Suit(StrEnum):
    CLUBS = "♣"
    DIAMONDS = "♦"
    SPADES = "♠"
    HEARTS = "♥"


class Card(Piece, frozen=True):
    """An ordinary playing card."""

    rank: int
    """From 2 to 10, and then 11 for a jack up to 14 for an ace."""
    suit: Suit

    @staticmethod
    def named(name: str) -> "Card":
        """As in "10♥" or "Q♠"."""
        if name not in _BY_NAME:
            raise mistake(f"There is no card {name!r}. Write 2-10, J, Q, K or A, and ♣, ♦, ♥ or ♠.")
        return _BY_NAME[name]


CARDS: Final = tuple(
    Card(f"{face}{suit}", rank, suit)
    for suit in Suit
    for rank, face in enumerate([*range(2, 11), *"JQKA"], start=2)
)
_BY_NAME = {card.name: card for card in CARDS}

P = TypeVar("P", bound=Piece)
