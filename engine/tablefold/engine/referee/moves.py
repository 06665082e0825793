"""Deciding one command against the match as it stands."""

from google.protobuf.message import Message

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.move_pb2 import Move, MoveResult, RaceLost, Refusal
from tablefold.engine.referee import lobby, orders
from tablefold.engine.referee.draft import Cause, Draft
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.requests import BY_STAND_IN, AnyCommand
from tablefold.engine.referee.table import ENDED, LOBBY, PAUSED, PLAYING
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
    if (kind := move.WhichOneof("kind")) == "action":
        return _act(match, move, cause)
    seat = cause.seat
    check_other_move(match, seat, move)
    if kind == "resign":
        lobby.vacate(match, seat, cause, removed=False)
    elif kind == "talk":
        name = match.table.player(seat).name
        with Draft(match, event_pb2.EVENT_KIND_TALK, cause) as draft:
            talked = event_pb2.PlayerTalked(seat=seat, name=name, text=move.talk.text)
            draft.emit(talked, to=EVERYONE)
    else:
        with Draft(match, event_pb2.EVENT_KIND_RETURNED, cause) as draft:
            _give_back(draft, seat)
    return None


def check_other_move(match: FoldedMatch, seat: int, move: Move) -> None:
    """Raise unless this move, which is not an action, would be accepted."""
    match move.WhichOneof("kind"):
        case "resign":
            require_play(match, seat, PLAYING, PAUSED)
        case "talk":
            _check_talk(match, seat, move.talk.text)
        case "come_back":
            require_play(match, seat, PLAYING, PAUSED)
            _require_stand_in(match, seat)
        case _:
            raise invalid("The move is empty. Set one of action, resign, talk and come_back.")


def _act(match: FoldedMatch, move: Move, cause: Cause) -> RaceLost | None:
    seat, table = cause.seat, match.table
    action, seen = match.codec.action(move.action), move.seen.seq
    is_back = match.has_stand_ins and _is_players_return(match, seat, move)
    if seen < match.seq and (lost := lost_race(match, action, seen, cause)):
        _log_loss(match, lost, cause)
        return lost
    require_play(match, seat, PLAYING)
    with Draft(match, event_pb2.EVENT_KIND_ACTION, cause) as draft:
        draft.seen -= match.seq - seen
        if is_back:
            _give_back(draft, seat)
        match.game.decide(table.state, seat, action, draft)
    return None


def _is_players_return(match: FoldedMatch, seat: int, move: Move) -> bool:
    """Refuses a stand-in's move that comes too late."""
    if not move.request_id.startswith(BY_STAND_IN):
        return match.table.seats[seat].stood_in
    _require_stand_in(match, seat)
    return False


def _require_stand_in(match: FoldedMatch, seat: int) -> None:
    if not match.table.seats[seat].stood_in:
        raise Refused("NOT_AWAY", "No bot is standing in for this seat.")


def _give_back(draft: Draft, seat: int) -> None:
    draft.returned = seat
    draft.emit(event_pb2.PlayerReturned(seat=seat), to=EVERYONE)


def lost_race(match: FoldedMatch, action: Message, seen: int, cause: Cause) -> RaceLost | None:
    seat, table, history = cause.seat, match.table, match.history
    if table.state is None or table.seats[seat].resigned:
        return None
    try:
        winner = match.game.beaten_by(table.state, seat, action, seen + match.seq_offset)
        if winner is None:
            return None
        # What was taken before a given position was taken, in this log, by its start.
        winner = max(winner - match.seq_offset, table.started_seq)
        moment = cause.moment_micros
        if moment is None:
            moment = match.clock_at(cause.time_micros)
        return RaceLost(
            seat=seat,
            winning_seq=winner,
            winning_seat=history.seats[winner - 1],
            margin_micros=max(0, moment - history.moment(winner)),
        )
    except Exception as error:
        raise GameFault(match.game.id) from error


def _log_loss(match: FoldedMatch, lost: RaceLost, cause: Cause) -> None:
    """Once for each seat and winner, so that a loser can't fill the log."""
    is_logged = (lost.seat, lost.winning_seq) in match.history.lost_races
    if match.table.status != match_pb2.MATCH_STATUS_CLOSED and not is_logged:
        with Draft(match, event_pb2.EVENT_KIND_RACE_LOST, cause) as draft:
            draft.emit(lost, to=EVERYONE)


def require_play(match: FoldedMatch, seat: int, *allowed: int) -> None:
    status = match.table.status
    if status not in allowed:
        if status == LOBBY:
            raise Refused("NOT_STARTED", "The match has not started.")
        if status == PAUSED:
            raise Refused("PAUSED", "The host has paused the match.")
        _require_not_over(match)
    if match.table.seats[seat].resigned:
        forfeited = match.table.seats[seat].forfeited
        raise Refused("RESIGNED", "You ran out of time." if forfeited else "You have resigned.")


def _require_not_over(match: FoldedMatch) -> None:
    if match.table.status == ENDED:
        raise Refused("MATCH_OVER", "The match is over.")
    lobby.require_status(match, "move", LOBBY, PLAYING, PAUSED)


def _check_talk(match: FoldedMatch, seat: int, text: str) -> None:
    if not (match.table.status == ENDED and lobby.last_word_micros(match)):
        _require_not_over(match)
    if not text.strip():
        raise invalid("talk.text is empty.")
    if match.charter.settings.no_talk:
        raise Refused("TALK_OFF", "Talk is turned off in this match.")
    if match.table.seats[seat].muted:
        raise Refused("MUTED", "The host has muted you.")
    if match.table.seats[seat].talks >= MAX_TALKS_A_SEAT:
        raise Refused("TALK_LIMIT", f"A seat may talk {MAX_TALKS_A_SEAT} times in a match.")


def _leave(match: FoldedMatch, cause: Cause) -> None:
    require_play(match, cause.seat, LOBBY, PLAYING, PAUSED)
    lobby.vacate(match, cause.seat, cause, removed=False)
