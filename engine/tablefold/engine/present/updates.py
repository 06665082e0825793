"""A new event's update for each kind of subscriber."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.layout_pb2 import LAYOUT_MODE_CHANGES
from tablefold.engine.kit.views import being_shown
from tablefold.engine.present.layouts import Layouts
from tablefold.engine.present.position import Drawing, KeptPages, add_position
from tablefold.engine.present.redaction import Redactor
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.errors import FaultHandler


class Lens(NamedTuple):
    """A way of looking at a match. Subscribers who share one get the same bytes."""

    token_hash: bytes
    """That of a seat's token or player, or empty for a spectator."""
    with_view: bool
    with_legal_actions: bool
    layout: int = 0
    """A `LayoutMode`."""


class Appended(Struct, gc=False):
    """An event, as it left the match."""

    seq: int
    is_last: bool
    updates: list[tuple[Lens, bytes]]
    """Each is a serialized `Update`."""
    unseated: tuple[Lens, ...] = ()
    """Those whose tokens no longer have a seat. They get what a spectator does."""


def appended(
    match: FoldedMatch,
    lenses: Sequence[Lens],
    layouts: Layouts,
    pages: KeptPages,
    on_fault: FaultHandler,
) -> Appended:
    """The match's last event."""
    table = match.table
    event = Appended(match.seq, table.status == match_pb2.MATCH_STATUS_CLOSED, [])
    if not lenses:
        return event
    redactor, info = Redactor(match, match.last), table.roster_seq == match.seq
    sharing = being_shown.set((table.state, {}))
    try:
        for number, lens in enumerate(lenses, start=1):
            token_hash, view, legal, layout = lens
            viewer = table.tokens.get(token_hash, 0)
            update = redactor.update_for(viewer, is_last=number == len(lenses))
            drawing = None
            if layout:
                # One who has just lost their seat has no spectator's layout to change.
                is_same_viewer = bool(viewer) == bool(token_hash)
                drawing = Drawing(layouts, layout == LAYOUT_MODE_CHANGES and is_same_viewer)
            add_position(update, match, viewer, view, legal, info, on_fault, drawing, pages)
            event.updates.append((lens, update.SerializeToString()))
            if token_hash and not viewer:
                event.unseated += (lens,)
    finally:
        being_shown.reset(sharing)
    return event
