"""What a viewer knows or can deduce, and the other tables that would look the same to them."""

from collections import Counter
from collections.abc import Iterable

from google.protobuf.message import Message

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import Chance, sees
from tablefold.engine.kit import JOKER, Card
from tablefold.games.soldier_spy import plans
from tablefold.games.soldier_spy.cards import BALLISTAS, CLUBS, DIAMONDS, FACES, NUMBERS, ROLES
from tablefold.games.soldier_spy.combat import MAX_WAGER
from tablefold.games.soldier_spy.state import Piece, Plan, State

# A deal fails only where clues compete for the same few cards, so nearly always the first fits.
_MOST_DEALS = 10_000


def knows(viewer: int, piece: Piece) -> bool:
    return piece.shown or sees(viewer, piece.seat) or viewer in piece.seen_by


def _may_hide_a_plan(state: State, viewer: int) -> bool:
    """Nobody else can tell a plan from one that was dropped."""
    seat = state.round.seat
    return state.phase == pb.PHASE_ROUND and not sees(viewer, seat) and state.secret_steps[seat] > 0


def _hides_a_wager(state: State, viewer: int) -> bool:
    is_sealed = bool(state.round.attacks) and state.attack.sealed_wager is not None
    return is_sealed and not sees(viewer, state.target.seat)


def hidden_parts(state: State, viewer: int) -> dict[str, object]:
    parts: dict[str, object] = {
        "environment deck": state.deck,
        "face-down cards": [p.card for p in state.pieces.values() if not knows(viewer, p)],
    }
    if _may_hide_a_plan(state, viewer):
        parts["plan"] = state.round.plan
    if _hides_a_wager(state, viewer):
        parts["sealed wager"] = state.attack.sealed_wager
    return parts


def reveals(fact: Message, viewer: int) -> bool:
    if isinstance(fact, pb.ArmyArranged):
        return fact.seat == viewer and not fact.chosen
    if isinstance(fact, pb.CardSeen):
        return fact.seat == viewer
    if isinstance(fact, pb.CardShown | pb.SuitShown):
        return fact.card.seat != viewer
    # These two carry out a plan, and so show the others what it was.
    if isinstance(fact, pb.AttackDeclared):
        return fact.attackers[0].seat != viewer
    if isinstance(fact, pb.CardKilled) and not fact.killers:
        return fact.card.seat != viewer
    return isinstance(fact, pb.TieBreakTurned | pb.EnvironmentDrawn | pb.WagerMade)


def resample_hidden(state: State, viewer: int, chance: Chance) -> None:
    """Draw afresh all that the viewer doesn't know. The result owes nothing to what was there."""
    _redeal(state, viewer, chance)
    if _may_hide_a_plan(state, viewer):
        state.round.plan = _any_plan(state, chance)
    if _hides_a_wager(state, viewer):
        state.attack.sealed_wager = chance.between(0, MAX_WAGER)


def _any_plan(state: State, chance: Chance) -> Plan | None:
    plan = chance.choice([None, *plans.openings(state)])
    while plan and (helper := chance.choice([None, *plans.joiners(state, plan)])):
        plan = plans.joined(plan, helper)
    return plan


def _redeal(state: State, viewer: int, chance: Chance) -> None:
    units = state.units()
    unknown = [[piece for piece in unit if not knows(viewer, piece)] for unit in units.values()]
    # S1: how many face cards a unit hides is public.
    hiding = [(pieces, sum(piece.card in FACES for piece in pieces)) for pieces in unknown]
    # S30: a unit that had only Ballistas would have been cleared.
    crewed = [pieces for (seat, _), pieces in units.items() if seat not in state.out_of_play]
    seen_in_deck = Counter(state.environment_seen) - Counter(state.drawn)
    spare = (Counter(state.deck) - seen_in_deck).elements()
    pool = sorted([*spare, *(piece.card for pieces in unknown for piece in pieces)])
    # Clubs are turned face up when setup ends (S4).
    never = {card for card in pool if card == JOKER or (state.first and ROLES[card] == CLUBS)}
    # Those with a clue go first, while the cards that fit them are still there.
    order = sorted(
        (piece for pieces in unknown for piece in pieces),
        key=lambda piece: (not piece.suit_shown, not piece.exchanged, not piece.not_diamond),
    )
    for _ in range(_MOST_DEALS):
        faces = {
            piece.handle
            for pieces, count in hiding
            if count
            for piece in chance.shuffled(p for p in pieces if not p.exchanged)[:count]
        }
        cards = chance.shuffled(card for card in pool if card not in never)
        if _deal(order, faces, cards) and all(map(_has_crew, crewed)):
            cards += (card for card in pool if card in never)
            state.deck = chance.shuffled([*seen_in_deck.elements(), *cards])
            return
    raise ValueError("No deal of the face-down cards fits what has been seen of them.")


def _deal(pieces: Iterable[Piece], faces: set[int], cards: list[Card]) -> bool:
    """Give each piece the first card that fits it, and say whether all had one."""
    for piece in pieces:
        is_face = piece.handle in faces
        card = next((c for c in cards if (c in FACES) == is_face and _could_be(piece, c)), None)
        if card is None:
            return False
        cards.remove(card)
        piece.card = card
    return True


def _could_be(piece: Piece, card: Card) -> bool:
    """S9, S18, S24: by what has been seen of this one card."""
    if piece.suit_shown and ROLES[card] != ROLES[piece.card]:
        return False
    if piece.not_diamond and ROLES[card] == DIAMONDS:
        return False
    return card in NUMBERS or not piece.exchanged


def _has_crew(unit: list[Piece]) -> bool:
    return any(piece.card not in BALLISTAS for piece in unit)
