"""Whether Redis, or one shard of a Cluster, is answering and has room."""

import logging
import time

from tablefold.engine import MatchError
from tablefold.service.store.failures import words_of

log = logging.getLogger(__name__)

# Near its limit, Redis is full one moment and not the next.
_STAYS_FULL_SECONDS = 1


class StoreHealth:
    def __init__(self, shards: list[int]) -> None:
        self.shards = shards
        self.is_up = True
        """While it is down, work fails at once, and only the sweeper's probe goes to Redis."""
        self.failure = ""
        """Why it last went down, in Redis's words."""
        self.is_full = False
        self._refused_at = 0.0

    def note_down(self, error: MatchError) -> None:
        if error.__cause__ is not None:
            self.failure = words_of(error.__cause__)
        if self.is_up:
            log.error("Redis is unavailable: %s", self.failure, extra={"shards": self.shards})
        self.is_up = False

    def note_up(self) -> None:
        if not self.is_up:
            log.info("Redis is back.", extra={"shards": self.shards})
        self.is_up = True

    def note_full(self, error: MatchError) -> None:
        if not self.is_full:
            log.error(
                "Redis is full. Raise its maxmemory, or abort and delete matches: %s",
                words_of(error.__cause__),
                extra={"shards": self.shards},
            )
        self.is_full, self._refused_at = True, time.monotonic()

    def note_room(self) -> None:
        if self.is_full and time.monotonic() > self._refused_at + _STAYS_FULL_SECONDS:
            log.info("Redis has room again.", extra={"shards": self.shards})
            self.is_full = False
