"""What each card is, before anything on the table changes it (S7)."""

from typing import Final

from tablefold.api.v1 import cards_pb2
from tablefold.api.v1.cards_pb2 import Suit
from tablefold.engine.kit import Card, rank_of, standard_deck, suit_of

CLUBS: Final = cards_pb2.SUIT_CLUBS
DIAMONDS: Final = cards_pb2.SUIT_DIAMONDS
HEARTS: Final = cards_pb2.SUIT_HEARTS
SPADES: Final = cards_pb2.SUIT_SPADES
NO_SUIT: Final = cards_pb2.SUIT_UNSPECIFIED

BALLISTA_STRENGTH = 5
FACE_STRENGTH = 10
PLAYERS_TO_A_DECK = 3
JOKERS_TO_A_DECK = 2


def _of_ranks(low: int, high: int) -> frozenset[Card]:
    return frozenset(card for card in standard_deck() if low <= rank_of(card) <= high)


BALLISTAS: Final = _of_ranks(cards_pb2.RANK_ACE, cards_pb2.RANK_ACE)
NUMBERS: Final = _of_ranks(cards_pb2.RANK_TWO, cards_pb2.RANK_TEN)
JACKS: Final = _of_ranks(cards_pb2.RANK_JACK, cards_pb2.RANK_JACK)
QUEENS: Final = _of_ranks(cards_pb2.RANK_QUEEN, cards_pb2.RANK_QUEEN)
KINGS: Final = _of_ranks(cards_pb2.RANK_KING, cards_pb2.RANK_KING)
FACES: Final = JACKS | QUEENS | KINGS

ROLES: Final[dict[Card, Suit.ValueType]] = {
    card: NO_SUIT if card in BALLISTAS else suit_of(card) for card in standard_deck()
}


def plain_strength(card: Card) -> int:
    """As in a duel or a count, where nothing modifies it."""
    return BALLISTA_STRENGTH if card in BALLISTAS else min(rank_of(card), FACE_STRENGTH)


def all_cards(players: int, jokers: bool) -> list[Card]:
    """S1, S2"""
    decks = -(-players // PLAYERS_TO_A_DECK)
    return standard_deck(JOKERS_TO_A_DECK if jokers else 0) * decks
