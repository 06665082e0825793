"""The ways in which the war ends, and the count."""

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import EVERYONE, Context, Outcome, Refused, rank
from tablefold.games.soldier_spy.cards import FACES, plain_strength
from tablefold.games.soldier_spy.codes import Ending, Why
from tablefold.games.soldier_spy.planning import require_no_plan
from tablefold.games.soldier_spy.state import State

_SHOWN_FACE_WORTH, _HIDDEN_FACE_WORTH = 25, 40
_ENDINGS = {
    pb.END_REASON_LAST_COMMANDER: (Ending.LAST_COMMANDER, "Only one army has a commander."),
    pb.END_REASON_NO_COMMANDERS: (Ending.NO_COMMANDERS, "No army has a commander."),
    pb.END_REASON_AGREED_TIE: (Ending.AGREED_TIE, "The players agree to a tie."),
    pb.END_REASON_AGREED_COUNT: (Ending.AGREED_COUNT, "The players agree to count their cards."),
    pb.END_REASON_STALEMATE: (Ending.STALEMATE, "No card has died for three turns."),
    pb.END_REASON_TIME_LIMIT: (Ending.TIME_LIMIT, "Time is up."),
    pb.END_REASON_LAST_PLAYER: (Ending.LAST_PLAYER, "Everyone else has left the match."),
}


def cancel_attacks(state: State, context: Context) -> None:
    while state.round.attacks:
        context.emit(pb.AttackCancelled(), to=EVERYONE)


def end(state: State, reason: pb.EndReason.ValueType, context: Context) -> None:
    """S35"""
    cancel_attacks(state, context)
    context.emit(pb.WarEnded(reason=reason), to=EVERYONE)


def end_if_decided(state: State, context: Context) -> bool:
    """S34, C4"""
    commanded = sum(map(state.is_commanded, state.playing))
    if len(state.playing) == 1:
        end(state, pb.END_REASON_LAST_PLAYER, context)
    elif commanded == 1:
        end(state, pb.END_REASON_LAST_COMMANDER, context)
    elif commanded == 0:
        end(state, pb.END_REASON_NO_COMMANDERS, context)
    return bool(state.ending)


def propose_stop(state: State, seat: int, tie: bool, context: Context) -> None:
    """S36"""
    require_no_plan(state)
    if state.round.proposed:
        raise Refused(Why.ALREADY_PROPOSED, "You may propose to stop once in your round.")
    asked = [other for other in state.playing if other != seat and state.army(other)]
    context.emit(pb.StopProposed(seat=seat, tie=tie, asked=asked), to=EVERYONE)
    stop_if_agreed(state, context)


def answer_stop(state: State, seat: int, accept: bool, context: Context) -> None:
    context.emit(pb.StopAnswered(seat=seat, accepted=accept), to=EVERYONE)
    stop_if_agreed(state, context)


def stop_if_agreed(state: State, context: Context) -> None:
    if (stop := state.round.stop) and not stop.waiting:
        end(state, pb.END_REASON_AGREED_TIE if stop.tie else pb.END_REASON_AGREED_COUNT, context)


def appraise(state: State) -> dict[int, float]:
    """Face cards decide the war, and one that has been shown is the first to be hunted."""
    worths = dict.fromkeys(state.seats, 0.0)
    for seat in filter(state.is_commanded, state.playing):
        for piece in state.army(seat):
            worths[seat] += plain_strength(piece.card)
            if piece.card in FACES:
                worths[seat] += _SHOWN_FACE_WORTH if piece.shown else _HIDDEN_FACE_WORTH
    return worths


def outcome(state: State) -> Outcome | None:
    """S34-S36"""
    if not state.ending:
        return None
    scores = {s: sum(plain_strength(piece.card) for piece in state.army(s)) for s in state.seats}
    is_tie = state.ending == pb.END_REASON_AGREED_TIE
    merit = {
        seat: (score > 0,) if is_tie else (state.is_commanded(seat), score)
        for seat, score in scores.items()
    }
    return rank(*_ENDINGS[state.ending], scores, resigned=state.resigned, merit=merit)
