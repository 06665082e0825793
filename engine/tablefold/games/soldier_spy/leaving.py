"""A player who leaves (S37)."""

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import EVERYONE, Context
from tablefold.games.soldier_spy import ending, rounds, setup
from tablefold.games.soldier_spy.state import State


def withdraw(state: State, seat: int, context: Context) -> None:
    context.emit(pb.SeatWithdrawn(seat=seat), to=EVERYONE)
    if seat == state.round.seat:
        ending.cancel_attacks(state, context)
        rounds.end_round(state, context)
    elif not ending.end_if_decided(state, context):
        if state.phase == pb.PHASE_SETUP:
            setup.open_if_arranged(state, context)
        if seat in state.out_of_play:
            _cancel_attacks_on(state, seat, context)
        ending.stop_if_agreed(state, context)


def _cancel_attacks_on(state: State, seat: int, context: Context) -> None:
    """A split gets its action back only if neither of its parts is resolved."""
    attacks = state.round.attacks
    for index, attack in reversed(list(enumerate(attacks))):
        if state.pieces[attack.target].seat == seat:
            returned = len(attacks) == 1 and bool(attack.spent)
            context.emit(pb.AttackCancelled(index=index, actions_returned=returned), to=EVERYONE)
