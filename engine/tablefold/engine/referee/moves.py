"""Deciding one command against the match as it stands."""

from google.protobuf.message import Message

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.move_pb2 import Move, MoveResult, RaceLost, Refusal
from tablefold.engine.referee import lobby, orders
from tablefold.engine.referee.draft import Cause, Draft
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.requests import AnyCommand
from tablefold.engine.referee.table import LOBBY, PAUSED, PLAYING
from tablefold.engine.rules.audience import EVERYONE
from tablefold.engine.rules.errors import GameFault, Refused, invalid

# Without a bound, a player could talk a match up to its event limit to escape a loss.
MAX_TALKS_A_SEAT = 500


def decide(match: FoldedMatch, command: AnyCommand, cause: Cause) -> MoveResult:
    """Append at most one event, and give the verdict, without its request id."""
    try:
        if isinstance(command, Move):
            if lost := _move(match, command, cause):
                return MoveResult(race_lost=lost)
        elif command.HasField("order"):
            orders.obey(match, command, cause)
        elif command.HasField("leave"):
            _leave(match, cause)
        else:
            raise invalid("That is not a move, an order or a leave.")
    except Refused as refused:
        return MoveResult(refused=Refusal(reason=refused.reason, message=refused.message))
    result = MoveResult()
    accepted = result.accepted
    accepted.seq, accepted.mark = match.seq, match.mark
    return result


def _move(match: FoldedMatch, move: Move, cause: Cause) -> RaceLost | None:
    match move.WhichOneof("kind"):
        case "action":
            return _act(match, match.codec.action(move.action), move.seen.seq, cause)
        case "resign":
            _require_play(match, cause.seat, PLAYING, PAUSED)
            lobby.vacate(match, cause.seat, cause, removed=False)
        case "talk":
            _talk(match, move.talk.text, cause)
        case _:
            raise invalid("The move is empty. Set one of action, resign and talk.")
    return None


def _act(match: FoldedMatch, action: Message, seen: int, cause: Cause) -> RaceLost | None:
    seat, table = cause.seat, match.table
    if seen < match.seq and (lost := _lost_race(match, action, seen, cause)):
        return lost
    _require_play(match, seat, PLAYING)
    with Draft(match, event_pb2.EVENT_KIND_ACTION, cause) as draft:
        draft.seen = seen
        match.game.decide(table.state, seat, action, draft)
    return None


def _lost_race(match: FoldedMatch, action: Message, seen: int, cause: Cause) -> RaceLost | None:
    seat, table, history = cause.seat, match.table, match.history
    if table.state is None or table.seats[seat].resigned:
        return None
    try:
        winner = match.game.beaten_by(table.state, seat, action, seen)
        if winner is None:
            return None
        moment = cause.moment_micros
        if moment is None:
            moment = match.clock_at(cause.time_micros)
        lost = RaceLost(
            seat=seat,
            winning_seq=winner,
            winning_seat=history.seats[winner - 1],
            margin_micros=max(0, moment - history.moment(winner)),
        )
    except Exception as error:
        raise GameFault(match.game.id) from error
    # Once for each seat and winner, so that a loser can't fill the log.
    if table.status != match_pb2.MATCH_STATUS_CLOSED and (seat, winner) not in history.lost_races:
        with Draft(match, event_pb2.EVENT_KIND_RACE_LOST, cause) as draft:
            draft.emit(lost, to=EVERYONE)
    return lost


def _require_play(match: FoldedMatch, seat: int, *allowed: int) -> None:
    status = match.table.status
    if status not in allowed:
        if status == LOBBY:
            raise Refused("NOT_STARTED", "The match has not started.")
        if status == PAUSED:
            raise Refused("PAUSED", "The host has paused the match.")
        _require_not_over(match)
    if match.table.seats[seat].resigned:
        raise Refused("RESIGNED", "You have resigned.")


def _require_not_over(match: FoldedMatch) -> None:
    if match.table.status == match_pb2.MATCH_STATUS_ENDED:
        raise Refused("MATCH_OVER", "The match is over.")
    lobby.require_status(match, "move", LOBBY, PLAYING, PAUSED)


def _talk(match: FoldedMatch, text: str, cause: Cause) -> None:
    _require_not_over(match)
    if not text.strip():
        raise invalid("talk.text is empty.")
    if match.table.seats[cause.seat].talks >= MAX_TALKS_A_SEAT:
        raise Refused("TALK_LIMIT", f"A seat may talk {MAX_TALKS_A_SEAT} times in a match.")
    name = match.table.player(cause.seat).name
    with Draft(match, event_pb2.EVENT_KIND_TALK, cause) as draft:
        draft.emit(event_pb2.PlayerTalked(seat=cause.seat, name=name, text=text), to=EVERYONE)


def _leave(match: FoldedMatch, cause: Cause) -> None:
    _require_play(match, cause.seat, LOBBY, PLAYING, PAUSED)
    lobby.vacate(match, cause.seat, cause, removed=False)
