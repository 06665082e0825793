"""Moving cards, and who sees them move."""

from collections.abc import Sequence

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.engine import EVERYONE, NOBODY, Context, only
from tablefold.engine.kit import Card, card_messages, standard_deck, top
from tablefold.games.takeover.state import HAND_SIZE, State

DECK = pb.Place(zone=pb.ZONE_DECK)
BATTLEFIELD = pb.Place(zone=pb.ZONE_BATTLEFIELD)
OUT = pb.Place(zone=pb.ZONE_OUT)


def hand(seat: int) -> pb.Place:
    return pb.Place(zone=pb.ZONE_HAND, seat=seat)


def spoils(seat: int) -> pb.Place:
    return pb.Place(zone=pb.ZONE_SPOILS, seat=seat)


def all_cards(config: pb.Config) -> list[Card]:
    return standard_deck(config.jokers_per_deck) * config.decks


def move(cards: Sequence[Card], source: pb.Place, destination: pb.Place, context: Context) -> None:
    """Cards are face up on their way to or from the Battlefield. Otherwise only a holder sees."""
    if not cards:
        return
    face_down = pb.CardsMoved(source=source, destination=destination, count=len(cards))
    face_up = pb.CardsMoved(cards=card_messages(cards))
    face_up.MergeFrom(face_down)
    if BATTLEFIELD in (source, destination):
        context.emit(face_up, to=EVERYONE)
    else:
        holder = source.seat if source.zone == pb.ZONE_HAND else destination.seat
        context.emit(face_up, to=only(holder), cover=face_down)


def draw(state: State, seat: int, count: int, context: Context) -> None:
    move(top(state.deck, count), DECK, hand(seat), context)


def fill_hand(state: State, seat: int, context: Context) -> None:
    draw(state, seat, HAND_SIZE - len(state.hands[seat]), context)


def set_up(state: State, context: Context) -> None:
    """T1"""
    deck = context.chance.shuffled(all_cards(state.config))
    shuffled = pb.DeckShuffled(count=len(deck), cards=card_messages(deck))
    context.emit(shuffled, to=NOBODY, cover=pb.DeckShuffled(count=len(deck)))
    for seat in state.playing:
        fill_hand(state, seat, context)
