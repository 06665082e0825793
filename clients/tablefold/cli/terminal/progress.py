"""A progress bar for matches that are played with no server."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from math import inf

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from tablefold.cli.failure import Failure
from tablefold.search.simulation import SimulationFailed
from tablefold.search.workers import WorkerKilled


@contextmanager
def playing(matches: int) -> Iterator[Callable[[], None]]:
    """Gives what to call after each match. The bar is on stderr, if that is a terminal."""
    console = Console(stderr=True)
    progress = Progress(
        *("Playing", BarColumn(), MofNCompleteColumn()),
        *(TimeElapsedColumn(), "gone,", TimeRemainingColumn(), "left"),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        # By default only the last half minute counts, in which slow bots may finish no match.
        speed_estimate_period=inf,
    )
    with progress:
        try:
            yield partial(progress.advance, progress.add_task("", total=matches))
        except (SimulationFailed, WorkerKilled) as error:
            raise Failure(str(error)) from error
