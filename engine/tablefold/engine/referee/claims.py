"""Reaction arbitration: commands queue in a window, and are decided in order of their moments."""

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.errors_pb2 import Error
from tablefold.api.v1.move_pb2 import Move, MoveResult
from tablefold.engine.referee import moves
from tablefold.engine.referee.draft import Cause, Draft
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.requests import AnyCommand
from tablefold.engine.referee.table import PLAYING
from tablefold.engine.referee.window import Claim
from tablefold.engine.rules.audience import NOBODY, only
from tablefold.engine.rules.errors import DamagedLog, FaultHandler, GameFault, MatchError


def _is_contested(match: FoldedMatch, command: AnyCommand) -> bool:
    if not isinstance(command, Move) or not command.HasField("action"):
        return False
    return type(match.codec.action(command.action)) in match.game.contested


def moment_of(match: FoldedMatch, command: AnyCommand, clock: int) -> int:
    """When a command counts as made: as reported, but within the lag before its arrival."""
    if not isinstance(command, Move) or not command.HasField("reaction_micros"):
        return clock
    if not _is_contested(match, command):
        return clock
    reported = match.history.clocks[command.seen.seq - 1] + command.reaction_micros
    return min(clock, max(reported, clock - match.lag_micros))


def must_queue(match: FoldedMatch, command: AnyCommand, clock: int) -> bool:
    if match.table.window is not None:
        return True
    if match.table.status != PLAYING:
        return False
    # A deadline is held for the lag, in case an earlier claim is still on its way.
    overdue = any(0 < prompt.due_clock_micros <= clock for prompt in match.open_prompts)
    return overdue or _is_contested(match, command)


def queued_leave(match: FoldedMatch, seat: int) -> int:
    """The claim of a seat that has asked to leave, or 0."""
    window = match.table.window
    return 0 if window is None else window.leaves.get(seat, 0)


def queue(match: FoldedMatch, command: AnyCommand, cause: Cause) -> MoveResult | None:
    """Log a claim, unless the command would not be accepted even now.

    Turning those down at once keeps a refusal from opening a window or showing in the log.
    """
    before = match.seq
    with match.savepoint():
        trial = moves.decide(match, command, cause)
        if match.seq == before or (trial.HasField("race_lost") and match.table.window is None):
            return trial
        match.rewind(before)
    with Draft(match, event_pb2.EVENT_KIND_CLAIM, cause):
        return None


def settle(
    match: FoldedMatch, claim: Claim, time_micros: int, on_fault: FaultHandler | None
) -> None:
    """Decide a claim. Whatever the verdict, exactly one event records it."""
    cause = Cause(time_micros, claim.seat, claim.command, claim.moment_micros, claim.seq)
    before = match.seq
    try:
        with match.savepoint():
            result = moves.decide(match, claim.command, cause)
    except DamagedLog:
        raise
    except MatchError as error:
        if on_fault is not None and isinstance(error, GameFault):
            on_fault(error)
        result = MoveResult(error=Error(reason=error.reason, message=error.message))
    if match.seq == before:
        with Draft(match, event_pb2.EVENT_KIND_VOID, cause) as draft:
            sender = only(claim.seat) if claim.seat else NOBODY
            draft.emit(event_pb2.ClaimDropped(result=result), to=sender)
