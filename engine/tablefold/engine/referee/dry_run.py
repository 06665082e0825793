"""Whether a move would be accepted, found without deciding what would follow from it."""

from contextlib import suppress

from google.protobuf.message import Message

from tablefold.api.v1.move_pb2 import Move, Refusal
from tablefold.api.v1.play_pb2 import CheckMoveResponse
from tablefold.engine.referee import given, moves
from tablefold.engine.referee.draft import Cause
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.table import PLAYING
from tablefold.engine.rules.audience import Audience
from tablefold.engine.rules.chance import Chance
from tablefold.engine.rules.context import Context
from tablefold.engine.rules.errors import GameFault, Refused


class _Accepted(BaseException):
    """Not an `Exception`, so that no game catches it."""


class _Rehearsal(Context):
    """A game makes every check before its first fact, so it is stopped there.

    Its chance is not the match's, and so neither an answer nor its timing can tell of that.
    """

    def __init__(self, match: FoldedMatch, seen: int, time_micros: int) -> None:
        self.seq, self.seen, self.rules_version = match.seq + 1, seen, match.rules_version
        self.clock_micros, self._open_prompts = match.clock_at(time_micros), match.open_prompts
        self.chance = Chance.from_seed("dry run")
        given.count_on(self, match)

    def emit(self, fact: Message, *, to: Audience, cover: Message | None = None) -> None:
        raise _Accepted


def check(match: FoldedMatch, seat: int, move: Move, time_micros: int) -> CheckMoveResponse:
    """It raises what the move itself would. It takes no account of an open window's claims."""
    answer = CheckMoveResponse(cursor=match.cursor)
    try:
        if not move.HasField("action"):
            moves.check_other_move(match, seat, move)
            return answer
        if move.seen.seq:
            match.history.check(move.seen)
        action, seen = match.codec.action(move.action), move.seen.seq or match.seq
        cause = Cause(time_micros, seat)
        if seen < match.seq and (lost := moves.lost_race(match, action, seen, cause)):
            answer.race_lost.CopyFrom(lost)
        else:
            moves.require_play(match, seat, PLAYING)
            _rehearse(match, seat, action, _Rehearsal(match, seen, time_micros))
    except Refused as refused:
        answer.refused.CopyFrom(Refusal(reason=refused.reason, message=refused.message))
    return answer


def _rehearse(match: FoldedMatch, seat: int, action: Message, context: Context) -> None:
    try:
        with suppress(_Accepted):
            match.game.decide(match.table.state, seat, action, context)
    except Refused:
        raise
    except Exception as error:
        raise GameFault(match.game.id) from error
