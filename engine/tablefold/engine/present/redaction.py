"""An event as each viewer sees it, made from its facts' audiences alone."""

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.event_pb2 import Event
from tablefold.api.v1.log_pb2 import Record
from tablefold.api.v1.match_pb2 import Prompt
from tablefold.api.v1.play_pb2 import Update
from tablefold.engine.log.codec import Packed, type_url
from tablefold.engine.log.records import stored_facts, waits_in
from tablefold.engine.present.narration import narrate
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.names import rename
from tablefold.engine.referee.requests import key_of
from tablefold.engine.rules.audience import ALL
from tablefold.engine.rules.prompts import Wait
from tablefold.engine.wire import fields_of

_UPDATE, _EVENT, _PROMPT = fields_of(Update), fields_of(Event), fields_of(Prompt)


def event_for(match: FoldedMatch, record: Record, viewer: int) -> Event:
    """Any event of the match's, up to its last, as `viewer` sees it."""
    return Update.FromString(Telling(match, record).to(viewer)).event


def is_result(record: Record) -> bool:
    """Whether this is the event that gives the match its outcome."""
    facts = record.facts
    return bool(facts) and facts[-1].body.type_url == type_url(event_pb2.MatchEnded)


class Telling:
    """One event as serialized `Update`s. What its viewers have in common is worked out once."""

    __slots__ = ("_facts", "_head", "_kind", "_match", "_record", "_seat", "_standing", "_stories")

    def __init__(self, match: FoldedMatch, record: Record) -> None:
        self._match, self._record = match, record
        self._kind, self._seat = kind, seat = record.kind, record.seat
        if record is match.last:
            seq, mark, waits, self._facts = match.seq, match.mark, match.waits, match.facts
        else:
            seq, waits, self._facts = record.seq, waits_in(record), stored_facts(record)
            mark = match.history.mark(seq)
        # An `Event` starts with the fields of a `Cursor`.
        cursor = _EVENT.seq[seq] + _EVENT.mark[len(mark)] + mark
        self._head = cursor + _EVENT.kind[kind] + _EVENT.seat[seat]
        self._head += _EVENT.time_micros[record.time_micros] + _EVENT.claim_seq[record.claim_seq]
        self._standing = _UPDATE.cursor[len(cursor)] + cursor
        for wait in waits:
            self._standing += _prompt(wait, record)
        self._stories: dict[tuple[Packed, ...], bytes] = {}

    def without_event(self, seat: int) -> bytes:
        return self._standing + _UPDATE.seat[seat]

    def to(self, viewer: int) -> bytes:
        seen = []
        for fact in self._facts:
            if fact.audience.public or viewer in fact.audience.seats or viewer == ALL:
                seen.append(fact.body)
            elif fact.cover is not None:
                seen.append(fact.cover)
        event = self._stories.get(shown := tuple(seen)) or self._story(shown)
        if self._is_sender(viewer) or viewer == ALL:
            command = self._record.command
            if command.HasField("move"):
                event += _EVENT.move.of(command.move.SerializeToString())
        seat = _UPDATE.seat[viewer] if viewer > 0 else b""
        return b"".join((self._standing, _UPDATE.event[len(event)], event, seat))

    def _story(self, shown: tuple[Packed, ...]) -> bytes:
        """The event with these facts. Its text is made from the very bytes that are sent."""
        match, codec = self._match, self._match.codec
        facts, parts = [], [self._head]
        names = match.table.renamed.get(self._record.seq)
        for url, value in shown:
            facts.append(fact := codec.fact_types[url].FromString(value))
            if names:
                rename(fact, names)
                value = fact.SerializeToString()
            packed = codec.as_any(url, value)
            parts += _EVENT.facts[len(packed)], packed
        text = narrate(match.game, self._kind, self._seat, facts, match.table.names).encode()
        parts += _EVENT.text[len(text)], text
        story = self._stories[shown] = b"".join(parts)
        return story

    def _is_sender(self, viewer: int) -> bool:
        if self._kind != event_pb2.EVENT_KIND_TALK:
            return viewer == self._seat
        # Talk may be from the lobby, where seats change hands and numbers.
        match, record = self._match, self._record
        if viewer not in match.table.seats:
            return False
        key = key_of(match.sender(viewer), record.command.move.request_id)
        return match.history.requests.find(key) == (record.claim_seq or record.seq)


def _prompt(wait: Wait, record: Record) -> bytes:
    deadline = 0
    if wait.due_clock_micros and not record.paused:
        deadline = record.time_micros + wait.due_clock_micros - record.clock_micros
    kind = wait.kind.encode()
    parts = (
        _PROMPT.seat[wait.seat],
        _PROMPT.kind[len(kind)],
        kind,
        _PROMPT.opened_seq[wait.opened_seq],
        _PROMPT.deadline_micros[deadline],
        _PROMPT.optional[wait.optional],
    )
    return _UPDATE.prompts.of(b"".join(parts))
