"""Subscribers who get the same bytes, and are served in slices so that no move waits for them."""

import asyncio
from collections import deque

from tablefold.service.scheduler import WRITE_SECONDS, Rest, Scheduler, Steps
from tablefold.service.streams.outbox import too_slow
from tablefold.service.streams.subscriber import NextUp, Subscriber

# Long enough for the players' own updates to have left.
_HEAD_START_SECONDS = 0.002
_BYTES_IN_A_PASS = 16 << 10
# gRPC takes writes faster than its threads can send them, and every move would queue behind those.
_BYTES_BETWEEN_RESTS, _REST = 256 << 10, Rest(0.002)


class Crowd:
    def __init__(self, match_id: str, scheduler: Scheduler, limit_bytes: int) -> None:
        self.members: dict[Subscriber, None] = {}
        self._match_id, self._scheduler, self._limit = match_id, scheduler, limit_bytes
        self._waiting: deque[tuple[int, NextUp]] = deque()
        self._size = 0
        self._is_served = False

    def deliver_at(self, seq: int, next_up: NextUp) -> None:
        """For each member who subscribed before event `seq`."""
        if self._size > self._limit:
            # Events outpace the crowd. Its members resume from their cursors, each at its own pace.
            self._waiting.clear()
            self._size, next_up = 0, too_slow()
        self._waiting.append((seq, next_up))
        self._size += _size_of(next_up)
        if not self._is_served:
            self._is_served = True
            asyncio.get_running_loop().call_later(_HEAD_START_SECONDS, self._start)

    def _start(self) -> None:
        self._scheduler.run(self._match_id, self._serve())

    def _serve(self) -> Steps[None]:
        """A pass gives each member all of several events, for the cost of one write."""
        sent = 0
        try:
            while self._waiting:
                some, size = [], 0
                while self._waiting and size < _BYTES_IN_A_PASS:
                    some.append(self._waiting.popleft())
                    size += _size_of(some[-1][1])
                self._size -= size
                # Taken one by one, so that those who leave meanwhile aren't all freed at once.
                members = deque(self.members)
                while members:
                    member = members.popleft()
                    caused = WRITE_SECONDS if member.outbox.is_awaited else None
                    for seq, next_up in some:
                        if seq > member.after_seq:
                            member.deliver(next_up)
                    yield caused
                    if (sent := sent + size) >= _BYTES_BETWEEN_RESTS:
                        sent = 0
                        yield _REST
        finally:
            self._is_served = False


def _size_of(next_up: NextUp) -> int:
    return len(next_up) if isinstance(next_up, bytes) else 0
