"""What all of a server's live matches share."""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tablefold.api.v1 import errors_pb2
from tablefold.engine import Entry, MatchError
from tablefold.engine.match import Match
from tablefold.engine.rules.prompts import to_micros
from tablefold.service.clock import Clock
from tablefold.service.rates import Rates
from tablefold.service.scheduler import Scheduler
from tablefold.service.settings import Settings
from tablefold.service.store.logs import Logs
from tablefold.service.store.pulses import Pulses
from tablefold.service.workers import Workers

if TYPE_CHECKING:
    # A server with no database doesn't load SQLAlchemy.
    from tablefold.service.archive.archive import Archive

_PAGES_LOADING = 2


@dataclass(frozen=True)
class Surroundings:
    settings: Settings
    clock: Clock
    logs: Logs
    pulses: Pulses
    scheduler: Scheduler
    workers: Workers
    searchers: Workers
    """For searches, and the checks of forks, which take seconds and must not hold up other bots."""
    rates: Rates
    archive: "Archive | None"
    loading: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_PAGES_LOADING))
    """Held while a page of a log is read and folded, so that few are in memory at once."""

    def require_archive(self) -> "Archive":
        if self.archive is None:
            raise MatchError(
                errors_pb2.ERROR_REASON_NO_DATABASE,
                "This call needs the archive, and the server has none. Its operator can start it"
                " with --database-url.",
            )
        return self.archive

    async def read_log(self, match_id: str, after: int, through: int) -> list[Entry]:
        """Up to a page of events, from Redis or else the archive."""
        try:
            return await self.logs.read(match_id, after, through)
        except MatchError as error:
            if self.archive is None or error.reason != errors_pb2.ERROR_REASON_UNKNOWN_MATCH:
                raise
        return await self.archive.entries(match_id, after, through)

    def expiry_micros(self, closed: Match) -> int | None:
        """When a closed match is deleted, unless that is left to the archiver."""
        retention = self.settings.retention_seconds if self.archive is None else 0
        return closed.last_event_micros + to_micros(retention) if retention else None

    def abandoned_micros(self, match: Match) -> int | None:
        """When a match is aborted, if nothing happens in it before."""
        patience = self.settings.abandon_seconds
        if not patience or match.has_outcome or match.has_open_window:
            return None
        return match.idle_since_micros + to_micros(patience)
