"""What the referee does by itself as time passes: starts, deadlines, windows and the close."""

import math

from msgspec.structs import replace

from tablefold.api.v1 import event_pb2
from tablefold.engine.referee import claims, lobby, timeouts
from tablefold.engine.referee.draft import Cause, Draft
from tablefold.engine.referee.folded import FoldedMatch, Schedule
from tablefold.engine.referee.table import ENDED, LOBBY, PLAYING
from tablefold.engine.rules.errors import FaultHandler, GameFault
from tablefold.engine.rules.prompts import OpenPrompt


def _first_deadline(match: FoldedMatch) -> OpenPrompt | None:
    first = None
    if match.table.status == PLAYING:
        for prompt in match.open_prompts:
            due = prompt.due_clock_micros
            if due and (first is None or due < first.due_clock_micros):
                first = prompt
    return first


def _is_at_limit(match: FoldedMatch) -> bool:
    return 0 < match.max_events <= match.seq and match.table.outcome is None


def _starts_itself(match: FoldedMatch) -> bool:
    return lobby.is_full(match) and not match.charter.settings.host_starts


def _schedule(match: FoldedMatch) -> Schedule:
    """It is asked for several times between two events, so the match keeps it."""
    last, due = match.last, _due_clock(match)
    if due is None:
        schedule = Schedule(last, None, math.inf)
    elif (wait := due - last.clock_micros) <= 0:
        schedule = Schedule(last, last.time_micros, -math.inf)
    else:
        due = last.time_micros + wait
        schedule = Schedule(last, due, math.inf if last.paused else due)
    match.schedule = schedule
    return schedule


def _due_clock(match: FoldedMatch) -> int | None:
    table = match.table
    if table.window is not None:
        return table.window.closes_clock_micros
    if _is_at_limit(match):
        return 0
    if table.status == PLAYING:
        if match.has_stand_ins and timeouts.is_left_to_stand_ins(match):
            return 0
        prompt = _first_deadline(match)
        return None if prompt is None else prompt.due_clock_micros + match.lag_micros
    if table.status == LOBBY:
        if _starts_itself(match):
            return 0
        idle = match.keyed.lobby_micros
        spent = match.last.time_micros - match.idle_since_micros
        return match.last.clock_micros + idle - spent if idle else None
    if table.status == ENDED:
        could_be_raced = match.game.contested and table.outcome and table.outcome.standings
        grace = match.keyed.grace_micros + match.lag_micros if could_be_raced else 0
        return match.history.clocks[table.ended_seq - 1] + max(grace, lobby.last_word_micros(match))
    return None


def next_due(match: FoldedMatch) -> int | None:
    """The time from which `tick` has something to do, if it ever will without a command."""
    schedule = match.schedule
    return (schedule if schedule.as_of is match.last else _schedule(match)).next_micros


def is_due(match: FoldedMatch, time_micros: int) -> bool:
    schedule = match.schedule
    return time_micros >= (schedule if schedule.as_of is match.last else _schedule(match)).due_from


def tick(match: FoldedMatch, time_micros: int, on_fault: FaultHandler | None = None) -> bool:
    """Append the next event that is due, if there is one.

    If the game raises, so does this, unless there is an `on_fault`. Then that is told, and the
    match gets past the fault, which would otherwise block it for ever.
    """
    if not is_due(match, time_micros):
        return False
    table, cause = match.table, Cause(time_micros)
    prompt = _first_deadline(match)
    if table.window is not None:
        claim = table.window.next_claim
        if prompt is not None and prompt.due_clock_micros <= claim.moment_micros:
            _expire(match, prompt, time_micros, on_fault)
        else:
            claims.settle(match, claim, time_micros, on_fault)
    elif _is_at_limit(match):
        text = f"The match reached its limit of {match.max_events:,} events."
        lobby.abort(match, cause, "EVENT_LIMIT", text)
    elif table.status == PLAYING and match.has_stand_ins and timeouts.is_left_to_stand_ins(match):
        timeouts.abandon(match, cause)
    elif prompt is not None:
        _expire(match, prompt, time_micros, on_fault)
    elif table.status != LOBBY:
        lobby.close(match, cause)
    elif _starts_itself(match):
        _start(match, cause, on_fault)
    else:
        lobby.abort(match, cause, "LOBBY_EXPIRED", "Nobody came, and the lobby expired.")
    return True


def _start(match: FoldedMatch, cause: Cause, on_fault: FaultHandler | None) -> None:
    try:
        lobby.start(match, cause)
    except GameFault as fault:
        if on_fault is None:
            raise
        on_fault(fault)
        lobby.abort(match, cause, "GAME_FAULT", "The game failed while setting up.")


def _expire(
    match: FoldedMatch, prompt: OpenPrompt, time_micros: int, on_fault: FaultHandler | None
) -> None:
    cause = Cause(time_micros, prompt.seat, moment_micros=prompt.due_clock_micros)
    try:
        timeouts.expire(match, prompt, cause)
    except GameFault as fault:
        if on_fault is None:
            raise
        on_fault(fault)
        with Draft(match, event_pb2.EVENT_KIND_VOID, cause) as draft:
            untimed = replace(prompt, due_clock_micros=0)
            draft.kept_prompts = [
                untimed if other == prompt else other for other in match.open_prompts
            ]
