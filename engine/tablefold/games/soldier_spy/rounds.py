"""Rounds and turns: the clearing, and who goes next."""

from collections.abc import Sequence

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import EVERYONE, Context
from tablefold.games.soldier_spy import ballistas, ending, environment
from tablefold.games.soldier_spy.showing import public, unit_message
from tablefold.games.soldier_spy.state import State

QUIET_TURNS_TO_STALEMATE = 3


def _first_to_play(state: State, seats: Sequence[int]) -> int:
    """S36, S37: or zero."""
    return next((seat for seat in seats if seat not in state.resigned and state.army(seat)), 0)


def start_turn(state: State, context: Context) -> None:
    context.emit(pb.TurnStarted(turn=state.turn + 1), to=EVERYONE)
    context.emit(pb.RoundStarted(seat=_first_to_play(state, state.order)), to=EVERYONE)


def _clear(state: State, context: Context) -> None:
    """S21"""
    units = sorted(state.units())
    gone = [piece for piece in state.pieces.values() if piece.dead]
    gone += ballistas.hand_over(state, context)
    if gone:
        context.emit(pb.CardsCleared(cards=map(public, gone)), to=EVERYONE)
    left = state.units()
    for unit in units:
        if unit not in left:
            context.emit(pb.UnitDestroyed(unit=unit_message(unit)), to=EVERYONE)


def end_round(state: State, context: Context) -> None:
    """S31, S34, S36"""
    _clear(state, context)
    if ending.end_if_decided(state, context):
        return
    following = _first_to_play(state, state.order[state.order.index(state.round.seat) + 1 :])
    if not following and state.turn - state.last_death_turn >= QUIET_TURNS_TO_STALEMATE:
        ending.end(state, pb.END_REASON_STALEMATE, context)
        return
    draws = state.config.environment
    if draws == pb.ENVIRONMENT_EACH_ROUND or (draws == pb.ENVIRONMENT_EACH_TURN and not following):
        environment.draw(state, context)
    if following:
        context.emit(pb.RoundStarted(seat=following), to=EVERYONE)
    else:
        start_turn(state, context)
