"""Other worlds: copies of a match in which what one viewer may not know is drawn again."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from tablefold.engine import Chance
from tablefold.engine.referee.folded import FoldedMatch, clone
from tablefold.testing.checker.laws.one_world import check_invariants
from tablefold.testing.checker.report import CheckFailed, CheckReport, Law, crash
from tablefold.testing.checker.steps import viewer_name


@contextmanager
def in_twin(viewer: int) -> Iterator[None]:
    """Around work on a resampled world. Do the same work on the real one first."""
    try:
        yield
    except CheckFailed:
        raise
    except Exception as error:
        failure = crash(
            Law.RESAMPLING,
            error,
            f"This raises only in a world that was resampled for {viewer_name(viewer)}, not in the"
            " match as it was played. Either resample_hidden is at fault, as when it makes a state"
            " that play can't reach, or the code below fails on a state that play can.",
        )
        raise failure from failure.__cause__


def twin_of(real: FoldedMatch, viewer: int, chance: Chance) -> FoldedMatch:
    """Another world, which this viewer must not be able to tell from the real one."""
    state = clone(real.table.state)
    with in_twin(viewer):
        real.game.resample_hidden(state, viewer, chance)
        twin = real.fork(state)
        check_invariants(twin, Law.RESAMPLING, f"resampling for {viewer_name(viewer)}")
    return twin


def count_changes(real: FoldedMatch, twin: FoldedMatch, viewer: int, report: CheckReport) -> None:
    before = real.game.hidden_parts(real.table.state, viewer)
    with in_twin(viewer):
        after = real.game.hidden_parts(twin.table.state, viewer)
    for name, part in before.items():
        report.resampled[name] += _holds_something(part)
        report.changed[name] += after.get(name) != part


def _holds_something(part: object) -> bool:
    if isinstance(part, Mapping):
        part = list(part.values())
    if isinstance(part, Collection) and not isinstance(part, str | bytes):
        return any(map(_holds_something, part))
    return bool(part)
