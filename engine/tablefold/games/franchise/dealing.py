"""Moving cards, and who sees them move."""

from functools import lru_cache
from typing import TypeAlias

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import EVERYONE, NOBODY, Audience, Context, only
from tablefold.engine.kit import left_of, top
from tablefold.games.franchise.pieces import NO_COMPANY, SQUARES, Cards, cards_message, faces_part
from tablefold.games.franchise.state import State

Place: TypeAlias = tuple[pb.Zone.ValueType, int]
"""A zone, and the seat whose it is, or 0."""

DECK, TABLE, DISCARD = (pb.ZONE_DECK, 0), (pb.ZONE_TABLE, 0), (pb.ZONE_DISCARD, 0)


def hand(seat: int) -> Place:
    return pb.ZONE_HAND, seat


def all_cards(state: State) -> Cards:
    """F4"""
    cards = Cards(locations=SQUARES * state.config.location_copies)
    for company in state.companies:
        cards.actions += [(pb.EFFECT_INFLUENCE, company)] * 16
        cards.actions += [(pb.EFFECT_HQ, company), (pb.EFFECT_CITY, NO_COMPANY)] * 2
    return cards


def move(cards: Cards, source: Place, destination: Place, to: Audience, context: Context) -> None:
    face_down = _moved(source, destination, len(cards.actions), len(cards.locations))
    face_up = pb.CardsMoved()
    face_up.CopyFrom(face_down)
    face_up.cards.MergeFromString(faces_part(cards))
    context.emit(face_up, to=to, cover=None if to.public else face_down)


@lru_cache(maxsize=1024)
def _moved(source: Place, destination: Place, actions: int, locations: int) -> pb.CardsMoved:
    return pb.CardsMoved(
        source=pb.Place(zone=source[0], seat=source[1]),
        destination=pb.Place(zone=destination[0], seat=destination[1]),
        cards=pb.Cards(action_count=actions, location_count=locations),
    )


def shuffle(cards: Cards, context: Context) -> None:
    """Make these cards their decks. A kind of which there are none is left alone."""
    deck = Cards(context.chance.shuffled(cards.actions), context.chance.shuffled(cards.locations))
    face_down = pb.DeckShuffled(cards=cards_message(deck, face_up=False))
    face_up = pb.DeckShuffled(cards=cards_message(deck, face_up=True))
    context.emit(face_up, to=NOBODY, cover=face_down)


def draw(state: State, seat: int, count: int, to: Audience, context: Context) -> None:
    """F14. The first deal always leaves cards in both decks."""
    if not state.deck.actions:
        move(state.discard, DISCARD, DECK, EVERYONE, context)
        shuffle(Cards(actions=state.deck.actions), context)
    cards = Cards(top(state.deck.actions, count), top(state.deck.locations, count))
    move(cards, DECK, hand(seat), to, context)


def deal(state: State, context: Context) -> None:
    """F4"""
    shuffle(all_cards(state), context)
    for seat in state.playing:
        draw(state, seat, state.config.hand_size, only(seat), context)


def clear_table(state: State, context: Context) -> None:
    """F14"""
    move(Cards(actions=state.table.actions), TABLE, DISCARD, EVERYONE, context)
    move(Cards(locations=state.table.locations), TABLE, DECK, EVERYONE, context)
    shuffle(Cards(locations=state.deck.locations), context)


def draw_and_pass(state: State, context: Context) -> None:
    """F13"""
    playing = state.playing
    for seat in playing:
        draw(state, seat, 1, NOBODY, context)
    # Sorted, so that the order doesn't say which cards are new.
    hands = {seat: state.seats[seat].hand.in_order() for seat in playing}
    for seat, cards in hands.items():
        neighbour = left_of(seat, playing)
        move(cards, hand(seat), hand(neighbour), only(neighbour), context)


def return_hand(state: State, seat: int, context: Context) -> None:
    """F19"""
    move(state.seats[seat].hand.in_order(), hand(seat), DECK, only(seat), context)
    shuffle(state.deck, context)
