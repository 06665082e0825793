"""Each seat's clock, which every record carries: its bank, and its timeouts in a row."""

from msgspec.structs import replace

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.log_pb2 import Record, StoredClock
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.options import SHORTEST_TURN_SECONDS
from tablefold.engine.rules.prompts import OpenPrompt, to_micros

# Or a player whose bank was empty would be stood in for again at once.
_SHARE_OF_A_BANK_ON_RETURN = 0.1


def carry_on(
    match: FoldedMatch, record: Record, prompts: list[OpenPrompt], timed_out: int, returned: int
) -> list[OpenPrompt]:
    """Give the next record its clocks. No prompt that comes back outlasts its seat's bank.

    `timed_out` and `returned` are the seats that the event does that to, if any.
    """
    last, settings = match.last, match.charter.settings
    first = [StoredClock(bank_micros=to_micros(settings.bank_seconds))] * len(match.table.seats)
    record.clocks.extend(last.clocks or first)
    asked = {each.seat for each in prompts if each.seat and not each.optional}
    newly_asked = {
        each.seat for each in prompts if each.opened_seq == record.seq and not each.optional
    } & asked
    actor = record.seat if record.kind == event_pb2.EVENT_KIND_ACTION else 0
    for seat, clock in enumerate(record.clocks, start=1):
        is_persons = not match.table.seats[seat].is_servers
        if seat == timed_out:
            clock.timeouts += 1
        elif is_persons and seat in (actor, returned):
            clock.timeouts = 0
        if not settings.bank_seconds:
            continue
        if clock.running:
            spent = record.clock_micros - last.clock_micros
            clock.bank_micros = max(0, clock.bank_micros - spent)
        if seat == returned:
            least = to_micros(settings.bank_seconds * _SHARE_OF_A_BANK_ON_RETURN)
            clock.bank_micros = max(clock.bank_micros, least)
        if seat in newly_asked and _begins_turn(match, seat, clock, newly_asked) and is_persons:
            clock.bank_micros += to_micros(settings.increment_seconds)
        clock.running = is_persons and seat in asked
    return [
        _within_bank(match, record, each)
        if each.opened_seq == record.seq or each.seat == returned
        else each
        for each in prompts
    ]


def empties_bank(match: FoldedMatch, prompt: OpenPrompt) -> bool:
    """Whether the seat's bank is empty by this prompt's deadline."""
    last = match.last
    clock = last.clocks[prompt.seat - 1]
    until_due = max(0, prompt.due_clock_micros - last.clock_micros)
    return clock.running and clock.bank_micros <= until_due


def _begins_turn(match: FoldedMatch, seat: int, clock: StoredClock, newly_asked: set[int]) -> bool:
    turn = match.game.turn_number(match.table.state, seat)
    if turn is None:
        return len(newly_asked) > 1 or not match.is_asked(seat)
    if turn in (0, clock.turn):
        return False
    clock.turn = turn
    return True


def _within_bank(match: FoldedMatch, record: Record, prompt: OpenPrompt) -> OpenPrompt:
    if prompt.optional or not prompt.seat or not record.clocks[prompt.seat - 1].running:
        return prompt
    left = record.clocks[prompt.seat - 1].bank_micros
    if match.charter.settings.out_of_time <= match_pb2.OUT_OF_TIME_DEFAULT_MOVE:
        # Or empty banks would play out the rest of a match in one step.
        left = max(left, to_micros(SHORTEST_TURN_SECONDS))
    due = max(1, record.clock_micros + left)
    return replace(prompt, due_clock_micros=min(due, prompt.due_clock_micros or due))
