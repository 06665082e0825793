"""The time that all servers share: Redis's."""

import time

from tablefold.service.store.logs import Reading


class Clock:
    def __init__(self) -> None:
        self._offset_micros = time.time_ns() // 1000 - time.monotonic_ns() // 1000

    def now(self) -> int:
        """Microseconds since 1970 UTC."""
        return time.monotonic_ns() // 1000 + self._offset_micros

    def adjust(self, reading: Reading) -> None:
        """Move only as far as the reading proves necessary, so that a slow reply adds no jitter."""
        earliest = reading.time_micros - reading.received_nanos // 1000
        latest = reading.time_micros - reading.sent_nanos // 1000
        self._offset_micros = min(max(self._offset_micros, earliest), latest)
