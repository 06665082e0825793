"""An event as each viewer sees it, made from its facts' audiences alone."""

from collections.abc import Sequence

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.event_pb2 import Event
from tablefold.api.v1.log_pb2 import Record
from tablefold.api.v1.play_pb2 import Update
from tablefold.engine.log.codec import Packed, type_url
from tablefold.engine.log.records import stored_facts, stored_prompts
from tablefold.engine.present.narration import narrate
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.names import rename
from tablefold.engine.referee.requests import BY_OPERATOR, BY_STAND_IN, key_of
from tablefold.engine.rules.audience import ALL

_ORDERED_KINDS = frozenset(
    {event_pb2.EVENT_KIND_LEFT, event_pb2.EVENT_KIND_RESIGNED, event_pb2.EVENT_KIND_ABORTED}
)


def event_for(match: FoldedMatch, record: Record, viewer: int) -> Event:
    """Any event of the match's, up to its last, as `viewer` sees it."""
    return Redactor(match, record).update_for(viewer, is_last=True).event


class Redactor:
    """Makes each viewer's `Update` of one event. What they have in common is worked out once."""

    __slots__ = ("_facts", "_kind", "_match", "_narrated", "_public", "_record", "_seat")

    def __init__(self, match: FoldedMatch, record: Record) -> None:
        self._match, self._record = match, record
        self._kind, self._seat = kind, seat = record.kind, record.seat
        if record is match.last:
            seq, mark = match.seq, match.mark
            open_prompts, self._facts = match.open_prompts, match.facts
        else:
            seq, mark = record.seq, match.history.mark(record.seq)
            open_prompts, self._facts = stored_prompts(record), stored_facts(record)
        self._narrated: dict[tuple[Packed, ...], tuple[Sequence[Packed], str]] = {}
        # Setting fields is quicker than giving them to a constructor.
        self._public = public = Update()
        cursor, event = public.cursor, public.event
        cursor.seq, cursor.mark = seq, mark
        event.seq, event.mark, event.kind, event.seat = seq, mark, kind, seat
        event.time_micros = time_micros = record.time_micros
        if claim_seq := record.claim_seq:
            event.claim_seq = claim_seq
        if kind in _ORDERED_KINDS and record.command.order.request_id.startswith(BY_OPERATOR):
            event.by_operator = True
        for prompt in open_prompts:
            shown = public.prompts.add()
            shown.seat, shown.kind, shown.opened_seq = prompt.seat, prompt.kind, prompt.opened_seq
            if prompt.optional:
                shown.optional = True
            if due := prompt.due_clock_micros:
                if record.paused:
                    shown.left_micros = max(0, due - record.clock_micros)
                else:
                    shown.deadline_micros = time_micros + due - record.clock_micros
        if match.keeps_clocks:
            self._add_clocks()

    def _add_clocks(self) -> None:
        match, record, public = self._match, self._record, self._public
        if match.has_stand_ins and record.command.move.request_id.startswith(BY_STAND_IN):
            public.event.by_stand_in = True
        if match.charter.settings.bank_seconds:
            for seat, clock in enumerate(record.clocks, start=1):
                bank = public.banks.add(seat=seat, left_micros=clock.bank_micros)
                if clock.running and not record.paused:
                    bank.deadline_micros = record.time_micros + clock.bank_micros

    def without_event(self, seat: int) -> Update:
        public = self._public
        return Update(cursor=public.cursor, prompts=public.prompts, banks=public.banks, seat=seat)

    def update_for(self, viewer: int, *, is_last: bool = False) -> Update:
        """The last viewer is given the common part itself, and so the redactor is used up."""
        seen = []
        for fact in self._facts:
            if fact.audience.public or viewer in fact.audience.seats or viewer == ALL:
                seen.append(fact.body)
            elif fact.cover is not None:
                seen.append(fact.cover)
        update = self._public
        if is_last:
            del self._public
        else:
            update = Update()
            update.CopyFrom(self._public)
        event = update.event
        facts, event.text = self._narrated.get(shown := tuple(seen)) or self._narrate(shown, event)
        for each in facts:
            packed = event.facts.add()
            packed.type_url, packed.value = each
        is_talk = self._kind == event_pb2.EVENT_KIND_TALK
        if viewer == ALL or (self._is_talker(viewer) if is_talk else viewer == self._seat):
            command = self._record.command
            if command.HasField("move"):
                event.move.CopyFrom(command.move)
        if viewer > 0:
            update.seat = viewer
        return update

    def _narrate(self, shown: tuple[Packed, ...], event: Event) -> tuple[Sequence[Packed], str]:
        """The facts to send, with the names that are shown, and the text made from just those."""
        match, facts = self._match, []
        sent: Sequence[Packed] = shown
        for url, value in shown:
            facts.append(match.codec.fact_types[url].FromString(value))
        if (renamed := match.table.renamed) and (names := renamed.get(self._record.seq)):
            for fact in facts:
                rename(fact, names)
            sent = [(type_url(type(fact)), fact.SerializeToString()) for fact in facts]
        text = narrate(
            match.game, self._kind, self._seat, facts, match.table.names, event.by_operator
        )
        if match.has_stand_ins and event.by_stand_in:
            text = f"The stand-in plays. {text}"
        narrated = self._narrated[shown] = sent, text
        return narrated

    def _is_talker(self, viewer: int) -> bool:
        """Talk may be from the lobby, where seats change hands and numbers."""
        match, record = self._match, self._record
        if viewer not in match.table.seats:
            return False
        key = key_of(match.sender(viewer), record.command.move.request_id)
        return match.history.requests.find(key) == (record.claim_seq or record.seq)
