"""What came of a command: its verdict, and its events as each kind of subscriber sees them."""

from msgspec import Struct, field

from tablefold.api.v1.move_pb2 import MoveResult
from tablefold.engine.present.layouts import Layouts
from tablefold.engine.present.position import KeptPages
from tablefold.engine.present.updates import Appended, Lens, appended
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.errors import GameFault, MatchError


class Decision(Struct):
    """Even a command that fails may follow deadlines that were overdue, and so have events.

    The last event's updates are made when they are asked for, or before the match next changes.
    A server that decides all of a batch's moves before it asks is kinder to the CPU's caches.
    """

    lenses: tuple[Lens, ...]
    layouts: Layouts
    pages: KeptPages
    verdict: MoveResult | MatchError | None = None
    """None for a claim, whose verdict the same command gets once its window has closed."""
    seq: int = 0
    """The command's own event, if it has one."""
    faults: list[GameFault] = field(default_factory=list)
    """The game's bugs that the match got past, in deciding and in making `events`."""
    unshown: FoldedMatch | None = None
    """Set by the door while the match's last event is one of these, and has no updates yet."""
    shown: list[Appended] = field(default_factory=list)

    def events(self) -> list[Appended]:
        if (match := self.unshown) is not None:
            self.unshown = None
            self.shown.append(
                appended(match, self.lenses, self.layouts, self.pages, self.faults.append)
            )
        return self.shown
