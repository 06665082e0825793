"""What all of a server's live matches share."""

import asyncio
from dataclasses import dataclass, field

from tablefold.engine.match import Match
from tablefold.service.clock import Clock
from tablefold.service.rates import Rates
from tablefold.service.scheduler import Scheduler
from tablefold.service.settings import Settings
from tablefold.service.store.logs import Logs
from tablefold.service.workers import Workers

_PAGES_LOADING = 2


@dataclass(frozen=True)
class Surroundings:
    settings: Settings
    clock: Clock
    logs: Logs
    scheduler: Scheduler
    workers: Workers
    rates: Rates
    loading: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_PAGES_LOADING))
    """Held while a page of a log is read and folded, so that few are in memory at once."""

    def expiry_micros(self, closed: Match) -> int | None:
        """When a closed match is deleted."""
        retention = self.settings.retention_seconds
        return closed.last_event_micros + round(retention * 1e6) if retention else None

    def abandoned_micros(self, match: Match) -> int | None:
        """When a match is aborted, if nothing happens in it before."""
        patience = self.settings.abandon_seconds
        if not patience or match.has_outcome or match.has_open_window:
            return None
        return match.last_event_micros + round(patience * 1e6)
