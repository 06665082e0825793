"""Everything that leaves a match for a viewer is made here, from audiences alone."""

from google.protobuf.message import Message

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.event_pb2 import Event
from tablefold.api.v1.log_pb2 import Record
from tablefold.api.v1.match_pb2 import LegalActions, MatchInfo
from tablefold.api.v1.play_pb2 import Update
from tablefold.engine.audience import ALL
from tablefold.engine.codec import pack, type_url
from tablefold.engine.errors import GameFault
from tablefold.engine.game import Legal, Ranged
from tablefold.engine.history import request_of
from tablefold.engine.match import Match, waits_in
from tablefold.engine.narration import narrate

LEGAL_ACTIONS_IN_AN_UPDATE = 500


def event_for(match: Match, record: Record, viewer: int) -> Event:
    """Any event of the match's, up to its last, as `viewer` sees it."""
    return update_for(match, record, viewer).event


def update_for(match: Match, record: Record, viewer: int) -> Update:
    """An event and the prompts after it. `add_table` completes the one for the last event."""
    return Telling(match, record).to(viewer)


class Telling:
    """One event, for any number of viewers. What they all get is worked out once."""

    __slots__ = ("_common", "_facts", "_kind", "_match", "_record", "_seat")

    def __init__(self, match: Match, record: Record) -> None:
        self._match, self._record = match, record
        self._kind, self._seat, self._facts = record.kind, record.seat, record.facts[:]
        self._common = update = Update()
        cursor, event, time_micros = update.cursor, update.event, record.time_micros
        cursor.seq = event.seq = seq = record.seq
        cursor.mark = event.mark = match.mark if seq == match.seq else match.history.mark(seq)
        event.kind, event.seat, event.time_micros = self._kind, self._seat, time_micros
        if claim_seq := record.claim_seq:
            event.claim_seq = claim_seq
        for wait in match.waits if record is match.last else waits_in(record):
            prompt = update.prompts.add()
            prompt.seat, prompt.kind, prompt.opened_seq = wait.seat, wait.kind, wait.opened_seq
            if wait.optional:
                prompt.optional = True
            if wait.due_clock_micros and not record.paused:
                prompt.deadline_micros = time_micros + wait.due_clock_micros - record.clock_micros

    def to(self, viewer: int) -> Update:
        match, record = self._match, self._record
        update = Update()
        update.CopyFrom(self._common)
        if viewer > 0:
            update.seat = viewer
        event = update.event
        facts: list[Message] = []
        for stored in self._facts:
            if stored.public or viewer == ALL or viewer in stored.seats[:]:
                shown = stored.body
            elif stored.HasField("cover"):
                shown = stored.cover
            else:
                continue
            event.facts.append(shown)
            facts.append(match.codec.fact(shown))
        event.text = narrate(match.game, self._kind, self._seat, facts, match.table.names)
        if viewer == ALL or self._is_sender(viewer):
            command = record.command
            if command.HasField("move"):
                event.move.CopyFrom(command.move)
        return update

    def _is_sender(self, viewer: int) -> bool:
        if self._kind != event_pb2.EVENT_KIND_TALK:
            return viewer == self._seat
        # Talk may be from the lobby, where seats change hands and numbers.
        match, record = self._match, self._record
        if viewer not in match.table.seats:
            return False
        key, _ = request_of(match.sender(viewer), record.command)
        return match.history.requests.get(key) == (record.claim_seq or record.seq)


def add_table(
    update: Update, match: Match, viewer: int, *, view: bool, legal: bool, info: bool
) -> None:
    """Add how things stand now."""
    if info:
        update.match.CopyFrom(match_info(match))
    if view and (seen := view_for(match, viewer)) is not None:
        packed = update.view
        packed.type_url, packed.value = match.codec.view_url, seen.SerializeToString()
    if legal and viewer > 0:
        update.legal_actions.CopyFrom(legal_page(match, viewer, 0, LEGAL_ACTIONS_IN_AN_UPDATE))


def match_info(match: Match, *, with_config: bool = True) -> MatchInfo:
    info = MatchInfo()
    info.CopyFrom(match.charter)
    if not with_config:
        info.ClearField("config")
    info.status = match.table.status
    info.players.extend(match.table.players())
    if match.table.outcome is not None:
        info.outcome.CopyFrom(match.table.outcome)
    return info


def view_for(match: Match, viewer: int) -> Message | None:
    """The game's view, once the match has started."""
    if match.table.state is None:
        return None
    try:
        view: Message = match.game.view(match.table.state, viewer)
    except Exception as error:
        raise GameFault(match.game.id) from error
    return view


def legal_for(match: Match, seat: int) -> list[Legal]:
    """What a seat may do now."""
    table = match.table
    if table.status != match_pb2.MATCH_STATUS_PLAYING or table.seats[seat].resigned:
        return []
    try:
        return list(match.game.legal_actions(table.state, seat))
    except Exception as error:
        raise GameFault(match.game.id) from error


def legal_page(match: Match, seat: int, offset: int, size: int) -> LegalActions:
    """A page token is "SEQ:OFFSET", so that it expires with the next event."""
    legal = legal_for(match, seat)
    page = LegalActions(total=len(legal))
    if offset + size < len(legal):
        page.next_page_token = f"{match.released_seq}:{offset + size}"
    view = view_for(match, seat) if legal else None
    for choice in legal[offset : offset + size]:
        action = choice.action if isinstance(choice, Ranged) else choice
        try:
            text = match.game.describe_action(action, view)
        except Exception as error:
            raise GameFault(match.game.id) from error
        listed = page.actions.add(
            action=pack(action), text=text, contested=type(action) in match.game.contested
        )
        if isinstance(choice, Ranged):
            listed.ranges.add(field=choice.field, min=choice.min, max=choice.max)
    return page


def is_result(record: Record) -> bool:
    """Whether this is the event that gives the match its outcome."""
    facts = record.facts
    return bool(facts) and facts[-1].body.type_url == type_url(event_pb2.MatchEnded)
