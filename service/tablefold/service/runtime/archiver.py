"""Moves closed matches from Redis to the archive. Any server may do any step, however often."""

import asyncio
import logging
from contextlib import suppress

from tablefold.api.v1 import errors_pb2
from tablefold.engine import Entry, MatchError
from tablefold.engine.match import Match
from tablefold.engine.rules.prompts import to_micros
from tablefold.service.archive.packing import EVENTS_IN_A_PAGE, Packed, pack_page
from tablefold.service.runtime.appends import deletion_of, listing_of
from tablefold.service.runtime.hub import Hub
from tablefold.service.store.failures import PASSING_FAILURES
from tablefold.service.store.layout import id_in
from tablefold.service.store.logs import Deletion

log = logging.getLogger(__name__)

_IDLE_SECONDS = 0.5
# Matches that close together share a transaction.
_GATHER_SECONDS = 0.05
_HOLD_MICROS = 10_000_000
_POSTPONE_MICROS = 60_000_000
_PACKING_AT_A_TIME = 4


class Archiver:
    def __init__(self, hub: Hub) -> None:
        self._hub, self._archive = hub, hub.around.require_archive()
        self._packing = asyncio.Semaphore(_PACKING_AT_A_TIME)
        hub.metrics.database_up.set_function(lambda: self._archive.problem is None)

    async def run(self) -> None:
        await self._hub.is_on_time.wait()
        while True:
            self._hub.has_closed.clear()
            with suppress(MatchError):
                if await self._round():
                    continue
            with suppress(TimeoutError):
                await asyncio.wait_for(self._hub.has_closed.wait(), _IDLE_SECONDS)
            await asyncio.sleep(_GATHER_SECONDS)

    async def _round(self) -> bool:
        """Gives whether there was anything to do."""
        hub, settings, archive = self._hub, self._hub.settings, self._archive
        now, retention = hub.clock.now(), to_micros(settings.retention_seconds)
        stay = to_micros(settings.archive_after_seconds)
        stay = min(stay, retention or stay)
        # Without the database, it only counts the backlog.
        times = (-1, -1, -1) if archive.problem else (now, now + _HOLD_MICROS, now - stay)
        claims = [await archive.closed.claim(each.shards, *times) for each in hub.batchers]
        hub.metrics.archive_backlog.set(sum(claim.backlog for claim in claims))
        closing = [listing for claim in claims for listing in claim.closing]
        leaving = [deletion for claim in claims for deletion in claim.leaving]
        if leaving:
            await self._let_go(leaving)
        has_expired = bool(retention) and await archive.expire(now - retention)
        if closing:
            await self._store(closing)
        return bool(closing or leaving or has_expired)

    async def _store(self, listings: list[bytes]) -> None:
        archive, now = self._archive, self._hub.clock.now()
        outcomes = await asyncio.gather(*map(self._prepare, listings), return_exceptions=True)
        batch, settled, postponed = [], [], []
        for listing, outcome in zip(listings, outcomes, strict=True):
            if not isinstance(outcome, BaseException):
                batch += outcome
                settled.append(listing)
            elif not (isinstance(outcome, MatchError) and outcome.reason in PASSING_FAILURES):
                about = {"match_id": id_in(listing)}
                log.error("A match can't be archived, and stays in Redis: %s", outcome, extra=about)
                postponed.append(listing)
        await archive.closed.put_in_line(postponed, now + _POSTPONE_MICROS)
        if batch:
            self._hub.metrics.archived.inc(await archive.store([each for each, _ in batch]))
        heads = {deletion: packed.result.closed_micros for packed, deletion in batch}
        await archive.closed.settle(settled, heads)

    async def _prepare(self, listing: bytes) -> list[tuple[Packed, Deletion]]:
        """Nothing, if that match is gone or is not closed after all."""
        async with self._packing:
            try:
                match = await self._hub.load(id_in(listing))
                if not match.is_closed or listing_of(match) != listing:
                    return []
                return [(await pack(self._hub, match), deletion_of(match))]
            except MatchError as error:
                if error.reason != errors_pb2.ERROR_REASON_UNKNOWN_MATCH:
                    raise
                return []

    async def _let_go(self, leaving: list[Deletion]) -> None:
        """The database is asked again, since it may have been put back to an earlier state."""
        closed, logs = self._archive.closed, self._hub.around.logs
        results = await self._archive.results_of([each.listing for each in leaving])
        await closed.put_in_line(each.listing for each in leaving if each.listing not in results)
        safe = [each for each in leaving if each.listing in results]
        await closed.note_kept([each.match_id for each in safe])
        for each in safe:
            if results[each.listing].last_event.mark != each.mark:
                log.warning(
                    "A match closed twice, as Redis lost its first ending. The first is kept.",
                    extra={"match_id": each.match_id},
                )
        await asyncio.gather(*(logs.delete(each, is_archived=True) for each in safe))
        await closed.note_gone(leaving)


async def pack(hub: Hub, match: Match) -> Packed:
    """From the stored bytes, each checked against the match's marks."""
    tally, pages = match.tally(), []

    def noted(entry: Entry) -> Entry:
        tally.note(entry)
        return entry

    for after in range(0, match.seq, EVENTS_IN_A_PAGE):
        parts = hub.history.pages(match, after, min(after + EVENTS_IN_A_PAGE, match.seq), noted)
        entries = [entry async for part in parts for entry in part]
        pages.append(await asyncio.to_thread(pack_page, entries))
    return Packed(tally.result(), pages, match.last_event_micros)
