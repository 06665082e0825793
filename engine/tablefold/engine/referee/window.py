"""Under reaction arbitration, the claims that are decided together."""

from bisect import bisect_left, insort
from collections import Counter

from msgspec import Struct, field

from tablefold.api.v1.log_pb2 import Command
from tablefold.engine.referee.requests import AnyCommand


class Claim(Struct):
    """A command that waits in an open window."""

    seq: int
    seat: int
    moment_micros: int
    command: AnyCommand


def _rank(claim: Claim) -> tuple[int, int]:
    return claim.moment_micros, claim.seq


class Window(Struct):
    """It forgets nothing, so a rewind truncates it, and no copy of the match has to hold it."""

    opened_seq: int
    closes_clock_micros: int
    claims: list[Claim] = field(default_factory=list)
    """In order of arrival."""
    counts: Counter[int] = field(default_factory=Counter)
    """How many are each seat's."""
    leaves: dict[int, int] = field(default_factory=dict)
    """The claim of each seat that has asked to leave. A leave has no request id to find it by."""
    ranked: list[Claim] = field(default_factory=list)
    """In the order in which they are decided."""
    settled_by: list[int] = field(default_factory=list)
    """The events that have settled the first of those."""

    @property
    def next_claim(self) -> Claim:
        return self.ranked[len(self.settled_by)]

    @property
    def is_settled(self) -> bool:
        return len(self.settled_by) == len(self.claims)

    def add(self, claim: Claim) -> None:
        if self.settled_by:
            raise ValueError("the window has closed")
        self.claims.append(claim)
        insort(self.ranked, claim, key=_rank)
        self.counts[claim.seat] += 1
        if isinstance(claim.command, Command) and claim.command.HasField("leave"):
            self.leaves.setdefault(claim.seat, claim.seq)

    def settle(self, claim_seq: int, seq: int) -> None:
        if claim_seq != self.next_claim.seq:
            raise ValueError("another claim comes first")
        self.settled_by.append(seq)

    def truncate(self, seq: int) -> None:
        """Forget every event after `seq`."""
        while self.settled_by and self.settled_by[-1] > seq:
            self.settled_by.pop()
        while self.claims and self.claims[-1].seq > seq:
            claim = self.claims.pop()
            del self.ranked[bisect_left(self.ranked, _rank(claim), key=_rank)]
            self.counts[claim.seat] -= 1
            if self.leaves.get(claim.seat) == claim.seq:
                del self.leaves[claim.seat]
