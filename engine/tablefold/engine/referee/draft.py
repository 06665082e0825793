"""An event in the making: it becomes the match's next one, or leaves no trace."""

from types import TracebackType

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.log_pb2 import Record
from tablefold.api.v1.move_pb2 import Move
from tablefold.engine.log.records import Entry, Fact
from tablefold.engine.referee import banks, given
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.requests import AnyCommand, RequestDigest
from tablefold.engine.referee.table import PAUSED, PLAY_KINDS
from tablefold.engine.rules.audience import EVERYONE, Audience
from tablefold.engine.rules.context import Context
from tablefold.engine.rules.errors import GameFault, Refused
from tablefold.engine.rules.prompts import OpenPrompt

# Stops a game that loops for ever, long before it fills a server's memory.
MAX_FACTS_IN_AN_EVENT = 5_000


class Cause(Struct):
    """Who asked for an event, and when."""

    time_micros: int
    seat: int = 0
    command: AnyCommand | None = None
    moment_micros: int | None = None
    """When it counts as having happened, on the match clock, if earlier than now."""
    claim_seq: int = 0
    digest: RequestDigest | None = None
    """That of the command, if the referee has that at hand."""


class Draft(Context):
    """Use it in a `with`. A normal exit appends the event; an exception undoes its facts."""

    timed_out = 0
    """The seat, if any, whose turn clock or bank runs out in this event."""
    returned = 0
    """The seat, if any, whose player comes back in it."""

    def __init__(
        self, match: FoldedMatch, kind: event_pb2.EventKind.ValueType, cause: Cause
    ) -> None:
        last = match.last
        self.seq = match.seq + 1
        self.seen = match.seq
        self.clock_micros = clock = match.clock_at(cause.time_micros)
        self.rules_version = match.rules_version
        self.chance = match.make_chance(match.table.chance_key, last.draws)
        # Setting fields is quicker than giving them to the constructor.
        self.record = record = Record()
        record.seq, record.kind, record.seat = self.seq, kind, cause.seat
        record.time_micros = max(cause.time_micros, last.time_micros)
        record.clock_micros, record.rules_version = clock, self.rules_version
        if isinstance(cause.command, Move):
            record.command.move.CopyFrom(cause.command)
        elif cause.command is not None:
            record.command.CopyFrom(cause.command)
        if cause.moment_micros is not None:
            record.backdated_micros, record.claim_seq = clock - cause.moment_micros, cause.claim_seq
        self._open_prompts = open_prompts = match.open_prompts
        self.kept_prompts: list[OpenPrompt] = open_prompts
        """The prompts that keep their clocks if the game still asks for them."""
        self._match, self._kind, self._digest = match, kind, cause.digest
        self._runs_game = kind in PLAY_KINDS
        self._facts: list[Fact] = []
        if match.given is not None and match.table.started_seq:
            given.count_on(self, match)
            self.chance = given.chance_of(match, self.seq)

    def emit(self, fact: Message, *, to: Audience, cover: Message | None = None) -> None:
        if len(self._facts) >= MAX_FACTS_IN_AN_EVENT:
            raise RuntimeError(f"one event emitted over {MAX_FACTS_IN_AN_EVENT} facts")
        urls = self._match.codec.fact_urls
        kept = Fact((urls[type(fact)], fact.SerializeToString()), to, None)
        self._facts.append(kept)
        stored = self.record.facts.add()
        body = stored.body
        body.type_url, body.value = kept.body
        if to.public:
            stored.public = True
        else:
            stored.seats.extend(to.seats)
            if cover is not None:
                face_down, kept.cover = stored.cover, (urls[type(cover)], cover.SerializeToString())
                face_down.type_url, face_down.value = kept.cover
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
        if self._facts or not is_refusal:
            self._match.rewind(self.record.seq - 1)
        if isinstance(error, Exception) and not is_refusal:
            raise GameFault(self._match.game.id) from error

    def _append(self) -> None:
        match, record = self._match, self.record
        table, open_prompts = match.table, self.kept_prompts
        if self._runs_game:
            if (outcome := match.game.outcome(table.state)) is not None:
                self.emit(event_pb2.MatchEnded(outcome=outcome), to=EVERYONE)
            else:
                acted = self._kind == event_pb2.EVENT_KIND_ACTION
                open_prompts = match.prompts_now(
                    open_prompts, record.seq, record.clock_micros, acted=acted
                )
        if table.outcome is not None:
            open_prompts = []
        if match.keeps_clocks and table.started_seq:
            open_prompts = banks.carry_on(
                match, record, open_prompts, self.timed_out, self.returned
            )
        for prompt in open_prompts:
            stored = record.prompts.add()
            stored.seat, stored.kind, stored.key = prompt.seat, prompt.kind, prompt.key
            stored.opened_seq = prompt.opened_seq
            if prompt.due_clock_micros or prompt.optional:
                stored.due_clock_micros, stored.optional = prompt.due_clock_micros, prompt.optional
        record.draws = self.chance.draws
        if table.status == PAUSED:
            record.paused = True
        data = record.SerializeToString()
        entry = Entry(data, match.mark_for(data))
        match.append(record, entry, open_prompts, self._facts, self._digest)
