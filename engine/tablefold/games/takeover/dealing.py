"""Moving cards, and who sees them move."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.engine import EVERYONE, NOBODY, Audience, Context, only
from tablefold.engine.kit import Card, card_messages, standard_deck, top
from tablefold.games.takeover.state import HAND_SIZE, State

Place: TypeAlias = tuple[pb.Zone.ValueType, int]
"""A zone, and the seat whose it is, or 0."""

DECK, BATTLEFIELD, OUT = (pb.ZONE_DECK, 0), (pb.ZONE_BATTLEFIELD, 0), (pb.ZONE_OUT, 0)


def hand(seat: int) -> Place:
    return pb.ZONE_HAND, seat


def spoils(seat: int) -> Place:
    return pb.ZONE_SPOILS, seat


def all_cards(config: pb.Config) -> list[Card]:
    return standard_deck(config.jokers_per_deck) * config.decks


def move(cards: Sequence[Card], source: Place, destination: Place, context: Context) -> None:
    if cards:
        face_up, audience, face_down = _moved(tuple(cards), source, destination)
        context.emit(face_up, to=audience, cover=face_down)


# Most moves are of one card, and making their messages takes a quarter of a simulated step.
@lru_cache(maxsize=4096)
def _moved(
    cards: tuple[Card, ...], source: Place, destination: Place
) -> tuple[pb.CardsMoved, Audience, pb.CardsMoved | None]:
    """Cards are face up on their way to or from the Battlefield. Otherwise only a holder sees."""
    (zone, seat), (to_zone, to_seat) = source, destination
    face_down = pb.CardsMoved(
        source=pb.Place(zone=zone, seat=seat),
        destination=pb.Place(zone=to_zone, seat=to_seat),
        count=len(cards),
    )
    face_up = pb.CardsMoved(cards=card_messages(cards))
    face_up.MergeFrom(face_down)
    if BATTLEFIELD in (source, destination):
        return face_up, EVERYONE, None
    return face_up, only(seat if zone == pb.ZONE_HAND else to_seat), face_down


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
