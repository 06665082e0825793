"""Playing many matches on several cores, with the same results as on one."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from multiprocessing.connection import Connection, wait
from typing import TypeVar

TaskT = TypeVar("TaskT")
ResultT = TypeVar("ResultT")

_LARGEST_BATCH = 8
_BATCHES_A_WORKER = 16
_SECONDS_TO_STOP = 1

_dismissed = threading.Event()
"""Set in a worker once its parent wants no more results."""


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
    size = max(1, min(_LARGEST_BATCH, len(tasks) // (workers * _BATCHES_A_WORKER)))
    pool = ProcessPoolExecutor(workers, context, _hold_on, (lifeline,))
    try:
        with _interrupts_held():
            starts = range(0, len(tasks), size)
            batches = deque(pool.submit(_batch, work, tasks[n : n + size]) for n in starts)
        while batches:
            yield from batches.popleft().result()
    finally:
        our_end.close()
        pool.shutdown(cancel_futures=True)
        lifeline.close()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers inherit this, so that Ctrl-C draws no traceback from one that is still starting."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _batch(work: Callable[[TaskT], ResultT], tasks: Sequence[TaskT]) -> list[ResultT]:
    return [work(task) for task in tasks if not _dismissed.is_set()]


def _hold_on(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and stop when it lets go of the lifeline, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        wait([lifeline])
        _dismissed.set()
        time.sleep(_SECONDS_TO_STOP)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
