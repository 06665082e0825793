"""Playing many matches on several cores, with the same results as on one.

It uses bare pipes, since a run must stop quietly and whole, however it is ended, and the libraries'
pools don't. `ProcessPoolExecutor` prints tracebacks, or hangs, if a worker dies early. loky 3.7
warns of leaked semaphores when the command is killed. Where there is neither psutil nor `pgrep`, as
in a slim image, it also fails to kill its workers, and then hangs.
"""

import os
import signal
import threading
import traceback
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import get_context, parent_process, resource_tracker
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from tablefold._input.game_files import load_again, loaded_files

TaskT = TypeVar("TaskT")
ResultT = TypeVar("ResultT")


class WorkerKilled(Exception):
    def __str__(self) -> str:
        return "A worker was killed. If memory is short, use fewer --workers."


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_order(
    work: Callable[[TaskT], ResultT], tasks: Sequence[TaskT], workers: int
) -> Generator[ResultT, None, None]:
    """Each task's result, in the tasks' order. An error, or closing this, ends every worker.

    Tasks go out one at a time, so that slow ones are shared evenly and reported as they finish.
    """
    workers = min(workers, len(tasks))
    if workers <= 1:
        yield from map(work, tasks)
        return
    unsent = iter(range(len(tasks)))
    busy: dict[Any, int] = {}
    answers: dict[int, ResultT | Exception] = {}
    with ExitStack() as stack:
        with _interrupts_held():
            idle = [stack.enter_context(_worker()) for _ in range(workers)]
        with _deaths_reported():
            for pipe in idle:
                pipe.send(loaded_files())
                pipe.send(work)
        for place in range(len(tasks)):
            while place not in answers:
                with _deaths_reported():
                    for pipe, following in zip(idle, unsent, strict=False):
                        pipe.send(tasks[following])
                        busy[pipe] = following
                    idle = [pipe for pipe in wait(list(busy)) if isinstance(pipe, Connection)]
                    answers |= {busy.pop(pipe): pipe.recv() for pipe in idle}
            if isinstance(answer := answers.pop(place), Exception):
                raise answer
            yield answer


@contextmanager
def _deaths_reported() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError):
        raise WorkerKilled from None


@contextmanager
def _worker() -> Iterator[Connection]:
    # Forking is unsafe beside threads, such as a progress bar's.
    context = get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    with ours:
        with theirs:
            process.start()
        try:
            yield ours
        finally:
            process.kill()
            process.join()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers inherit this, and so leave Ctrl-C to their parent."""
    # Starting this, as the first worker would, lets interrupts through again.
    resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection) -> None:
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        load_again(pipe.recv())
        work = pipe.recv()
        while True:
            pipe.send(_answer(work, pipe.recv()))


def _answer(work: Callable[[TaskT], ResultT], task: TaskT) -> ResultT | Exception:
    try:
        return work(task)
    except Exception as error:
        # A traceback doesn't survive pickling, and a note does.
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return error


def _die_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
