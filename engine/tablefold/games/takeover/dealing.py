"""Moving cards, and who sees them move."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TypeAlias

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.engine import EVERYONE, NOBODY, Audience, Context, only
from tablefold.engine.kit import Card, card_messages, standard_deck, top
from tablefold.games.takeover.state import HAND_SIZE, State

Zone: TypeAlias = pb.Zone.ValueType

DECK = pb.Place(zone=pb.ZONE_DECK)
BATTLEFIELD = pb.Place(zone=pb.ZONE_BATTLEFIELD)
OUT = pb.Place(zone=pb.ZONE_OUT)


@cache
def hand(seat: int) -> pb.Place:
    return pb.Place(zone=pb.ZONE_HAND, seat=seat)


@cache
def spoils(seat: int) -> pb.Place:
    return pb.Place(zone=pb.ZONE_SPOILS, seat=seat)


def all_cards(config: pb.Config) -> list[Card]:
    return standard_deck(config.jokers_per_deck) * config.decks


def move(cards: Sequence[Card], source: pb.Place, destination: pb.Place, context: Context) -> None:
    """Cards are face up on their way to or from the Battlefield. Otherwise only a holder sees."""
    if not cards:
        return
    route = source.zone, source.seat, destination.zone, destination.seat
    face_up, audience, face_down = _moved(tuple(cards), *route)
    context.emit(face_up, to=audience, cover=face_down)


# Most moves are of one card, and making their messages took a quarter of a simulated step.
@lru_cache(maxsize=1024)
def _moved(
    cards: tuple[Card, ...], zone: Zone, seat: int, to_zone: Zone, to_seat: int
) -> tuple[pb.CardsMoved, Audience, pb.CardsMoved | None]:
    source, destination = pb.Place(zone=zone, seat=seat), pb.Place(zone=to_zone, seat=to_seat)
    face_down = pb.CardsMoved(source=source, destination=destination, count=len(cards))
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
