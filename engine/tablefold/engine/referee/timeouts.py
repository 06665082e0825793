"""What a prompt's deadline leads to: its default, a forfeit, a stand-in or an end with no ranks."""

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.engine.referee import banks, lobby
from tablefold.engine.referee.draft import Cause, Draft
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.audience import EVERYONE
from tablefold.engine.rules.errors import GameFault
from tablefold.engine.rules.prompts import OpenPrompt, Prompt, to_micros

_ABANDONED = match_pb2.Outcome(reason="ABANDONED", text="Everyone is away, so nobody is ranked.")


def expire(match: FoldedMatch, prompt: OpenPrompt, cause: Cause) -> None:
    settings, state, seat = match.charter.settings, match.table.state, prompt.seat
    is_counted = match.keeps_clocks and _is_counted(match, prompt)
    is_out_of_time = is_counted and _is_out_of_time(match, prompt)
    kind = event_pb2.EVENT_KIND_TIMEOUT
    if _all_are_away(match, prompt) if is_out_of_time else _is_idle_limit(match, prompt):
        kind = event_pb2.EVENT_KIND_ABORTED
    elif is_out_of_time and settings.out_of_time == match_pb2.OUT_OF_TIME_FORFEIT:
        kind = event_pb2.EVENT_KIND_RESIGNED
    with Draft(match, kind, cause) as draft:
        # If the game asks the same again, that is a new prompt.
        draft.kept_prompts = [other for other in match.open_prompts if other is not prompt]
        expired = event_pb2.PromptExpired(seat=seat, kind=prompt.kind)
        if is_counted:
            draft.timed_out, expired.bank_empty = seat, banks.empties_bank(match, prompt)
        draft.emit(expired, to=EVERYONE)
        if kind == event_pb2.EVENT_KIND_ABORTED:
            draft.emit(event_pb2.MatchEnded(outcome=_ABANDONED), to=EVERYONE)
        elif kind == event_pb2.EVENT_KIND_RESIGNED:
            draft.emit(event_pb2.PlayerResigned(seat=seat, out_of_time=True), to=EVERYONE)
            match.game.resign(state, seat, draft)
        else:
            stated = Prompt(seat, prompt.kind, prompt.key, optional=prompt.optional)
            match.game.expire(state, stated, draft)
            if is_out_of_time and match.has_stand_ins and match.game.outcome(state) is None:
                draft.emit(event_pb2.StandInSeated(seat=seat), to=EVERYONE)


def is_left_to_stand_ins(match: FoldedMatch) -> bool:
    """So it may be once the last player who was there has resigned, or been put out."""
    if not (match.charter.settings.end_when_abandoned and match.table.has_bots):
        return False
    try:
        people = _people(match)
    except GameFault:
        return False  # This is asked after every event, and must not block the match.
    return bool(people) and all(match.table.seats[seat].stood_in for seat in people)


def abandon(match: FoldedMatch, cause: Cause) -> None:
    lobby.abort(match, cause, _ABANDONED.reason, _ABANDONED.text)


def _is_counted(match: FoldedMatch, prompt: OpenPrompt) -> bool:
    """A game's own timers, such as a moment to interrupt, lapse in ordinary play."""
    seat = match.table.seats.get(prompt.seat)
    if seat is None or seat.is_servers or seat.resigned or prompt.optional:
        return False
    opened = match.history.clocks[prompt.opened_seq - 1]
    turn = to_micros(match.turn_seconds)
    return banks.empties_bank(match, prompt) or 0 < turn == prompt.due_clock_micros - opened


def _is_out_of_time(match: FoldedMatch, prompt: OpenPrompt) -> bool:
    timeouts = match.last.clocks[prompt.seat - 1].timeouts + 1
    return banks.empties_bank(match, prompt) or 0 < match.charter.settings.max_timeouts <= timeouts


def _is_idle_limit(match: FoldedMatch, prompt: OpenPrompt) -> bool:
    if prompt.seat or not match.charter.settings.end_when_abandoned:
        return False
    try:
        stated = list(match.game.prompts(match.table.state))
    except Exception as error:
        raise GameFault(match.game.id) from error
    return any(each.restarts and not each.seat and each.kind == prompt.kind for each in stated)


def _all_are_away(match: FoldedMatch, prompt: OpenPrompt) -> bool:
    """The prompt's own seat is out of time."""
    settings = match.charter.settings
    also_due = [
        each
        for each in match.open_prompts
        if each.due_clock_micros == prompt.due_clock_micros and _is_counted(match, each)
    ]
    if settings.end_when_abandoned:
        silent = {seat for seat, clock in enumerate(match.last.clocks, 1) if clock.timeouts}
        return set(_people(match)) <= silent | {each.seat for each in also_due}
    # If all would forfeit at one moment, only the order of the seats could name a winner.
    forfeiting = {each.seat for each in also_due if _is_out_of_time(match, each)}
    is_forfeit = settings.out_of_time == match_pb2.OUT_OF_TIME_FORFEIT
    return is_forfeit and set(_in_play(match)) <= forfeiting


def _in_play(match: FoldedMatch) -> list[int]:
    table = match.table
    staying = [number for number, seat in table.seats.items() if not seat.resigned]
    try:
        return [seat for seat in staying if not match.game.is_eliminated(table.state, seat)]
    except Exception as error:
        raise GameFault(match.game.id) from error


def _people(match: FoldedMatch) -> list[int]:
    return [seat for seat in _in_play(match) if not match.table.seats[seat].bot]
