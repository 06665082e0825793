"""One step of a checked match, taken for real or tried and taken back."""

from collections.abc import Iterator
from contextlib import contextmanager

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.api.v1.move_pb2 import MoveResult
from tablefold.engine import ALL, SPECTATOR
from tablefold.engine.present.redaction import event_for
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.timers import next_due, tick
from tablefold.engine.rules.errors import GameFault
from tablefold.search.headless import send
from tablefold.testing.checker.report import brief


class Step(Struct, frozen=True):
    """A seat's action, or with none its resignation. With no seat, the referee's next event."""

    seat: int = 0
    action: Message | None = None
    delay_micros: int = 0
    seen: int | None = None
    """The event that it quotes, if not the last."""

    def __str__(self) -> str:
        if not self.seat:
            return "the referee's next event"
        if self.action is None:
            return f"seat {self.seat}'s resignation"
        late = "" if self.seen is None else f", quoting event {self.seen}"
        return f"seat {self.seat}'s {brief(self.action)}{late}"


def take(match: FoldedMatch, step: Step) -> MoveResult:
    try:
        if step.seat:
            when = match.last.time_micros + step.delay_micros
            return send(match, step.seat, step.action, when, step.seen)
        due = next_due(match)
        assert due is not None, "nothing is due"
        tick(match, due)
    except GameFault as fault:
        fault.add_note(f"The game raises on {step}.")
        raise
    return MoveResult(accepted=match.cursor)


@contextmanager
def trying(fork: FoldedMatch, step: Step) -> Iterator[MoveResult]:
    """Take a step for the length of the `with`. It is quick on a match that was just forked."""
    seq = fork.seq
    yield take(fork, step)
    if fork.seq != seq:
        fork.rewind(seq)


def time_left(match: FoldedMatch) -> int | None:
    """The microseconds until the referee acts by itself. At zero, no move can come first."""
    due = next_due(match)
    return None if due is None else due - match.last.time_micros


def playing(match: FoldedMatch) -> list[int]:
    return [number for number, seat in match.table.seats.items() if not seat.resigned]


def viewers(match: FoldedMatch) -> list[int]:
    """Everyone from whom something may be hidden."""
    return [SPECTATOR, *match.table.seats]


def viewer_name(viewer: int) -> str:
    return {SPECTATOR: "a spectator", ALL: "the whole view"}.get(viewer, f"seat {viewer}")


def facts_seen(match: FoldedMatch, viewer: int) -> list[Message]:
    """The last event's facts as this viewer gets them, the referee's included."""
    return [match.codec.fact(packed) for packed in event_for(match, match.last, viewer).facts]
