"""A closed match's result, which also needs what happened on the way."""

from collections import Counter

from tablefold.api.v1 import event_pb2, result_pb2
from tablefold.api.v1.log_pb2 import Record
from tablefold.api.v1.result_pb2 import Departure, MatchResult
from tablefold.engine.log.records import Entry
from tablefold.engine.present.position import match_info
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.prompts import to_micros


class Tally:
    """Give it each of the match's events in order, and then ask for the result."""

    def __init__(self, match: FoldedMatch) -> None:
        self._match, self._last = match, Record()
        self._times = {match.table.started_seq: 0, match.table.ended_seq: 0}
        self._timeouts: Counter[int] = Counter()
        self._silent: set[int] = set()
        """The seats that have not acted since their turn clock last ran out."""

    def note(self, entry: Entry) -> None:
        record = Record.FromString(entry.data)
        if record.seq in self._times:
            self._times[record.seq] = record.time_micros
        if record.clocks:
            self._note_clocks(record)
        elif record.kind == event_pb2.EVENT_KIND_ACTION:
            self._silent.discard(record.seat)
        elif record.kind == event_pb2.EVENT_KIND_TIMEOUT and self._was_turn_clock(record):
            self._timeouts[record.seat] += 1
            self._silent.add(record.seat)
        self._last = record

    def _note_clocks(self, record: Record) -> None:
        for seat, (old, new) in enumerate(zip(self._last.clocks, record.clocks, strict=False), 1):
            self._timeouts[seat] += new.timeouts > old.timeouts
        self._silent = {seat for seat, clock in enumerate(record.clocks, 1) if clock.timeouts}

    def _was_turn_clock(self, timeout: Record) -> bool:
        """A game's own timers, such as a moment to interrupt, lapse in ordinary play."""
        turn, clocks = to_micros(self._match.turn_seconds), self._match.history.clocks
        due = timeout.clock_micros - timeout.backdated_micros
        return any(
            prompt.seat == timeout.seat
            and prompt.due_clock_micros == due == clocks[prompt.opened_seq - 1] + turn
            for prompt in self._last.prompts
        )

    def result(self) -> MatchResult:
        match = self._match
        result = MatchResult(
            match=match_info(match, with_config=False),
            started_micros=self._times[match.table.started_seq],
            ended_micros=self._times[match.table.ended_seq],
            closed_micros=match.last.time_micros,
            last_event=match.cursor,
        )
        for seat in sorted(match.table.seats):
            departure = self._departure(seat)
            result.seats.add(seat=seat, departure=departure, timeouts=self._timeouts[seat])
        return result

    def _departure(self, number: int) -> Departure.ValueType:
        seat = self._match.table.seats[number]
        if seat.removed:
            return result_pb2.DEPARTURE_REMOVED
        if seat.resigned and not seat.forfeited:
            return result_pb2.DEPARTURE_RESIGNED
        if number in self._silent:
            return result_pb2.DEPARTURE_OUT_OF_TIME
        return result_pb2.DEPARTURE_PLAYED_OUT
