"""Shares the event loop between moves, which come first, and all longer work."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Callable, Generator, Hashable
from time import perf_counter
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")

Steps: TypeAlias = Generator[float | None, None, T]
"""Work that yields wherever it can be left, with the seconds of any later work that it caused."""

SLICE_SECONDS = 0.001
WRITE_SECONDS = 0.000_1
"""About what the transport spends, later, on one message for one stream."""
BUSY_SHARE = 0.25
"""When moves fill the loop, other work still gets this much of the time that they take."""

_LONGEST_SLICE_SECONDS = 0.008
# A move needs about a dozen passes of the loop, and so meets only a few slices.
_PASSES_BETWEEN_SLICES = 4
_RESTS_FOR_AN_OVERRUN = 3


class Scheduler:
    """Runs work a slice at a time. The slices go round the owners, such as matches and streams."""

    def __init__(self) -> None:
        self._owners: OrderedDict[Hashable, deque[tuple[Steps[Any], asyncio.Future[Any]]]]
        self._owners = OrderedDict()
        self._is_running = False
        self._left_at = 0.0

    def run(self, owner: Hashable, steps: Steps[T]) -> asyncio.Future[T]:
        """Cancelling the answer drops the work."""
        loop = asyncio.get_running_loop()
        answer: asyncio.Future[T] = loop.create_future()
        self._owners.setdefault(owner, deque()).append((steps, answer))
        if not self._is_running:
            self._is_running = True
            self._left_at = perf_counter()
            loop.call_soon(self._slice)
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
        until = started + min(max(SLICE_SECONDS, share), _LONGEST_SLICE_SECONDS)
        while self._owners and perf_counter() < until:
            owner, queue = self._owners.popitem(last=False)
            # Put back first, since the work may add more of its owner's.
            self._owners[owner] = queue
            until = self._work(queue, until)
            if not queue:
                del self._owners[owner]
        self._left_at = perf_counter()
        overrun = self._left_at - started - _LONGEST_SLICE_SECONDS
        if overrun > 0:
            # A step that can't be split is paid for by leaving the loop alone afterwards.
            rest = overrun * _RESTS_FOR_AN_OVERRUN
            self._left_at += rest
            asyncio.get_running_loop().call_later(rest, self._pass, 0)
        else:
            self._pass(_PASSES_BETWEEN_SLICES)

    def _work(self, queue: deque[tuple[Steps[Any], asyncio.Future[Any]]], until: float) -> float:
        """Gives the end of the slice, brought forward by what the work has caused."""
        steps, answer = work = queue.popleft()
        try:
            while not answer.cancelled():
                until -= next(steps) or 0
                if perf_counter() >= until:
                    queue.append(work)
                    break
        except StopIteration as end:
            if not answer.cancelled():
                answer.set_result(end.value)
        except Exception as error:
            if not answer.cancelled():
                answer.set_exception(error)
        return until

    def _pass(self, passes: int) -> None:
        if passes:
            asyncio.get_running_loop().call_soon(self._pass, passes - 1)
        elif self._owners:
            self._slice()
        else:
            self._is_running = False
