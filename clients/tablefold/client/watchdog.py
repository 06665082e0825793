"""Finds a `Play` stream that has gone silent, and the subscriptions that it leaves unanswered."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable

from tablefold.client.transport import Transport


class Watchdog:
    """Pings can't do this: a proxy answers them, whatever has become of the call behind it."""

    def __init__(
        self,
        transport: Transport,
        on_silence: Callable[[], None],
        on_unanswered: Callable[[list[int]], None],
    ) -> None:
        self._transport = transport
        self._on_silence = on_silence
        self._on_unanswered = on_unanswered
        self._opening: OrderedDict[int, float] = OrderedDict()
        """When each subscription that has not caught up was asked for or last heard of."""
        self._heard_at = self._queue_moved_at = time.monotonic()
        self._task = asyncio.create_task(self._watch())

    @property
    def silent_seconds(self) -> float:
        return time.monotonic() - self._heard_at

    def expect(self, subscription_id: int) -> None:
        self._opening[subscription_id] = time.monotonic()

    def forget(self, subscription_id: int) -> None:
        self._opening.pop(subscription_id, None)

    def note_frame(self) -> None:
        self._heard_at = time.monotonic()

    def note_delivery(self, subscription_id: int, *, caught_up: bool) -> None:
        if subscription_id in self._opening:
            # A server opens a few at a time, in order. While the first moves, the rest only queue.
            if subscription_id == next(iter(self._opening)):
                self._queue_moved_at = self._heard_at
            self._opening[subscription_id] = self._heard_at
            if caught_up:
                self.forget(subscription_id)

    def stop(self) -> None:
        self._task.cancel()

    async def _watch(self) -> None:
        call_seconds = self._transport.call_seconds
        patience_seconds = self._transport.heartbeat_patience_seconds
        while self.silent_seconds < patience_seconds:
            now, silent_at = time.monotonic(), self._heard_at + patience_seconds
            deadlines = {
                subscription_id: max(since, self._queue_moved_at) + call_seconds
                for subscription_id, since in self._opening.items()
            }
            if overdue := [each for each, deadline in deadlines.items() if deadline <= now]:
                self._on_unanswered(overdue)
            # No deadline that is set during this sleep can fall within it.
            await asyncio.sleep(min(silent_at, now + call_seconds, *deadlines.values()) - now)
        self._on_silence()
