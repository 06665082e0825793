"""Going to any event of a log, without folding all that came before it each time."""

from cachetools import LRUCache

from tablefold.api.v1.layout_pb2 import LAYOUT_MODE_CHANGES
from tablefold.api.v1.log_pb2 import PositionGiven, Record
from tablefold.api.v1.play_pb2 import Update
from tablefold.engine.log.records import Entry
from tablefold.engine.present.layouts import Layouts
from tablefold.engine.present.position import Drawing, whole_update
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.given import position_of

EVENTS_BETWEEN_SNAPSHOTS = 32
_SNAPSHOT_BYTES = 32 << 20


class Snapshots(LRUCache[bytes, bytes]):
    """Past states by their events' marks. A mark stands for a whole history, so none goes stale."""

    def __init__(self, most_bytes: int = _SNAPSHOT_BYTES) -> None:
        super().__init__(most_bytes, getsizeof=len)


class Playhead:
    """A place in a match's past: at first the last snapshot before event `seq`."""

    def __init__(self, whole: FoldedMatch, seq: int, snapshots: Snapshots) -> None:
        self._snapshots, self._layouts = snapshots, Layouts()
        step, mark = EVENTS_BETWEEN_SNAPSHOTS, whole.history.mark
        earlier = range((seq - 1) // step * step, 0, -step)
        start = next((each for each in earlier if mark(each) in snapshots), 0)
        self._match = whole.as_of(start, snapshots.get(mark(start)))

    @property
    def seq(self) -> int:
        return self._match.seq

    def update(
        self,
        viewer: int,
        *,
        view: bool = True,
        legal: bool = True,
        info: bool = True,
        layout: int = 0,
    ) -> Update:
        """The event last stepped to. Without `info`, it has the match only if it changed that.

        A `layout` of changes is from the last update that it gave, if that was of the event before.
        """
        info = info or self._match.table.roster_seq == self.seq
        drawing = Drawing(self._layouts, layout == LAYOUT_MODE_CHANGES) if layout else None
        return whole_update(self._match, viewer, view=view, legal=legal, info=info, drawing=drawing)

    def position(self) -> PositionGiven:
        """For a fork, once play has started."""
        return position_of(self._match)

    def step(self, entry: Entry) -> None:
        """Go on by the next entry of the log, which the whole match has folded and checked."""
        match, snapshots = self._match, self._snapshots
        match.refold(Record.FromString(entry.data))
        if match.seq % EVENTS_BETWEEN_SNAPSHOTS == 0 and match.mark not in snapshots:
            snapshot = match.snapshot()
            if len(snapshot) <= snapshots.maxsize:
                snapshots[match.mark] = snapshot
