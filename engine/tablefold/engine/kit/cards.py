"""An ordinary deck. In state a card is an integer; in messages it is a `PlayingCard`."""

from collections.abc import Iterable
from functools import cache
from typing import Final, TypeAlias

from tablefold.api.v1 import cards_pb2
from tablefold.api.v1.cards_pb2 import PlayingCard, Rank, Suit
from tablefold.engine.rules.wording import rank_and_suit

Card: TypeAlias = int


def _card(rank: int, suit: int) -> Card:
    """Cards sort by suit, then rank."""
    return suit << 4 | rank


def rank_of(card: Card) -> Rank.ValueType:
    return Rank.ValueType(card & 15)


def suit_of(card: Card) -> Suit.ValueType:
    return Suit.ValueType(card >> 4)


JOKER: Final = _card(cards_pb2.RANK_JOKER, cards_pb2.SUIT_UNSPECIFIED)


def standard_deck(jokers: int = 0) -> list[Card]:
    return [_card(rank, suit) for suit in range(1, 5) for rank in range(1, 14)] + [JOKER] * jokers


_MESSAGES = {c: PlayingCard(rank=rank_of(c), suit=suit_of(c)) for c in standard_deck(jokers=1)}
_CARDS = {(message.rank, message.suit): c for c, message in _MESSAGES.items()}


def card_message(card: Card) -> PlayingCard:
    """It is shared: put it in a message, and don't change it."""
    return _MESSAGES[card]


def card_messages(cards: Iterable[Card]) -> list[PlayingCard]:
    return [_MESSAGES[card] for card in cards]


def cards_from(messages: Iterable[PlayingCard]) -> list[Card]:
    """A message that is no real card becomes 0, which no hand holds."""
    return [_CARDS.get((message.rank, message.suit), 0) for message in messages]


def card_name(card: Card | PlayingCard) -> str:
    """As in "10♠"."""
    if isinstance(card, PlayingCard):
        card = _CARDS.get((card.rank, card.suit), 0)
    return _name(card)


@cache
def _name(card: Card) -> str:
    return rank_and_suit(rank_of(card), suit_of(card))


def parse_cards(names: str) -> list[Card]:
    """The cards in a text such as "A♠ 10♥ Joker"."""
    by_name = {card_name(card): card for card in _MESSAGES}
    return [by_name[name] for name in names.split()]
