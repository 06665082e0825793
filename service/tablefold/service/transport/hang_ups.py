"""Ends the streams whose callers have gone, in slices, once a crowd has finished leaving."""

import asyncio
from collections import deque
from collections.abc import Coroutine
from typing import Any

from tablefold.service.scheduler import Scheduler, Steps

_LOOK_SECONDS = 0.1
_CROWD = 20
"""While this many hang up between two looks, gRPC is taken to be closing more."""
_MOST_LOOKS = 20
_ENDING_SECONDS = 0.000_2
"""About what it costs, later, to unwind one stream and free its call."""


class HangUps:
    """A move queues in gRPC's threads behind sockets that are closing, so they get the cores."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._gone: deque[asyncio.Task[None]] = deque()

    async def serve(self, stream: Coroutine[Any, Any, None]) -> None:
        """Run a stream. Cancelling this cancels it too: at once, or in a crowd at its turn."""
        task = asyncio.create_task(stream)
        try:
            await asyncio.shield(task)
        except asyncio.CancelledError:
            self.end(task)
            await task
            raise
        finally:
            del task  # Or its exception would hold this frame, and this frame the exception.

    def end(self, stream: asyncio.Task[None]) -> None:
        """Cancel a stream whose caller has gone: at once, or in a crowd at its turn."""
        if not self._gone:
            self._look_later(seen=0, looks=1)
        self._gone.append(stream)
        if len(self._gone) < _CROWD:
            stream.cancel()

    def _look_later(self, seen: int, looks: int) -> None:
        asyncio.get_running_loop().call_later(_LOOK_SECONDS, self._look, seen, looks)

    def _look(self, seen: int, looks: int) -> None:
        if len(self._gone) - seen >= _CROWD and looks < _MOST_LOOKS:
            self._look_later(len(self._gone), looks + 1)
        else:
            gone, self._gone = self._gone, deque()
            self._scheduler.run(self, _end(gone))


def _end(gone: deque[asyncio.Task[None]]) -> Steps[None]:
    while gone:
        gone.popleft().cancel()
        yield _ENDING_SECONDS
