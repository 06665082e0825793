"""Other processes, for work that is long and can't be sliced: bots, checks and large JSON."""

import asyncio
import gc
import logging
import multiprocessing
import os
import resource
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager
from functools import partial
from multiprocessing import resource_tracker
from typing import Any, TypeVar

import psutil
from loky import ProcessPoolExecutor

from tablefold._input.game_files import GameFile, load_again, loaded_files
from tablefold.engine import installed_games

log = logging.getLogger(__name__)

T = TypeVar("T")

_LONGEST_TASK_SECONDS = 30
# Enough to keep a worker busy, and few enough that no kind of task waits long behind another.
_TASKS_A_WORKER = 4


class Workers:
    """The processes start when they are first needed, and again if one dies."""

    def __init__(self, count: int, niceness: int = 0) -> None:
        self._count, self._niceness = count, niceness
        self._pool: asyncio.Future[Executor] | None = None
        self._turns: dict[object, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(count * _TASKS_A_WORKER)
        )

    async def run(
        self,
        function: Callable[..., T],
        *arguments: Any,
        cpu_seconds: float = 0,
        memory_bytes: int = 0,
    ) -> T:
        """Raises what the function does, `TimeoutError`, or `BrokenExecutor` for no worker.

        Past `memory_bytes`, the function meets a `MemoryError`. A limit of 0 is none.
        """
        task = partial(_within, cpu_seconds, memory_bytes, partial(function, *arguments))
        async with self._turns[function]:
            if multiprocessing.current_process().daemon:
                # Such a process may have no children, and a thread at least lets moves through.
                return await asyncio.to_thread(function, *arguments)
            try:
                return await self._try(task)
            except BrokenExecutor:
                log.exception("A worker process died, or could not start.")
                return await self._try(task)

    async def _try(self, task: Callable[[], T]) -> T:
        if self._pool is None:
            self._pool = asyncio.ensure_future(
                asyncio.to_thread(_start_pool, self._count, self._niceness)
            )
        started = self._pool
        try:
            try:
                pool = await asyncio.shield(started)
                answer = pool.submit(task)
            except Exception as error:
                raise BrokenExecutor(error) from error
            # Shielded, as loky can't cancel a task that it has begun to send.
            result: T = await asyncio.shield(asyncio.wrap_future(answer))
        except BrokenExecutor:
            if self._pool is started:
                self._pool = None
            raise
        return result

    async def close(self) -> None:
        if self._pool is not None:
            await asyncio.wait([self._pool])
            if self._pool.exception() is None:
                await asyncio.to_thread(self._pool.result().shutdown)


def _start_pool(count: int, niceness: int) -> Executor:
    # Unlike multiprocessing's, loky's workers don't run the script that embeds the server again.
    pool: Executor = ProcessPoolExecutor(
        count, initializer=_prepare, initargs=(os.getpid(), niceness, loaded_files())
    )
    # Workers inherit this thread's mask, which shields them from Ctrl-C until `_prepare`. The
    # tracker goes first, because starting it unblocks the signal.
    resource_tracker.ensure_running()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        pool.submit(int)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return pool


def _prepare(server_pid: int, niceness: int, game_files: list[GameFile]) -> None:
    os.nice(niceness)
    # Ctrl-C reaches the whole group, and the server must be left to drain.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, _time_out)
    signal.signal(signal.SIGPROF, _time_out)
    threading.Thread(target=_follow, args=(server_pid,), daemon=True).start()
    gc.set_threshold(20_000)
    load_again(game_files)
    installed_games()
    # What is loaded by now lives for ever, and needn't be scanned at every collection, or at exit.
    gc.freeze()


def _follow(server_pid: int) -> None:
    """A server that is killed can't stop its workers."""
    while os.getppid() == server_pid:
        time.sleep(1)
    os._exit(0)


class _Late(BaseException):
    """Not an `Exception`, which a task may catch and take for a fault of its input."""


def _time_out(number: int, _: object) -> None:
    raise _Late(number)


@contextmanager
def _memory_limit(more_bytes: int) -> Iterator[None]:
    """Only Linux counts all that a process allocates against this limit."""
    before = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if more_bytes and sys.platform == "linux":
        most = psutil.Process().memory_info().data + more_bytes
        if soft == resource.RLIM_INFINITY or most < soft:
            resource.setrlimit(resource.RLIMIT_DATA, (most, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


def _within(cpu_seconds: float, memory_bytes: int, function: Callable[[], T]) -> T:
    try:
        with _memory_limit(memory_bytes):
            signal.alarm(_LONGEST_TASK_SECONDS)
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
            try:
                return function()
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
                signal.alarm(0)
    except _Late as late:
        if late.args[0] == signal.SIGPROF:
            raise TimeoutError(f"It took over {cpu_seconds:g} seconds of CPU.") from None
        raise TimeoutError(f"It took over {_LONGEST_TASK_SECONDS} seconds.") from None
