"""Moving cards, who sees them move, and filling a hand."""

from collections.abc import Sequence

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import EVERYONE, NOBODY, Context, Refused, only
from tablefold.engine.kit import top
from tablefold.games.mad.cards import DECK_OF, DECKS, Card, Deck
from tablefold.games.mad.codes import Why
from tablefold.games.mad.state import Player, State

HAND_PLACES = 5
POWER_UP_PLACES = 2

DECK = pb.Place(zone=pb.ZONE_DECK)
DISCARD = pb.Place(zone=pb.ZONE_DISCARD)


def hand(seat: int) -> pb.Place:
    return pb.Place(zone=pb.ZONE_HAND, seat=seat)


def shelter(seat: int) -> pb.Place:
    return pb.Place(zone=pb.ZONE_SHELTER, seat=seat)


def on_nuke(nuke: int) -> pb.Place:
    return pb.Place(zone=pb.ZONE_NUKE, nuke=nuke)


def move(cards: Sequence[Card], source: pb.Place, destination: pb.Place, context: Context) -> None:
    """One fact for each deck. A draw is seen by its holder alone; any other move is face up."""
    by_deck = [(deck, [card for card in cards if DECK_OF[card] == deck]) for deck in DECKS]
    for deck, moved in by_deck:
        if not moved:
            continue
        face_down = pb.CardsMoved(
            source=source, destination=destination, count=len(moved), deck=deck
        )
        face_up = pb.CardsMoved(cards=moved)
        face_up.MergeFrom(face_down)
        if destination.zone == pb.ZONE_HAND:
            context.emit(face_up, to=only(destination.seat), cover=face_down)
        else:
            context.emit(face_up, to=EVERYONE)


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
