"""What must be true of a log's clocks, worked out here and not by the engine."""

from itertools import pairwise

from tablefold.api.v1 import event_pb2

# These follow docs/clocks.md. A shorter gap may go unnoticed, and a server that has seen a pulse
# lets time pass for a second more. An outage's last quarter of a second may not be logged.
SHORTEST_BLACKOUT_MICROS, _MOST_CHARGED_MICROS = 2_000_000, 1_250_000


def bank_problems(records, settings):
    """A bank loses just the time for which play waited for its seat, and gains only increments."""
    full, increment = round(settings.bank_seconds * 1e6), round(settings.increment_seconds * 1e6)
    for before, record in pairwise(records):
        passed = record.clock_micros - before.clock_micros
        if passed != _clocks_stopped(record) - before.time_micros:
            yield f"the match clock is wrong at event {record.seq}"
        if not full or not (before.clocks or record.kind == event_pb2.EVENT_KIND_STARTED):
            continue
        for seat, left in enumerate(banks_in(record) or [None], start=1):
            expected = before.clocks[seat - 1].bank_micros if before.clocks else full
            if _asked_of(seat, before):
                expected = max(0, expected - passed)
            may_gain = any(each.opened_seq == record.seq for each in _asked_of(seat, record))
            if left not in (expected, expected + increment * may_gain):
                yield f"seat {seat} has {left} in its bank at event {record.seq}, not {expected}"


def banks_in(record):
    return [clock.bank_micros for clock in record.clocks]


def outage_problems(records, start, end):
    """The harness itself kept every server from taking a move between these two times."""
    charged = 0
    for before, record in _spanning(records, start, end):
        if any(prompt.due_clock_micros for prompt in before.prompts):
            ran_until = before.time_micros + record.clock_micros - before.clock_micros
            charged += max(0, min(end, ran_until) - max(start, before.time_micros))
    if charged > _MOST_CHARGED_MICROS:
        yield f"its clocks ran for {charged} microseconds of the outage at {start}"


def ran_a_bank(records, start, end):
    spans = _spanning(records, start, end)
    return any(clock.running for before, _ in spans for clock in before.clocks)


def _spanning(records, start, end):
    if start < records[-1].time_micros and records[0].time_micros < end:
        for before, record in pairwise(records):
            if before.time_micros < end and start < record.time_micros:
                yield before, record


def _asked_of(seat, record):
    return [prompt for prompt in record.prompts if prompt.seat == seat and not prompt.optional]


def _clocks_stopped(record):
    if record.kind != event_pb2.EVENT_KIND_OUTAGE:
        return record.time_micros
    return event_pb2.OutageEnded.FromString(record.facts[0].body.value).from_micros
