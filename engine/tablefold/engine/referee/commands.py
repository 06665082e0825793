"""The way into a match for a seat's or the host's command: retries, deadlines and races first."""

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.move_pb2 import Move, MoveResult
from tablefold.engine.referee import claims, moves
from tablefold.engine.referee.draft import Cause
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.requests import AnyCommand, digest_of, id_of
from tablefold.engine.referee.timers import is_due, tick
from tablefold.engine.rules.errors import MatchError, invalid
from tablefold.engine.rules.wording import plain

MAX_REQUEST_ID_BYTES = 64


def execute(
    match: FoldedMatch, seat: int, command: AnyCommand, time_micros: int
) -> MoveResult | int:
    """Decide a move or a leave of `seat`, or with seat 0 an order of the host's.

    The answer is the verdict, or the number of a claim, whose verdict a repeat gets once its
    window has closed. Whatever was overdue happens first. A `MatchError` appends nothing more.
    """
    while is_due(match, time_micros):
        tick(match, time_micros)
    request_id = id_of(command)
    if len(request_id.encode()) > MAX_REQUEST_ID_BYTES:
        raise invalid(f"request_id is over {MAX_REQUEST_ID_BYTES} bytes.")
    key, content = digest = digest_of(match.sender(seat), command)
    if seq := match.history.requests.find(key):
        return _repeat(match, seq, request_id, content)
    if isinstance(command, Move):
        _check(match, command, request_id)
    elif command.HasField("leave") and (seq := claims.queued_leave(match, seat)):
        return seq

    cause = Cause(time_micros, seat, command, digest=digest)
    result: MoveResult | None
    if match.lag_micros:
        clock = match.clock_at(time_micros)
        cause.moment_micros = claims.moment_of(match, command, clock)
        decide = claims.queue if claims.must_queue(match, command, clock) else moves.decide
        result = decide(match, command, cause)
    else:
        result = moves.decide(match, command, cause)
    if result is None:
        return match.seq
    result.request_id = request_id
    return result


def verdict_of(match: FoldedMatch, seq: int, request_id: str) -> MoveResult | None:
    """The verdict on the command that event `seq` logged, unless its window is still open."""
    history = match.history
    if seq > match.released_seq:
        return None
    seq = history.settled_by.get(seq, seq)
    result = MoveResult(request_id=request_id)
    if seq in history.verdicts:
        result.MergeFrom(history.verdicts[seq])
    else:
        result.accepted.CopyFrom(history.cursor(seq))
    return result


def _repeat(match: FoldedMatch, seq: int, request_id: str, content: int) -> MoveResult | int:
    if match.history.requests.contents[seq - 1] != content:
        raise MatchError(
            errors_pb2.ERROR_REASON_REQUEST_ID_REUSED,
            f"Request id '{plain(request_id)}' was used for something else. Make a new one.",
        )
    result = verdict_of(match, seq, request_id)
    if result is None:
        return seq
    result.duplicate = True
    return result


def _check(match: FoldedMatch, move: Move, request_id: str) -> None:
    if not request_id:
        raise invalid("A move needs a request_id: any text that is new for this seat.")
    seen = move.seen
    if seq := seen.seq:
        if seq != match.seq or seen.mark != match.mark:
            match.history.check(seen)
    elif move.HasField("action"):
        raise invalid("An action needs `seen`: the cursor of the last event that you received.")
