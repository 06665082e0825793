"""Telling a player's moves from those of the bot that stands in for them."""

from tablefold.api.v1.move_pb2 import ComeBack, Move
from tablefold.engine.referee import commands, dry_run
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.requests import ON_RETURN, AnyCommand, key_of, require_callers_id


def admit(match: FoldedMatch, seat: int, command: AnyCommand, time_micros: int) -> AnyCommand:
    """Give the command to decide, after at most one event that gives the seat back.

    A stand-in's move comes in a `Command`, which no caller can send. A player's accepted action
    gives the seat back by itself. Any other must too, or one whom the bot keeps beating to it
    could never return.
    """
    if not isinstance(command, Move):
        return command.move if command.HasField("move") else command
    require_callers_id(command.request_id)
    if not (match.table.seats[seat].stood_in and command.HasField("action")):
        return command
    is_retry = match.history.requests.find(key_of(match.sender(seat), command.request_id))
    if not is_retry and dry_run.check(match, seat, command, time_micros).WhichOneof("verdict"):
        back = Move(request_id=f"{ON_RETURN}{match.released_seq}", come_back=ComeBack())
        commands.execute(match, seat, back, time_micros)
    return command
