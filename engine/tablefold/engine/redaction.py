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
from tablefold.engine.match import Match
from tablefold.engine.narration import narrate

LEGAL_ACTIONS_IN_AN_UPDATE = 500


def event_for(match: Match, record: Record, viewer: int) -> Event:
    """Any event of the match's, up to its last, as `viewer` sees it."""
    event = Event()
    _fill_event(event, match, record, match.history.mark(record.seq), viewer)
    return event


def _fill_event(event: Event, match: Match, record: Record, mark: bytes, viewer: int) -> None:
    kind, seat = record.kind, record.seat
    event.seq, event.mark, event.kind, event.seat = record.seq, mark, kind, seat
    event.time_micros = record.time_micros
    if record.claim_seq:
        event.claim_seq = record.claim_seq
    facts: list[Message] = []
    for stored in record.facts:
        if stored.public or viewer == ALL or viewer in stored.seats:
            shown = stored.body
        elif stored.HasField("cover"):
            shown = stored.cover
        else:
            continue
        event.facts.append(shown)
        facts.append(match.codec.fact(shown))
    event.text = narrate(match.game, kind, seat, facts, match.table.names)
    if (viewer == ALL or _is_sender(match, record, viewer)) and record.command.HasField("move"):
        event.move.CopyFrom(record.command.move)


def _is_sender(match: Match, record: Record, viewer: int) -> bool:
    if record.kind != event_pb2.EVENT_KIND_TALK:
        return viewer == record.seat
    # Talk may be from the lobby, where seats change hands and numbers.
    if viewer not in match.table.seats:
        return False
    key, _ = request_of(match.sender(viewer), record.command)
    return match.history.requests.get(key) == (record.claim_seq or record.seq)


def update_for(match: Match, record: Record, viewer: int, *, with_event: bool = True) -> Update:
    """An event and the prompts after it. `add_table` completes the one for the last event."""
    update = Update()
    cursor, seq = update.cursor, record.seq
    cursor.seq = seq
    cursor.mark = mark = match.mark if seq == match.seq else match.history.mark(seq)
    if viewer > 0:
        update.seat = viewer
    if with_event:
        _fill_event(update.event, match, record, mark, viewer)
    for stored in record.prompts:
        prompt = update.prompts.add(
            seat=stored.seat,
            kind=stored.kind,
            opened_seq=stored.opened_seq,
            optional=stored.optional,
        )
        if (due := stored.due_clock_micros) and not record.paused:
            prompt.deadline_micros = record.time_micros + due - record.clock_micros
    return update


def add_table(
    update: Update, match: Match, viewer: int, *, view: bool, legal: bool, info: bool
) -> None:
    """Add how things stand now."""
    if info:
        update.match.CopyFrom(match_info(match))
    if view and (seen := view_for(match, viewer)) is not None:
        packed = update.view
        packed.type_url, packed.value = type_url(type(seen)), seen.SerializeToString()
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
