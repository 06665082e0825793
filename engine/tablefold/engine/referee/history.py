"""The little that a match remembers of each past event: enough for cursors, races and retries."""

from array import array
from copy import copy

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.match_pb2 import Cursor
from tablefold.api.v1.move_pb2 import MoveResult
from tablefold.engine.log.hashes import MARK_BYTES
from tablefold.engine.referee.requests import RequestIndex
from tablefold.engine.rules.errors import MatchError


class History:
    """Arrays hold event `seq` at `seq - 1`. Dicts are filled in the order of the log."""

    def __init__(self) -> None:
        self.marks = bytearray()
        self.clocks = array("q")
        self.seats = array("H")
        self.requests = RequestIndex()
        self.backdated: dict[int, int] = {}
        self.settled_by: dict[int, int] = {}
        self.verdicts: dict[int, MoveResult] = {}
        """For events that record a move which was not accepted."""
        self.lost_races: dict[tuple[int, int], int] = {}
        """The event that logged each seat's loss to each winning event."""

    def mark(self, seq: int) -> bytes:
        return bytes(self.marks[(seq - 1) * MARK_BYTES : seq * MARK_BYTES]) if seq else b""

    def cursor(self, seq: int) -> Cursor:
        return Cursor(seq=seq, mark=self.mark(seq))

    def moment(self, seq: int) -> int:
        """When an event counts as having happened, on the match clock."""
        return self.clocks[seq - 1] - self.backdated.get(seq, 0)

    def check(self, cursor: Cursor) -> None:
        seq = cursor.seq
        if seq > len(self.clocks) or self.mark(seq) != cursor.mark:
            raise MatchError(
                errors_pb2.ERROR_REASON_UNKNOWN_CURSOR,
                f"This match has no event {seq} with that mark. Send a cursor just as you got it;"
                " if you did, the log has lost its tail: start again from the current view.",
            )

    def truncate(self, seq: int) -> None:
        """Forget every event after `seq`."""
        del self.marks[seq * MARK_BYTES :]
        del self.clocks[seq:], self.seats[seq:]
        self.requests.truncate(seq)
        for by_value in (self.settled_by, self.lost_races):
            while by_value and next(reversed(by_value.values())) > seq:
                by_value.popitem()
        for by_key in (self.backdated, self.verdicts):
            while by_key and next(reversed(by_key)) > seq:
                by_key.popitem()

    def copy(self) -> "History":
        twin = History()
        vars(twin).update({name: copy(part) for name, part in vars(self).items()})
        return twin
