"""A match as the fold of its log."""

import math
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

from google.protobuf.message import DecodeError, Message
from msgspec import Struct
from msgspec.structs import replace

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.log_pb2 import MatchKeyed, PositionGiven, Record
from tablefold.api.v1.match_pb2 import Cursor, MatchInfo
from tablefold.api.v1.move_pb2 import MoveResult, RaceLost
from tablefold.engine.log import hashes
from tablefold.engine.log.codec import codec_of
from tablefold.engine.log.formats import Format, newer_than_us
from tablefold.engine.log.records import (
    Entry,
    Fact,
    read_charter,
    read_format,
    read_position,
    stored_facts,
    stored_prompts,
)
from tablefold.engine.log.states import decode_state
from tablefold.engine.referee.history import History
from tablefold.engine.referee.requests import NO_DIGEST, RequestDigest, digest_of, unwrapped
from tablefold.engine.referee.table import PLAY_KINDS, Table
from tablefold.engine.referee.window import Claim, Window
from tablefold.engine.rules.chance import Chance
from tablefold.engine.rules.errors import DamagedLog, MatchError
from tablefold.engine.rules.game import AnyGame
from tablefold.engine.rules.prompts import OpenPrompt, carry_over, to_micros
from tablefold.engine.rules.registry import find_game

# A rewind folds at most this many events, and a copy of the state is made this seldom.
_EVENTS_BETWEEN_COPIES = 32
_UNUSUAL_KINDS = frozenset(
    {event_pb2.EVENT_KIND_CLAIM, event_pb2.EVENT_KIND_RACE_LOST, event_pb2.EVENT_KIND_VOID}
)


class _Copy(Struct):
    """What a rewind starts from: the match just after event `seq`."""

    seq: int
    pickled: bytes
    window: Window | None
    """The match's own, since copying its claims again and again would take quadratic time."""


class Schedule(Struct, gc=False):
    """When the referee next acts by itself, as `timers` worked it out after one event."""

    as_of: Record | None = None
    next_micros: int | None = None
    due_from: float = math.inf
    """What is already overdue is due at any time, even one from before that event."""


