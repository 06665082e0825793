"""An event in the making: it becomes the match's next one, or leaves no trace."""

from types import TracebackType

from google.protobuf.message import Message

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.log_pb2 import Command, Record
from tablefold.engine.audience import EVERYONE, Audience
from tablefold.engine.context import Context
from tablefold.engine.errors import GameFault, Refused
from tablefold.engine.match import Entry, Match
from tablefold.engine.prompts import Wait

# Stops a game that loops for ever, long before it fills a server's memory.
MAX_FACTS_IN_AN_EVENT = 5_000

_GAME_KINDS = frozenset(
    {
        event_pb2.EVENT_KIND_STARTED,
        event_pb2.EVENT_KIND_ACTION,
        event_pb2.EVENT_KIND_TIMEOUT,
        event_pb2.EVENT_KIND_RESIGNED,
    }
)


class Cause:
    """Who asked for an event, and when."""

    __slots__ = ("claim_seq", "command", "moment_micros", "request", "seat", "time_micros")

    def __init__(
        self,
        time_micros: int,
        seat: int = 0,
        command: Command | None = None,
        moment_micros: int | None = None,
        claim_seq: int = 0,
    ) -> None:
        self.time_micros = time_micros
        self.seat = seat
        self.command = command
        self.moment_micros = moment_micros
        """When it counts as having happened, on the match clock, if earlier than now."""
        self.claim_seq = claim_seq
        self.request: tuple[str, int] | None = None
        """What `request_of` gives for the command, if the referee has that at hand."""


class Draft(Context):
    """Use it in a `with`. A normal exit appends the event; an exception undoes its facts."""

    def __init__(self, match: Match, kind: event_pb2.EventKind.ValueType, cause: Cause) -> None:
        last = match.last
        self.seq = match.seq + 1
        self.seen = match.seq
        self.clock_micros = clock = match.clock_at(cause.time_micros)
        self.rules_version = match.rules_version
        self.chance = match.make_chance(match.table.chance_key, last.draws)
        self.record = Record(
            seq=self.seq,
            kind=kind,
            seat=cause.seat,
            time_micros=max(cause.time_micros, last.time_micros),
            clock_micros=clock,
            rules_version=self.rules_version,
            command=cause.command,
        )
        if cause.moment_micros is not None:
            self.record.backdated_micros = clock - cause.moment_micros
            self.record.claim_seq = cause.claim_seq
        self._waits = waits = match.waits
        self.kept_waits: list[Wait] = waits
        """Those that keep their clocks if the game still asks for them."""
        self._match, self._kind, self._request = match, kind, cause.request
        self._runs_game = kind in _GAME_KINDS
        self._emitted = 0

    def emit(self, fact: Message, *, to: Audience, cover: Message | None = None) -> None:
        self._emitted += 1
        if self._emitted > MAX_FACTS_IN_AN_EVENT:
            raise RuntimeError(f"one event emitted over {MAX_FACTS_IN_AN_EVENT} facts")
        urls = self._match.codec.fact_urls
        stored = self.record.facts.add()
        body = stored.body
        body.type_url, body.value = urls[type(fact)], fact.SerializeToString()
        if to.public:
            stored.public = True
        else:
            stored.seats.extend(to.seats)
            if cover is not None:
                face_down = stored.cover
                face_down.type_url, face_down.value = urls[type(cover)], cover.SerializeToString()
        self._match.apply(fact)

    def __enter__(self) -> "Draft":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        is_refusal = False
        if error is None:
            try:
                self._append()
                return
            except Exception as late:
                error = late
        else:
            is_refusal = isinstance(error, Refused) and self._kind == event_pb2.EVENT_KIND_ACTION
        if self._emitted or not is_refusal:
            self._match.rewind(self.seq - 1)
        if isinstance(error, Exception) and not is_refusal:
            raise GameFault(self._match.game.id) from error

    def _append(self) -> None:
        match, record = self._match, self.record
        table, waits = match.table, self.kept_waits
        if self._runs_game:
            if (outcome := match.game.outcome(table.state)) is not None:
                self.emit(event_pb2.MatchEnded(outcome=outcome), to=EVERYONE)
            else:
                acted = self._kind == event_pb2.EVENT_KIND_ACTION
                waits = match.waits_now(waits, self.seq, self.clock_micros, acted=acted)
        if table.outcome is not None:
            waits = []
        for wait in waits:
            record.prompts.add(
                seat=wait.seat,
                kind=wait.kind,
                key=wait.key,
                opened_seq=wait.opened_seq,
                due_clock_micros=wait.due_clock_micros,
                optional=wait.optional,
            )
        record.draws = self.chance.draws
        if table.status == match_pb2.MATCH_STATUS_PAUSED:
            record.paused = True
        data = record.SerializeToString()
        match.append(record, Entry(data, match.mark_for(data)), waits, self._request)
