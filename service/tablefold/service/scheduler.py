"""Shares the event loop between moves, which come first, and all longer work."""

import asyncio
from collections import deque
from collections.abc import Callable, Generator, Hashable
from time import perf_counter, thread_time
from typing import Any, NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")


class Rest(NamedTuple):
    """Asks for its owner to be left out of the slices for a while."""

    seconds: float


Steps: TypeAlias = Generator[float | Rest | None, None, T]
"""Work that yields wherever it can be left, with the seconds of any later work that it caused."""
_Work: TypeAlias = tuple[Steps[Any], asyncio.Future[Any]]

SLICE_SECONDS = 0.001
WRITE_SECONDS = 0.000_1
"""About what the transport spends, later, on one message for one stream."""
BUSY_SHARE = 0.25
"""When moves fill the loop, other work still gets this much of the time that they take."""

_LONGEST_SLICE_SECONDS = 0.008
# A move needs about a dozen passes of the loop, and so meets only a few slices.
_PASSES_BETWEEN_SLICES = 4
_OVERRUN_SECONDS = 0.002


class Scheduler:
    """Runs work a slice at a time. The slices go round the owners, such as matches and streams."""

    def __init__(self) -> None:
        self._queues: dict[Hashable, deque[_Work]] = {}
        self._turns: deque[Hashable] = deque()
        self._is_running = False
        self._left_at = 0.0

    def run(self, owner: Hashable, steps: Steps[T]) -> asyncio.Future[T]:
        """Cancelling the answer drops the work."""
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        if owner in self._queues:
            self._queues[owner].append((steps, answer))
        else:
            self._queues[owner] = deque([(steps, answer)])
            self._line_up(owner)
        return answer

    async def call(self, owner: Hashable, function: Callable[[], T]) -> T:
        """Work that is one step."""

        def steps() -> Steps[T]:
            yield from ()
            return function()

        return await self.run(owner, steps())

    async def admit(self, owner: Hashable, seconds: float) -> None:
        """Wait for the owner's turn to do something short that can't be put into steps."""

        def steps() -> Steps[None]:
            yield seconds

        await self.run(owner, steps())

    def _slice(self) -> None:
        started = perf_counter()
        share = (started - self._left_at) * BUSY_SHARE
        length = min(max(SLICE_SECONDS, share), _LONGEST_SLICE_SECONDS)
        until = started + length
        while self._turns and perf_counter() < until:
            owner, before = self._turns.popleft(), thread_time()
            until, rest = self._work(self._queues[owner], until)
            if (used := thread_time() - before) > length + _OVERRUN_SECONDS:
                # An owner pays for a step that can't be split by sitting out afterwards.
                rest += used / BUSY_SHARE
            if rest:
                asyncio.get_running_loop().call_later(rest, self._line_up, owner)
            else:
                self._line_up(owner)
        self._left_at = perf_counter()
        self._pass(_PASSES_BETWEEN_SLICES)

    def _line_up(self, owner: Hashable) -> None:
        if not self._queues[owner]:
            del self._queues[owner]
            return
        self._turns.append(owner)
        if not self._is_running:
            self._is_running, self._left_at = True, perf_counter()
            asyncio.get_running_loop().call_soon(self._slice)

    def _work(self, queue: deque[_Work], until: float) -> tuple[float, float]:
        """Gives the end of the slice, brought forward by what the work caused, and any rest."""
        steps, answer = work = queue.popleft()
        try:
            while not answer.cancelled():
                if isinstance(step := next(steps), Rest):
                    queue.append(work)
                    return until, step.seconds
                until -= step or 0
                if perf_counter() >= until:
                    queue.append(work)
                    break
        except StopIteration as end:
            if not answer.cancelled():
                answer.set_result(end.value)
        except Exception as error:
            if not answer.cancelled():
                answer.set_exception(error)
        return until, 0

    def _pass(self, passes: int) -> None:
        if passes:
            asyncio.get_running_loop().call_soon(self._pass, passes - 1)
        elif self._turns:
            self._slice()
        else:
            self._is_running = False