class FoldedMatch:
    """The state after the last event. It changes only by `fold`, or by a `Draft` that commits."""

    def __init__(
        self, game: AnyGame, charter: MatchInfo, keyed: MatchKeyed, log_format: Format
    ) -> None:
        self.game = game
        self.format = log_format
        self.codec = codec_of(game, log_format)
        self.charter = charter
        """The match as it was created."""
        self.keyed = keyed
        self.given: PositionGiven | None = None
        """What it starts from, if its charter has an origin."""
        settings = charter.settings
        self.turn_seconds = settings.turn_seconds
        self.has_stand_ins = settings.out_of_time == match_pb2.OUT_OF_TIME_STAND_IN
        self.keeps_clocks = bool(settings.bank_seconds or settings.max_timeouts)
        """Its records have a clock for each seat."""
        self.stops_for_outages = log_format.version > 1 and not settings.count_outages
        by_reaction = settings.arbitration == match_pb2.ARBITRATION_REACTION
        self.lag_micros = to_micros(settings.max_lag_seconds) if by_reaction else 0
        is_open = settings.spectators == match_pb2.SPECTATORS_ANYONE
        self.is_public = is_open and not settings.unlisted
        self.is_imported = False
        """It is no part of the log: whoever holds the match says so."""
        self.max_events = keyed.max_events
        self.rules_version = game.rules_version
        """What new events are decided by. Only the audit sets another."""
        self.make_chance: Callable[[bytes, int], Chance] = Chance
        self.table = Table()
        self.history = History()
        self.seq = 0
        self.mark = b""
        self.last = Record()
        self.schedule = Schedule()
        self._open_prompts: list[OpenPrompt] | None = []
        self._facts: list[Fact] | None = None
        self._recent: list[Entry] = []
        self._marker = hashes.Marker(keyed)
        self._must_save = False
        self._savepoint: _Copy | None = None
        self._copy_state()

    @classmethod
    def load(
        cls, log: Iterable[Entry], games: Callable[[str], AnyGame] = find_game
    ) -> "FoldedMatch":
        """Fold a log, or its beginning, checking each mark."""
        entries = iter(log)
        first = next(entries, None)
        if first is None:
            raise DamagedLog(1, "it is missing")
        charter, keyed = read_charter(first.data)
        # Checked before the game is looked up, so that damage isn't taken for a missing game.
        if hashes.Marker(keyed).next_mark(b"", first.data) != first.mark:
            raise DamagedLog(1, "its mark does not match its bytes")
        for field, value in charter.settings.ListFields():
            if isinstance(value, float) and not math.isfinite(value * 1e6):
                raise DamagedLog(1, f"its {field.name} is not a length of time")
        match = cls(games(charter.game), charter, keyed, read_format(first.data))
        if charter.HasField("origin") and match.format.version > 1:
            match.given = read_position(first.data)
        match.fold(first)
        for entry in entries:
            match.fold(entry)
        return match

    @property
    def cursor(self) -> Cursor:
        return Cursor(seq=self.seq, mark=self.mark)

    @property
    def released_seq(self) -> int:
        """The last event that viewers may have. Claims are held back until their window closes."""
        window = self.table.window
        return self.seq if window is None else window.opened_seq - 1

    @property
    def open_prompts(self) -> list[OpenPrompt]:
        if self._open_prompts is None:
            self._open_prompts = stored_prompts(self.last)
        return self._open_prompts

    @property
    def facts(self) -> list[Fact]:
        """Those of the last event."""
        if self._facts is None:
            self._facts = stored_facts(self.last)
        return self._facts

    @property
    def seq_offset(self) -> int:
        """What the game adds to the log's numbers, since a given state holds earlier ones."""
        return 0 if self.given is None else self.given.seq - self.table.started_seq

    @property
    def clock_offset(self) -> int:
        """What the game adds to the match clock, likewise."""
        if self.given is None:
            return 0
        return self.given.clock_micros - self.history.clocks[self.table.started_seq - 1]

    def is_asked(self, seat: int) -> bool:
        """Whether play is waiting for this seat."""
        return any(prompt.seat == seat and not prompt.optional for prompt in self.open_prompts)

    def clock_at(self, time_micros: int) -> int:
        last = self.last
        if last.paused or not self.seq:
            return last.clock_micros
        return last.clock_micros + max(0, time_micros - last.time_micros)

    @property
    def idle_since_micros(self) -> int:
        """The time from which nothing has happened, as if there had been no outage."""
        is_outage = self.last.kind == event_pb2.EVENT_KIND_OUTAGE
        return self.table.idle_since_micros if is_outage else self.last.time_micros

    def sender(self, seat: int) -> int:
        """Whom a request id belongs to: a player, or 0 for the host."""
        return self.table.seats[seat].joined_seq if seat else 0

    def fold(self, entry: Entry) -> None:
        """Apply the next stored event. After a `DamagedLog`, discard the match."""
        seq = self.seq + 1
        try:
            record = Record.FromString(entry.data)
        except DecodeError:
            raise DamagedLog(seq, "its bytes can't be parsed") from None
        if record.seq != seq:
            raise DamagedLog(seq, f"event {record.seq} stands in its place")
        if self.mark_for(entry.data) != entry.mark:
            raise DamagedLog(seq, "its mark does not match its bytes and the events before it")
        version = record.rules_version
        if not version or version < self.last.rules_version:
            raise DamagedLog(seq, "it is from older rules than any that could have decided it")
        if version > self.game.rules_version:
            rules = f"version {version} of the rules of {self.game.id}"
            raise newer_than_us(rules, self.game.rules_version)
        try:
            # A slice is quicker to go through than a repeated field.
            for stored in record.facts[:]:
                self.apply(self.codec.fact(stored.body))
            self.append(record, entry)
        except MatchError as error:
            raise DamagedLog(seq, f"it can't be folded. {error.message.rstrip('.')}") from error
        except Exception as error:
            raise DamagedLog(seq, f"it can't be folded ({type(error).__name__})") from error
        if self.format.later_fields:
            self._check_fields(record)

    def _check_fields(self, record: Record) -> None:
        log_format = self.format
        if record.kind == event_pb2.EVENT_KIND_ACTION and not record.clocks:
            return  # Most events are such, and the search is slow.
        facts = (self.codec.fact(stored.body) for stored in record.facts)
        for message in (record, *(f for f in facts if type(f) in log_format.referee_facts)):
            if name := log_format.later_field_in(message):
                raise DamagedLog(record.seq, f"format {log_format.version} has no field {name}")

    def mark_for(self, data: bytes) -> bytes:
        return self._marker.next_mark(self.mark, data)

    def apply(self, fact: Message) -> None:
        """Apply one fact of the next event."""
        if self._must_save:
            self._save()
        table = self.table
        if type(fact) not in self.format.referee_facts:
            self.game.evolve(table.state, fact)
            return
        table.evolve(fact, self.seq + 1)
        if isinstance(fact, event_pb2.MatchStarted):
            entropies = [seat.entropy for seat in table.seats.values()]
            table.chance_key = hashes.chance_key(self.keyed, entropies)
            config = self.game.config_type.FromString(self.charter.config.value)
            if self.given is None:
                table.state = self.game.initial_state(config, len(table.seats))
            else:
                table.state = decode_state(self.game, config, len(table.seats), self.given.state)
        elif isinstance(fact, event_pb2.OutageEnded):
            table.idle_since_micros = self.idle_since_micros + fact.until_micros - fact.from_micros

    def append(
        self,
        record: Record,
        entry: Entry,
        open_prompts: list[OpenPrompt] | None = None,
        facts: list[Fact] | None = None,
        digest: RequestDigest | None = None,
    ) -> None:
        """Make an event, whose facts have been applied, the last one.

        A draft hands over the parts that it has, which would be slow to read from the record.
        """
        if self._must_save:
            self._save()
        history, seat = self.history, record.seat
        self.seq = seq = self.seq + 1
        self.mark, self.last = entry.mark, record
        self._open_prompts, self._facts = open_prompts, facts
        self._recent.append(entry)
        history.marks += entry.mark
        history.clocks.append(record.clock_micros)
        history.seats.append(seat)
        if (kind := record.kind) in PLAY_KINDS:
            self.table.played_seq = seq
        if claim_seq := record.claim_seq:
            self._settle(claim_seq)
            digest = NO_DIGEST
        elif digest is None:
            if seat and seat not in self.table.seats:
                digest = NO_DIGEST
            else:
                digest = digest_of(self.sender(seat), unwrapped(record.command))
        history.requests.append(digest)
        if backdated := record.backdated_micros:
            history.backdated[seq] = backdated
        if kind in _UNUSUAL_KINDS:
            self._note_race(record)

    def _settle(self, claim_seq: int) -> None:
        window = self.table.window
        if window is None:
            raise ValueError("no window is open")
        self.history.settled_by[claim_seq] = self.seq
        window.settle(claim_seq, self.seq)
        if window.is_settled:
            self.table.window = None

    def _note_race(self, record: Record) -> None:
        if record.kind == event_pb2.EVENT_KIND_CLAIM:
            if self.table.window is None:
                self.table.window = Window(self.seq, record.clock_micros + self.lag_micros)
            moment = self.history.moment(self.seq)
            claim = Claim(self.seq, record.seat, moment, unwrapped(record.command))
            self.table.window.add(claim)
        for stored in record.facts:
            match self.codec.fact(stored.body):
                case RaceLost() as lost:
                    self.history.lost_races[lost.seat, lost.winning_seq] = self.seq
                    self.history.verdicts[self.seq] = MoveResult(race_lost=lost)
                case event_pb2.ClaimDropped(result=result):
                    self.history.verdicts[self.seq] = result

    # Going back. The copies are pickles that never leave this process.

    def entries_after(self, seq: int) -> list[Entry]:
        """The events after `seq`, which is at or after the last `checkpoint`."""
        if seq < self._copy.seq:
            raise ValueError(f"event {seq} is from before the last checkpoint")
        return self._recent[seq - self._copy.seq :]

    def checkpoint(self) -> None:
        """Promise never to rewind past here. Without it, a match keeps its whole log."""
        if len(self._recent) >= _EVENTS_BETWEEN_COPIES:
            self._copy_state()

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Within it, a rewind to here folds nothing. Only the first change makes the copy."""
        self._must_save = True
        try:
            yield
        finally:
            self._must_save, self._savepoint = False, None

    def rewind(self, seq: int) -> None:
        """Go back to just after event `seq`, dropping any facts that were applied since."""
        if self._must_save:
            return  # Nothing has changed since the savepoint.
        start = self._savepoint or self._copy
        if seq < start.seq:
            raise ValueError(f"event {seq} is from before the last checkpoint")
        kept = self.entries_after(start.seq)[: seq - start.seq]
        del self._recent[start.seq - self._copy.seq :]
        self.table, last, self._open_prompts = pickle.loads(start.pickled)
        self.seq, self.last, self._facts = start.seq, Record.FromString(last), None
        if start.window is not None:
            self.table.window = start.window
            start.window.truncate(self.seq)
        self.history.truncate(self.seq)
        self.mark = self.history.mark(self.seq)
        for entry in kept:
            self.fold(entry)

    def snapshot(self) -> bytes:
        return pickle.dumps(self.table, pickle.HIGHEST_PROTOCOL)

    def as_of(self, seq: int, snapshot: bytes | None) -> "FoldedMatch":
        """A match to `refold` from just after event `seq`. It shares this one's history."""
        past = copy(self)
        past.seq, past.table = seq, Table() if snapshot is None else pickle.loads(snapshot)
        return past

    def refold(self, record: Record) -> None:
        """Apply an event that the history already has."""
        for stored in record.facts[:]:
            self.apply(self.codec.fact(stored.body))
        self.seq, self.mark = record.seq, self.history.mark(record.seq)
        self.last, self._open_prompts, self._facts = record, None, None

    def fork(self, state: Any = None) -> "FoldedMatch":
        """An independent match from here on, for tests and searches, in `state` if given."""
        twin = copy(self)
        twin.history = self.history.copy()
        twin.table, twin.schedule = clone(self.table), Schedule()
        if state is not None:
            twin.table.state = state
            twin._open_prompts = twin.prompts_now(
                self.open_prompts, self.seq, self.last.clock_micros, acted=False
            )
        twin._copy_state()
        return twin

    def prompts_now(
        self, before: list[OpenPrompt], seq: int, clock: int, *, acted: bool
    ) -> list[OpenPrompt]:
        """The open prompts that the game's state calls for, as of event `seq`."""
        return carry_over(
            self.game.prompts(self.table.state),
            before,
            seq=seq,
            clock_micros=clock,
            turn_seconds=self.turn_seconds,
            acted=acted,
        )

    def _copied(self) -> _Copy:
        parts = replace(self.table, window=None), self.last.SerializeToString(), self._open_prompts
        return _Copy(self.seq, pickle.dumps(parts, pickle.HIGHEST_PROTOCOL), self.table.window)

    def _copy_state(self) -> None:
        self._copy, self._recent = self._copied(), []

    def _save(self) -> None:
        self._must_save, self._savepoint = False, self._copied()


def clone(state: Any) -> Any:
    """A deep copy of a game's state."""
    return pickle.loads(pickle.dumps(state, pickle.HIGHEST_PROTOCOL))
