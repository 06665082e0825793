"""Running a command's coroutine so that it cleans up after a signal or a closed pipe."""

import asyncio
import select
import signal
import sys
from collections.abc import Coroutine
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

from tablefold.cli.failure import drop_stdout

T = TypeVar("T")

CLEAN_UP_SECONDS = 5
_PIPE_CHECK_SECONDS = 0.2


def run(work: Coroutine[Any, Any, T]) -> T:
    """As `asyncio.run`, but Ctrl-C, SIGTERM, a hang-up and a closed stdout all cancel the work."""
    endings: list[BaseException] = []
    try:
        return asyncio.run(_supervise(work, endings))
    except asyncio.CancelledError:
        if not endings:
            raise
    raise endings[0]


async def _supervise(work: Coroutine[Any, Any, T], endings: list[BaseException]) -> T:
    loop, task = asyncio.get_running_loop(), asyncio.create_task(work)

    def stop(ending: BaseException) -> None:
        # Only once, or a second Ctrl-C would cut the clean-up short.
        if not endings:
            endings.append(ending)
            loop.call_soon_threadsafe(task.cancel)

    def on_signal(number: int, _: object) -> None:
        if not endings and hasattr(signal, "alarm"):
            signal.signal(signal.SIGALRM, give_up)
            signal.alarm(CLEAN_UP_SECONDS)
        stop(SystemExit(128 + number))

    def give_up(*_: object) -> None:
        # The loop can't cancel work that is stuck in writing to a reader who has stopped reading.
        drop_stdout()
        raise asyncio.CancelledError

    async def watch_stdout() -> None:
        await _stdout_closed()
        stop(BrokenPipeError())

    with ExitStack() as stack:
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            # nohup ignores a hang-up on purpose.
            if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):
                stack.callback(signal.signal, number, signal.signal(number, on_signal))
        stack.callback(asyncio.create_task(watch_stdout()).cancel)
        return await task


async def _stdout_closed() -> None:
    """Without this, a command with nothing to print would not notice that its reader has gone."""
    with suppress(AttributeError, OSError):
        poll = select.poll()
        poll.register(sys.stdout.fileno(), 0)
        while not any(flags & (select.POLLERR | select.POLLHUP) for _, flags in poll.poll(0)):
            await asyncio.sleep(_PIPE_CHECK_SECONDS)
        return
    await asyncio.Event().wait()
