"""The time that all servers share: Redis's, but with no step back.

A match's clock can't go back, so it would stand still until Redis's had caught up. Instead the
servers keep a lead over Redis's clock, and give it up slowly. The lead is recorded in Redis, so
that a server which starts meanwhile agrees with the others.
"""

import asyncio
import logging
import time
from collections.abc import Callable

from tablefold.service.store.deadlines import Reading

log = logging.getLogger(__name__)

_SMALLEST_STEP_MICROS = 100_000
# A longer step corrects a clock that was simply wrong, and is followed.
_LONGEST_LEAD_MICROS = 3_600_000_000
_MICROS_TO_GIVE_UP_ONE = 1000


class Clock:
    def __init__(self) -> None:
        self._offset_micros = time.time_ns() // 1000 - time.monotonic_ns() // 1000
        self._bounds: tuple[int, int] | None = None
        """The least and greatest offset that the last reading allowed."""
        self._is_holding = False

    def now(self) -> int:
        """Microseconds since 1970 UTC."""
        return time.monotonic_ns() // 1000 + self._offset_micros

    def call_at(self, time_micros: int, callback: Callable[[], None]) -> asyncio.Handle:
        delay = max(0, time_micros - self.now()) / 1e6
        return asyncio.get_running_loop().call_later(delay, callback)

    def monotonic_at(self, time_micros: int) -> int:
        """A recent time, on this process's monotonic clock."""
        return min(time_micros - self._offset_micros, time.monotonic_ns() // 1000)

    def adjust(self, reading: Reading) -> int | None:
        """Move only as far as the reading proves necessary, so that a slow reply adds no jitter.

        If Redis's clock has stepped, it doesn't move, and gives the `level_at_micros` to record.
        """
        lead = max(0, reading.level_at_micros - reading.time_micros) // _MICROS_TO_GIVE_UP_ONE
        earliest = reading.time_micros + lead - reading.received_nanos // 1000
        latest = reading.time_micros + lead - reading.sent_nanos // 1000
        offset = min(max(self._offset_micros, earliest), latest)
        least, greatest = self._bounds or (earliest, latest)
        has_gone_back = latest < least - _SMALLEST_STEP_MICROS
        has_come_forward = lead > 0 and earliest > greatest + _SMALLEST_STEP_MICROS
        step = offset - self._offset_micros
        if (has_gone_back or has_come_forward) and lead - step <= _LONGEST_LEAD_MICROS:
            if not self._is_holding:
                log.warning("Redis's clock has stepped by %+.1f s.", step / 1e6)
            self._is_holding = True
            new_lead = lead - step
            return reading.time_micros + new_lead * _MICROS_TO_GIVE_UP_ONE if new_lead > 0 else 0
        self._offset_micros, self._bounds, self._is_holding = offset, (earliest, latest), False
        return None
