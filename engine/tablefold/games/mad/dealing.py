"""Moving cards, who sees them move, and filling a hand."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import EVERYONE, NOBODY, Audience, Context, Refused, only
from tablefold.engine.kit import top
from tablefold.games.mad.cards import DECK_OF, DECKS, Card, Deck
from tablefold.games.mad.codes import Why
from tablefold.games.mad.state import Player, State

HAND_PLACES = 5
POWER_UP_PLACES = 2

Place: TypeAlias = tuple[pb.Zone.ValueType, int, int]
"""A zone, with its seat and its nuke, or 0 for each."""

DECK, DISCARD = (pb.ZONE_DECK, 0, 0), (pb.ZONE_DISCARD, 0, 0)


def hand(seat: int) -> Place:
    return pb.ZONE_HAND, seat, 0


def shelter(seat: int) -> Place:
    return pb.ZONE_SHELTER, seat, 0


def on_nuke(nuke: int) -> Place:
    return pb.ZONE_NUKE, 0, nuke


def move(cards: Sequence[Card], source: Place, destination: Place, context: Context) -> None:
    for face_up, audience, face_down in _moves(tuple(cards), source, destination):
        context.emit(face_up, to=audience, cover=face_down)


@lru_cache(maxsize=4096)
def _moves(
    cards: tuple[Card, ...], source: Place, destination: Place
) -> list[tuple[pb.CardsMoved, Audience, pb.CardsMoved | None]]:
    """One fact for each deck. A draw is seen by its holder alone; any other move is face up."""
    is_draw, moves = destination[0] == pb.ZONE_HAND, []
    audience = only(destination[1]) if is_draw else EVERYONE
    for deck in DECKS:
        if moved := [card for card in cards if DECK_OF[card] == deck]:
            face_down = pb.CardsMoved(
                source=_place(source), destination=_place(destination), count=len(moved), deck=deck
            )
            face_up = pb.CardsMoved(cards=moved)
            face_up.MergeFrom(face_down)
            moves.append((face_up, audience, face_down if is_draw else None))
    return moves


def _place(place: Place) -> pb.Place:
    return pb.Place(zone=place[0], seat=place[1], nuke=place[2])


def shuffle(deck: Deck, cards: Sequence[Card], context: Context) -> None:
    shuffled = pb.DeckShuffled(deck=deck, count=len(cards), cards=context.chance.shuffled(cards))
    context.emit(shuffled, to=NOBODY, cover=pb.DeckShuffled(deck=deck, count=len(cards)))


def draw(state: State, seat: int, deck: Deck, count: int, context: Context) -> None:
    """M1: as many as the deck and its discards can give."""
    cards = top(state.decks[deck], count)
    move(cards, DECK, hand(seat), context)
    if len(cards) < count and state.discards[deck]:
        move(state.discards[deck], DISCARD, DECK, context)
        shuffle(deck, state.decks[deck], context)
        move(top(state.decks[deck], count - len(cards)), DECK, hand(seat), context)


def empty_places(player: Player) -> int:
    """M5"""
    return HAND_PLACES - len(player.hand[pb.DECK_ATTACK]) - len(player.hand[pb.DECK_DEFENCE])


def fill_hand(state: State, seat: int, attack_cards: int, context: Context) -> None:
    """M5"""
    player = state.players[seat]
    if attack_cards > (most := empty_places(player)):
        raise Refused(Why.BAD_DRAW, f"Your hand has room for {most}, not {attack_cards}.")
    draw(state, seat, pb.DECK_ATTACK, attack_cards, context)
    draw(state, seat, pb.DECK_DEFENCE, empty_places(player), context)
    power_ups = POWER_UP_PLACES - len(player.hand[pb.DECK_POWER_UP])
    draw(state, seat, pb.DECK_POWER_UP, power_ups, context)
