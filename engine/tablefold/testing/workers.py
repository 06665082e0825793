"""Playing many matches on several cores, with the same results as on one."""

import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from multiprocessing.connection import Connection, wait
from typing import TypeVar

TaskT = TypeVar("TaskT")
ResultT = TypeVar("ResultT")

_LARGEST_BATCH = 8
_BATCHES_A_WORKER = 16


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_order(
    work: Callable[[TaskT], ResultT], tasks: Sequence[TaskT], workers: int
) -> Generator[ResultT, None, None]:
    """Each task's result, in the tasks' order. An error, or closing this, ends every worker."""
    workers = min(workers, len(tasks))
    if workers <= 1:
        yield from map(work, tasks)
        return
    # Forking is unsafe beside threads, such as a progress bar's.
    context = get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    batch = max(1, min(_LARGEST_BATCH, len(tasks) // (workers * _BATCHES_A_WORKER)))
    with ProcessPoolExecutor(workers, context, _hold_on, (lifeline,)) as pool, lifeline:
        try:
            yield from pool.map(work, tasks, chunksize=batch)
        except BaseException:
            our_end.close()
            raise
    our_end.close()


def _hold_on(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and exit at once when it lets go of the lifeline, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
