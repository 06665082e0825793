"""The environment deck, and what its cards do to Strength."""

from collections.abc import Iterable

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1 import cards_pb2
from tablefold.engine import EVERYONE, NOBODY, Context
from tablefold.engine.kit import Card, card_message, card_messages, rank_of, suit_of
from tablefold.games.soldier_spy.cards import NUMBERS, plain_strength
from tablefold.games.soldier_spy.state import Piece, State

HIGHEST_RALLIED = 5
RALLY_BONUS = 3
FATIGUE_PENALTY = 2
ECLIPSE_TOTAL = 12

_EFFECTS = {
    cards_pb2.RANK_ACE: pb.EFFECT_STORM,
    cards_pb2.RANK_JACK: pb.EFFECT_FOG,
    cards_pb2.RANK_QUEEN: pb.EFFECT_MANOEUVRES,
    cards_pb2.RANK_KING: pb.EFFECT_OPEN_GROUND,
    cards_pb2.RANK_JOKER: pb.EFFECT_ECLIPSE,
}


def effect_of(card: Card) -> pb.Effect.ValueType:
    """S32"""
    rank = rank_of(card)
    return _EFFECTS.get(rank, pb.EFFECT_RALLY if rank <= HIGHEST_RALLIED else pb.EFFECT_FATIGUE)


def strength(state: State, piece: Piece) -> int:
    """S7, S32: a card's Strength in a fight."""
    plain = plain_strength(piece.card)
    if state.effect == pb.EFFECT_ECLIPSE and piece.card in NUMBERS:
        return ECLIPSE_TOTAL - plain
    if piece.suit == suit_of(state.environment):
        if state.effect == pb.EFFECT_RALLY and plain <= HIGHEST_RALLIED:
            return plain + RALLY_BONUS
        if state.effect == pb.EFFECT_FATIGUE:
            return max(1, plain - FATIGUE_PENALTY)
    return plain


def shuffle(cards: Iterable[Card], context: Context) -> None:
    deck = context.chance.shuffled(cards)
    shuffled = pb.DeckShuffled(count=len(deck), cards=card_messages(deck))
    context.emit(shuffled, to=NOBODY, cover=pb.DeckShuffled(count=len(deck)))


def draw(state: State, context: Context) -> None:
    """S31"""
    if not state.deck:
        shuffle(state.drawn, context)
    card = state.deck[-1]
    context.emit(pb.EnvironmentDrawn(card=card_message(card), effect=effect_of(card)), to=EVERYONE)
