"""Hiding behind Ballistas, and what becomes of those that lose their crew."""

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import EVERYONE, Context, Refused
from tablefold.games.soldier_spy.cards import BALLISTAS, DIAMONDS, SPADES
from tablefold.games.soldier_spy.codes import Why
from tablefold.games.soldier_spy.showing import public, show, unit_message
from tablefold.games.soldier_spy.state import Piece, State, Unit


def shelters(state: State) -> list[Piece]:
    """S28, S32"""
    if state.attack.hidden_card or state.lead.suit == SPADES or state.effect == pb.EFFECT_STORM:
        return []
    target = state.target
    return [p for p in state.members(target.unit) if p.card in BALLISTAS and p is not target]


def hide(state: State, seat: int, handle: int, context: Context) -> None:
    """S9, S27, S28"""
    ballista, target = state.own(seat, handle), state.target
    if ballista not in shelters(state):
        raise Refused(
            Why.WRONG_CARD,
            "The target may hide once, behind a Ballista of its unit, but not from a Spade or in a "
            "Storm.",
        )
    show(ballista, context)
    if reinforced := target.suit == DIAMONDS:
        show(target, context)
    hidden = pb.TargetHidden(card=public(target), ballista=public(ballista), reinforced=reinforced)
    context.emit(hidden, to=EVERYONE)


def _has_crew(state: State, unit: Unit) -> bool:
    return any(piece.card not in BALLISTAS for piece in state.members(unit))


def hand_over(state: State, context: Context) -> list[Piece]:
    """S30, S37: move Ballistas with no crew to their victors. Gives those that nobody won."""
    victors, spared = state.round.victors, state.out_of_play
    fallen = [unit for unit in victors if unit[0] not in spared and not _has_crew(state, unit)]
    stranded = [piece for unit in fallen for piece in state.members(unit)]
    for ballista in stranded:
        show(ballista, context)
    discarded = []
    for ballista in stranded:
        victor = victors[ballista.unit]
        if victor is None or victor[0] in spared or not _has_crew(state, victor):
            discarded.append(ballista)
        else:
            captured = pb.BallistaCaptured(
                ballista=public(ballista), destination=unit_message(victor)
            )
            context.emit(captured, to=EVERYONE)
    return discarded
