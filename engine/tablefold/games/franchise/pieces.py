"""Squares and cards: small values in state, and their messages."""

from collections.abc import Iterable
from functools import cache
from typing import Final, TypeAlias

from msgspec import Struct, field

from tablefold.api.franchise.v1 import franchise_pb2 as pb

Company: TypeAlias = pb.Company.ValueType
Resource: TypeAlias = pb.Resource.ValueType
Square: TypeAlias = tuple[int, int]
"""A row and a column, from 1. Squares sort in reading order."""
ActionCard: TypeAlias = tuple[pb.Effect.ValueType, Company]
Play: TypeAlias = tuple[ActionCard, Square]

NO_COMPANY: Final = pb.COMPANY_UNSPECIFIED
SQUARES: Final = [(row, column) for row in range(1, 11) for column in range(1, 11)]
RESOURCES: Final = (pb.RESOURCE_BEEF, pb.RESOURCE_POTATOES, pb.RESOURCE_SUGAR, pb.RESOURCE_WHEAT)


class Cards(Struct):
    """A pile of each kind, with the top card last."""

    actions: list[ActionCard] = field(default_factory=list)
    locations: list[Square] = field(default_factory=list)

    def in_order(self) -> "Cards":
        return Cards(sorted(self.actions), sorted(self.locations))


def square_from(message: pb.Square) -> Square:
    return message.row, message.column


def play_from(message: pb.Play | pb.SealPlay) -> Play:
    card = message.card
    return (card.effect, card.company), square_from(message.square)


def cards_from(message: pb.Cards) -> Cards:
    actions = [(card.effect, card.company) for card in message.actions[:]]
    return Cards(actions, [(square.row, square.column) for square in message.locations[:]])


@cache
def square_message(square: Square) -> pb.Square:
    """It is shared: put it in a message, and don't change it."""
    return pb.Square(row=square[0], column=square[1])


@cache
def card_message(card: ActionCard) -> pb.ActionCard:
    """It is shared, like a square's."""
    return pb.ActionCard(effect=card[0], company=card[1])


@cache
def play_message(play: Play) -> pb.Play:
    """It is shared too."""
    return pb.Play(card=card_message(play[0]), square=square_message(play[1]))


def cards_message(cards: Cards, *, face_up: bool) -> pb.Cards:
    message = pb.Cards(action_count=len(cards.actions), location_count=len(cards.locations))
    if face_up:
        message.MergeFromString(faces_part(cards))
    return message


def faces_part(cards: Cards) -> bytes:
    """A serialized `Cards` with no counts. Serialized messages, joined, are one with all."""
    return b"".join([*map(_action_part, cards.actions), *map(_location_part, cards.locations)])


@cache
def _action_part(card: ActionCard) -> bytes:
    return pb.Cards(actions=[card_message(card)]).SerializeToString()


@cache
def _location_part(square: Square) -> bytes:
    return pb.Cards(locations=[square_message(square)]).SerializeToString()


def holding_messages(stocks: Iterable[Company]) -> list[pb.Holding]:
    held = sorted(stocks)
    return [pb.Holding(company=each, stocks=held.count(each)) for each in dict.fromkeys(held)]
