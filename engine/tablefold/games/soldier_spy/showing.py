"""Naming cards in facts, and showing them. Nothing else puts a face-down card in a public fact."""

from functools import lru_cache

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import Suit
from tablefold.engine import EVERYONE, Context
from tablefold.engine.kit import Card, card_message
from tablefold.games.soldier_spy.cards import BALLISTAS, CLUBS, NO_SUIT, ROLES
from tablefold.games.soldier_spy.state import Piece, Unit


def unit_message(unit: Unit) -> pb.Unit:
    return pb.Unit(seat=unit[0], position=unit[1])


def _named(piece: Piece, *, card: bool, suit: bool) -> pb.TableCard:
    shown = piece.card if card else None, piece.suit if suit else NO_SUIT
    return _table_card(piece.handle, piece.unit, *shown)


@lru_cache(maxsize=4096)
def _table_card(handle: int, unit: Unit, card: Card | None, suit: Suit.ValueType) -> pb.TableCard:
    """It is shared: put it in a message, and don't change it."""
    face = None if card is None else card_message(card)
    return pb.TableCard(handle=handle, seat=unit[0], position=unit[1], card=face, suit=suit)


def public(piece: Piece) -> pb.TableCard:
    """A card as everyone knows it."""
    return _named(piece, card=piece.shown, suit=piece.suit_shown)


def whole(piece: Piece) -> pb.TableCard:
    return _named(piece, card=True, suit=True)


def show(piece: Piece, context: Context) -> None:
    """S4, S12, S27: Clubs and Ballistas stay face up, and the rest are face down again."""
    if not piece.shown:
        stays = piece.card in BALLISTAS or ROLES[piece.card] == CLUBS
        context.emit(pb.CardShown(card=whole(piece), face_up=stays), to=EVERYONE)


def show_suit(piece: Piece, context: Context) -> None:
    if not piece.suit_shown:
        context.emit(pb.SuitShown(card=_named(piece, card=False, suit=True)), to=EVERYONE)
