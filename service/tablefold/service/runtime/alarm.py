"""Wakes a match when its next deadline is due."""

import asyncio
from collections.abc import Callable
from weakref import WeakMethod

from tablefold.service.clock import Clock


class Alarm:
    """Its timer only ever moves earlier: firing early costs less than setting it at each move."""

    __slots__ = ("_clock", "_due", "_ring", "_timer", "_timer_due")

    def __init__(self, clock: Clock, ring: Callable[[], None]) -> None:
        # Held weakly, or a match that has left memory would wait for the cycle collector.
        self._clock, self._ring = clock, WeakMethod(ring)
        self._due: int | None = None
        self._timer: asyncio.Handle | None = None
        self._timer_due = 0

    def set(self, due_micros: int | None) -> None:
        self._due = due_micros
        if due_micros is None or (self._timer is not None and self._timer_due <= due_micros):
            return
        self.stop()
        self._timer_due = due_micros
        self._timer = self._clock.call_at(due_micros, self._on_timer)

    def stop(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _on_timer(self) -> None:
        self._timer = None
        if self._due is not None and self._due <= self._clock.now():
            if ring := self._ring():
                ring()
        else:
            self.set(self._due)
