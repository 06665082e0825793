"""How a match stands now, for one viewer: its players, their view, and what they may do."""

from bisect import bisect_left
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from google.protobuf.message import Message

from tablefold.api.v1.match_pb2 import LegalActions, MatchInfo
from tablefold.api.v1.play_pb2 import Update
from tablefold.engine.present.layouts import Layouts
from tablefold.engine.present.picks import Picker
from tablefold.engine.present.redaction import Redactor
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.lobby import full_table_defaults, is_full
from tablefold.engine.referee.table import PLAYING
from tablefold.engine.rules.errors import FaultHandler, GameFault
from tablefold.engine.rules.game import Legal, Ranged

LEGAL_ACTIONS_IN_AN_UPDATE = 500
_LEGAL_ACTIONS_BYTES = 1 << 20
_TAG_AND_LENGTH_BYTES = 4


KeptPages: TypeAlias = dict[tuple[int, bool], tuple[object, bytes]]
"""Of one match, by seat and whether it has picks: a `legal_key`, and the page made under it."""


class Drawing(NamedTuple):
    """Asks for a layout, and with it for picks and the prompts' words."""

    layouts: Layouts
    as_changes: bool = False


def whole_update(
    match: FoldedMatch,
    viewer: int,
    *,
    view: bool = True,
    legal: bool = True,
    info: bool = True,
    drawing: Drawing | None = None,
) -> Update:
    """The last event, with all that can be said of the position after it."""
    update = Redactor(match, match.last).update_for(viewer)
    add_position(update, match, viewer, view, legal, info, drawing=drawing)
    return update


def add_position(
    update: Update,
    match: FoldedMatch,
    viewer: int,
    view: bool,
    legal: bool,
    info: bool,
    on_fault: FaultHandler | None = None,
    drawing: Drawing | None = None,
    kept: KeptPages | None = None,
) -> None:
    """Fill in the rest of the last event's update.

    With an `on_fault`, what the game fails to make is left out, since the event still stands.
    """
    if info:
        update.match.CopyFrom(match_info(match))
    try:
        seen = view_for(match, viewer) if view or drawing else None
        if view and seen is not None:
            packed = update.view
            packed.type_url, packed.value = match.codec.view_url, seen.SerializeToString()
        if drawing and seen is not None:
            _draw(update, match, viewer, seen, drawing)
        if legal and viewer > 0:
            _add_first_page(update.legal_actions, match, viewer, seen, drawing is not None, kept)
    except GameFault as fault:
        if on_fault is None:
            raise
        update.ClearField("legal_actions")
        on_fault(fault)


def _draw(update: Update, match: FoldedMatch, viewer: int, view: Message, drawing: Drawing) -> None:
    try:
        layout = drawing.layouts.of(match, viewer, view, as_changes=drawing.as_changes)
        update.layout.CopyFrom(layout)
        for prompt in update.prompts:
            prompt.text = match.game.describe_prompt(prompt.kind, view)
    except Exception as error:
        raise GameFault(match.game.id) from error


def match_info(match: FoldedMatch, *, with_config: bool = True) -> MatchInfo:
    info = MatchInfo()
    info.CopyFrom(match.charter)
    if not with_config:
        info.ClearField("config")
    elif match.table.started_seq and not is_full(match):
        info.warnings.extend(full_table_defaults(match))
    info.status, info.imported = match.table.status, match.is_imported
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


def _is_playing(match: FoldedMatch, seat: int) -> bool:
    return match.table.status == PLAYING and not match.table.seats[seat].resigned


def legal_for(match: FoldedMatch, seat: int) -> list[Legal]:
    """What a seat may do now."""
    if not _is_playing(match, seat):
        return []
    try:
        return list(match.game.legal_actions(match.table.state, seat))
    except Exception as error:
        raise GameFault(match.game.id) from error


def legal_key_of(match: FoldedMatch, seat: int) -> object:
    if not _is_playing(match, seat):
        return None
    try:
        return match.game.legal_key(match.table.state, seat)
    except Exception as error:
        raise GameFault(match.game.id) from error


def legal_page(
    match: FoldedMatch, seat: int, offset: int, size: int, *, picks: bool = False
) -> LegalActions:
    """A page token is "SEQ:OFFSET", so that it expires with the next event."""
    page = LegalActions()
    _fill_page(page, match, seat, offset, size, None, picks)
    return page


def _add_first_page(
    page: LegalActions,
    match: FoldedMatch,
    seat: int,
    view: Message | None,
    picks: bool,
    kept: KeptPages | None,
) -> None:
    key = None if kept is None else legal_key_of(match, seat)
    if kept and (last := kept.get((seat, picks))) and last[0] == key:
        page.MergeFromString(last[1])
        return
    _fill_page(page, match, seat, 0, LEGAL_ACTIONS_IN_AN_UPDATE, view, picks)
    # A page token is good for one event only.
    if kept is not None and key is not None and not page.next_page_token:
        kept[seat, picks] = key, page.SerializeToString()


def _fill_page(
    page: LegalActions,
    match: FoldedMatch,
    seat: int,
    offset: int,
    size: int,
    view: Message | None,
    picks: bool,
) -> None:
    legal = legal_for(match, seat)
    if legal and view is None:
        view = view_for(match, seat)
    page.total, game, urls = len(legal), match.game, match.codec.action_urls
    picker, add = Picker(game, view, seat) if picks else None, page.actions.add
    try:
        for action in legal[offset : offset + size]:
            listed = add()
            if isinstance(action, Ranged):
                listed.ranges.add(field=action.field, min=action.min, max=action.max)
                action = action.action
            packed, kind = listed.action, type(action)
            packed.type_url, packed.value = urls[kind], action.SerializeToString()
            listed.text = game.describe_action(action, view)
            if kind in game.contested:
                listed.contested = True
            if picker is not None:
                picker.add(listed, action)
    except Exception as error:
        raise GameFault(game.id) from error
    if page.ByteSize() > _LEGAL_ACTIONS_BYTES:
        size = _cut_short(page)
    if offset + size < len(legal):
        page.next_page_token = f"{match.released_seq}:{offset + size}"


def _cut_short(page: LegalActions) -> int:
    """End the page with the action that fills it, and say how many it keeps."""
    filled = list(accumulate(each.ByteSize() + _TAG_AND_LENGTH_BYTES for each in page.actions))
    del page.actions[bisect_left(filled, _LEGAL_ACTIONS_BYTES) + 1 :]
    return len(page.actions)
