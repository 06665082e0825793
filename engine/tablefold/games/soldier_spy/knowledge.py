"""What a viewer knows or can deduce, and the other tables that would look the same to them."""

from collections import Counter

from google.protobuf.message import Message

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import Chance, sees
from tablefold.engine.kit import JOKER, Card
from tablefold.games.soldier_spy.cards import BALLISTAS, CLUBS, DIAMONDS, FACES, NUMBERS, ROLES
from tablefold.games.soldier_spy.plans import could_be_made
from tablefold.games.soldier_spy.state import Piece, State

_SWAPS_FOR_EACH_CARD = 3


def knows(viewer: int, piece: Piece) -> bool:
    return piece.shown or sees(viewer, piece.seat) or viewer in piece.seen_by


def hidden_parts(state: State, viewer: int) -> dict[str, object]:
    parts: dict[str, object] = {
        "environment deck": state.deck,
        "face-down cards": [p.card for p in state.pieces.values() if not knows(viewer, p)],
    }
    if state.round.plan and viewer != state.round.seat:
        parts["plan"] = state.round.plan
    return parts


def reveals(fact: Message, viewer: int) -> bool:
    if isinstance(fact, pb.ArmyArranged):
        return fact.seat == viewer and not fact.chosen
    if isinstance(fact, pb.CardSeen):
        return fact.seat == viewer
    if isinstance(fact, pb.CardShown | pb.SuitShown):
        return fact.card.seat != viewer
    return isinstance(fact, pb.TieBreakTurned | pb.EnvironmentDrawn)


def resample_hidden(state: State, viewer: int, chance: Chance) -> None:
    """Swap unknown cards at random, wherever nothing that the viewer has seen rules it out."""
    unknown = [piece for piece in state.pieces.values() if not knows(viewer, piece)]
    seen_in_deck = Counter(state.environment_seen) - Counter(state.drawn)
    spare = sorted((Counter(state.deck) - seen_in_deck).elements())
    units = state.units()
    for piece in unknown * _SWAPS_FOR_EACH_CARD:
        mates, index = units[piece.unit], chance.below(len(unknown) + len(spare))
        # A face card can change places with a number card only in its own unit.
        if mate := chance.choice([None, *(p for p in mates if not knows(viewer, p))]):
            _swap(state, piece, mate)
        if index < len(unknown):
            other = unknown[index]
            if _suits_unit(mates, piece, other.card) and _suits_unit(
                units[other.unit], other, piece.card
            ):
                _swap(state, piece, other)
        else:
            index -= len(unknown)
            if _could_be(state, piece, spare[index]) and _suits_unit(mates, piece, spare[index]):
                piece.card, spare[index] = spare[index], piece.card
    state.deck = chance.shuffled([*seen_in_deck.elements(), *spare])
    plan = state.round.plan
    # Nobody else can tell a plan from one that was dropped.
    if plan and viewer != state.round.seat and not (chance.below(4) and could_be_made(state, plan)):
        state.round.plan = None


def _swap(state: State, one: Piece, other: Piece) -> None:
    if _could_be(state, one, other.card) and _could_be(state, other, one.card):
        one.card, other.card = other.card, one.card


def _could_be(state: State, piece: Piece, card: Card) -> bool:
    """S4, S9, S18, S24: by what has been seen of this one card."""
    if card == JOKER or (state.first and ROLES[card] == CLUBS):
        return False
    if piece.suit_shown and ROLES[card] != ROLES[piece.card]:
        return False
    if piece.not_diamond and ROLES[card] == DIAMONDS:
        return False
    return card in NUMBERS or not piece.exchanged


def _suits_unit(unit: list[Piece], piece: Piece, card: Card) -> bool:
    """S1, S30: a unit has one face card, and would have been cleared if it had only Ballistas."""
    if (card in FACES) != (piece.card in FACES):
        return False
    return card not in BALLISTAS or any(p.card not in BALLISTAS for p in unit if p is not piece)
