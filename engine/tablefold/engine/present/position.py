"""How a match stands now, for one viewer: its players, their view, and what they may do."""

from google.protobuf.message import Message

from tablefold.api.v1.match_pb2 import LegalAction, LegalActions, MatchInfo, NumberRange
from tablefold.api.v1.play_pb2 import Update
from tablefold.engine.present.redaction import Telling
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.lobby import full_table_defaults, is_full
from tablefold.engine.referee.table import PLAYING
from tablefold.engine.rules.errors import FaultHandler, GameFault
from tablefold.engine.rules.game import Legal, Ranged
from tablefold.engine.wire import fields_of

LEGAL_ACTIONS_IN_AN_UPDATE = 500
_LEGAL_ACTIONS_BYTES = 1 << 20

_UPDATE, _PAGE, _LEGAL = fields_of(Update), fields_of(LegalActions), fields_of(LegalAction)


def whole_update(
    match: FoldedMatch, viewer: int, *, legal: bool = True, info: bool = True
) -> Update:
    """The last event, with all that can be said of the position after it."""
    position = position_for(match, viewer, view=True, legal=legal, info=info)
    return Update.FromString(Telling(match, match.last).to(viewer) + position)


def position_for(
    match: FoldedMatch,
    viewer: int,
    view: bool,
    legal: bool,
    info: bool,
    on_fault: FaultHandler | None = None,
) -> bytes:
    """The rest of the last event's serialized `Update`.

    With an `on_fault`, what the game fails to make is left out, since the event still stands.
    """
    fields = _UPDATE.match.of(match_info(match).SerializeToString()) if info else b""
    try:
        seen = view_for(match, viewer) if view else None
        if seen is not None:
            codec = match.codec
            packed = codec.as_any(codec.view_url, seen.SerializeToString())
            fields += _UPDATE.view[len(packed)] + packed
        if legal and viewer > 0:
            page = _page(match, viewer, 0, LEGAL_ACTIONS_IN_AN_UPDATE, seen)
            fields += _UPDATE.legal_actions.of(page)
    except GameFault as fault:
        if on_fault is None:
            raise
        on_fault(fault)
    return fields


def match_info(match: FoldedMatch, *, with_config: bool = True) -> MatchInfo:
    info = MatchInfo()
    info.CopyFrom(match.charter)
    if not with_config:
        info.ClearField("config")
    elif match.table.started_seq and not is_full(match):
        info.warnings.extend(full_table_defaults(match))
    info.status = match.table.status
    info.players.extend(match.table.shown_players())
    if match.table.outcome is not None:
        info.outcome.CopyFrom(match.table.outcome)
    return info


def view_for(match: FoldedMatch, viewer: int) -> Message | None:
    """The game's view, once the match has started."""
    if match.table.state is None:
        return None
    try:
        view: Message = match.game.view(match.table.state, viewer)
    except Exception as error:
        raise GameFault(match.game.id) from error
    return view


def legal_for(match: FoldedMatch, seat: int) -> list[Legal]:
    """What a seat may do now."""
    table = match.table
    if table.status != PLAYING or table.seats[seat].resigned:
        return []
    try:
        return list(match.game.legal_actions(table.state, seat))
    except Exception as error:
        raise GameFault(match.game.id) from error


def legal_page(match: FoldedMatch, seat: int, offset: int, size: int) -> LegalActions:
    """A page token is "SEQ:OFFSET", so that it expires with the next event."""
    return LegalActions.FromString(_page(match, seat, offset, size, None))


def _page(match: FoldedMatch, seat: int, offset: int, size: int, view: Message | None) -> bytes:
    legal = legal_for(match, seat)
    if legal and view is None:
        view = view_for(match, seat)
    try:
        parts, room = [], _LEGAL_ACTIONS_BYTES
        for choice in legal[offset : offset + size]:
            parts.append(_listed(match, choice, view))
            if (room := room - len(parts[-1])) <= 0:
                size = len(parts)
                break
    except Exception as error:
        raise GameFault(match.game.id) from error
    parts.append(_PAGE.total[len(legal)])
    if offset + size < len(legal):
        parts.append(_PAGE.next_page_token.of(b"%d:%d" % (match.released_seq, offset + size)))
    return b"".join(parts)


def _listed(match: FoldedMatch, choice: Legal, view: Message | None) -> bytes:
    action = choice.action if isinstance(choice, Ranged) else choice
    codec = match.codec
    packed = codec.as_any(codec.action_urls[type(action)], action.SerializeToString())
    text = match.game.describe_action(action, view).encode()
    contested = _LEGAL.contested[type(action) in match.game.contested]
    listed = b"".join((_LEGAL.action[len(packed)], packed, _LEGAL.text[len(text)], text, contested))
    if isinstance(choice, Ranged):
        allowed = NumberRange(field=choice.field, min=choice.min, max=choice.max)
        listed += _LEGAL.ranges.of(allowed.SerializeToString())
    return _PAGE.actions.of(listed)
