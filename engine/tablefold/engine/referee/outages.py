"""Stopping a match's clocks for a stretch in which no server could take a move."""

from tablefold.api.v1 import event_pb2
from tablefold.engine.referee.draft import Cause, Draft
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.lobby import require_status
from tablefold.engine.referee.table import ENDED, LOBBY, PAUSED, PLAYING
from tablefold.engine.rules.audience import EVERYONE
from tablefold.engine.rules.errors import invalid


def log_outage(match: FoldedMatch, from_micros: int, until_micros: int) -> None:
    """Only the part after the last event counts. It goes ahead of whatever is due."""
    require_status(match, "stop the clocks", LOBBY, PLAYING, PAUSED, ENDED)
    from_micros = max(from_micros, match.last.time_micros)
    if not match.stops_for_outages:
        raise invalid("This match's clocks don't stop for an outage.")
    if until_micros <= from_micros:
        raise invalid("An outage must end after it begins, and after the event before it.")
    with Draft(match, event_pb2.EVENT_KIND_OUTAGE, Cause(until_micros)) as draft:
        draft.clock_micros = draft.record.clock_micros = match.clock_at(from_micros)
        ended = event_pb2.OutageEnded(from_micros=from_micros, until_micros=until_micros)
        draft.emit(ended, to=EVERYONE)
