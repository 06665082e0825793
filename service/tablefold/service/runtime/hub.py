"""All the matches that this server holds, and the way to reach one."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from tablefold.engine import MatchError
from tablefold.engine.match import Match
from tablefold.service.metrics import Metrics
from tablefold.service.rates import SharedAllowances
from tablefold.service.runtime.appends import deletion_of
from tablefold.service.runtime.archived import ArchiveBatcher
from tablefold.service.runtime.batcher import Batcher
from tablefold.service.runtime.jobs import Call
from tablefold.service.runtime.live_match import LiveMatch
from tablefold.service.runtime.surroundings import Surroundings
from tablefold.service.runtime.transaction import Transaction
from tablefold.service.scheduler import Steps
from tablefold.service.statuses import server_full, shutting_down
from tablefold.service.store.layout import MATCH_ID, SHARDS, Growth, shard_of
from tablefold.service.store.logs import Deletion, unknown_match
from tablefold.service.streams.history import History
from tablefold.service.streams.presence import Presence

T = TypeVar("T")

_CLOSED_IDLE_SECONDS = 5


class Hub:
    def __init__(self, around: Surroundings, metrics: Metrics, *, is_cluster: bool) -> None:
        self.around, self.metrics = around, metrics
        self.settings, self.clock, self.scheduler = around.settings, around.clock, around.scheduler
        self.history = History(around.read_log, around.scheduler)
        self.allowances = SharedAllowances(around.rates)
        self.presence = Presence(self._match_in_memory, around.scheduler)
        shards = list(range(SHARDS))
        groups = [[shard] for shard in shards] if is_cluster else [shards]
        self.batchers = [Batcher(group, around.logs, metrics) for group in groups]
        self.archive_batcher = ArchiveBatcher(around, metrics)
        self.matches: dict[str, LiveMatch] = {}
        self._expired: dict[str, Deletion] = {}
        """The matches that are past their retention, until they are deleted."""
        self.has_closed = asyncio.Event()
        """Set when a match may have closed, for the archiver."""
        self.is_stopping = False
        self.is_on_time = asyncio.Event()
        """Set once the clock has been compared with Redis's."""
        self._idle: OrderedDict[LiveMatch, int] = OrderedDict()
        """When each last became idle, earliest first. Some have been busy since."""
        self._idle_closed: OrderedDict[LiveMatch, int] = OrderedDict()
        metrics.live_matches.set_function(lambda: len(self.matches))
        metrics.redis_up.set_function(lambda: self.is_store_up)
        metrics.redis_full.set_function(lambda: any(b.health.is_full for b in self.batchers))

    @property
    def is_store_up(self) -> bool:
        return all(batcher.health.is_up for batcher in self.batchers)

    def set_serving(self, is_serving: bool) -> None:
        """Only a server that players can reach leaves a pulse."""
        for batcher in self.batchers:
            batcher.outages.set_serving(is_serving)

    def live(self, match_id: str, *, within_limits: bool = True) -> LiveMatch:
        """The match to give a job to, at once. Its first transaction loads it."""
        if self.is_stopping:
            raise shutting_down()
        live = self.matches.get(match_id)
        if live is None:
            if not MATCH_ID.fullmatch(match_id):
                raise unknown_match(match_id)
            if not self._make_room() and within_limits:
                raise server_full(f"{self.settings.max_live_matches:,} live matches")
            batcher = self.batchers[shard_of(match_id) % len(self.batchers)]
            live = LiveMatch(match_id, self.around, batcher, self.archive_batcher, self._on_settled)
            self.matches[match_id] = live
        return live

    async def command(
        self, match_id: str, work: Callable[[Transaction, int], T], *, is_urgent: bool = False
    ) -> T:
        """Do some work in a transaction, and give its answer once Redis has confirmed that."""
        job = Call(work, is_command=True, is_urgent=is_urgent)
        self.live(match_id).submit(job)
        return await job.answer

    async def read(self, match_id: str, token_hash: bytes, work: Callable[[Match], T]) -> T:
        """As `command`, for work that changes nothing. It counts against the token's rate."""
        job = Call(lambda transaction, _: work(transaction.match))
        self.live(match_id).submit_read(job, token_hash)
        return await job.answer

    async def load(self, match_id: str, *, must_list: bool = False) -> Match:
        """For the server's own work, which no rate or limit refuses."""

        def work(transaction: Transaction, _: int) -> Match:
            match = transaction.match
            transaction.must_list |= must_list
            return match

        job = Call(work)
        self.live(match_id, within_limits=False).submit(job)
        return await job.answer

    def held(self, growth: Growth) -> Match | None:
        """The match that a feed's note is of, if it is in memory with the note's events."""
        match = self._match_in_memory(growth.match_id)
        is_noted = match and match.stored_seq >= growth.head and _is_noted(match, growth)
        return match if is_noted else None

    def _match_in_memory(self, match_id: str) -> Match | None:
        live = self.matches.get(match_id)
        return live.match if live else None

    async def having(self, growth: Growth) -> Match:
        """As `held`, but it is loaded if need be."""
        if (match := self.held(growth)) is None:
            match = await self.load(growth.match_id)
            # A deleted match's id may have gone to a new one.
            if not _is_noted(match, growth):
                raise unknown_match(growth.match_id)
        return match

    async def delete(self, deletion: Deletion) -> bool:
        is_gone = await self.around.logs.delete(deletion)
        if live := self.matches.get(deletion.match_id):
            self.forget_if_idle(live)
        return is_gone

    # Leaving memory

    def stop(self) -> None:
        for live in self.matches.values():
            live.stop()

    def forget_if_idle(self, live: LiveMatch) -> None:
        self._idle.pop(live, None)
        self._idle_closed.pop(live, None)
        if live.is_idle and self.matches.get(live.match_id) is live:
            del self.matches[live.match_id]
            live.stop()

    async def tidy(self) -> None:
        """Keep dropping unused matches from memory, and expired ones from Redis."""
        while True:
            await asyncio.sleep(min(1, self.settings.idle_seconds))
            await self.scheduler.run(self, self._forget_unused())
            with suppress(MatchError):
                while self._expired:
                    await self.delete(self._expired.popitem()[1])

    def _forget_unused(self) -> Steps[None]:
        now, seconds = self.clock.now(), self.settings.idle_seconds
        patience = (self._idle, seconds), (self._idle_closed, min(seconds, _CLOSED_IDLE_SECONDS))
        for idle, seconds in patience:
            while idle and next(iter(idle.values())) < now - seconds * 1e6:
                self.forget_if_idle(next(iter(idle)))
                yield None

    def _make_room(self) -> bool:
        """Any idle match gives way, closed ones first. It is loaded again when it is wanted."""
        while len(self.matches) >= self.settings.max_live_matches:
            if not (idle := self._idle_closed or self._idle):
                return False
            self.forget_if_idle(next(iter(idle)))
        return True

    def _on_settled(self, live: LiveMatch) -> None:
        match = live.match
        if match is None:
            self.forget_if_idle(live)
            return
        if is_closed := match.is_closed and match.seq == match.stored_seq:
            self.has_closed.set()
            expiry = self.around.expiry_micros(match)
            if expiry is not None and expiry <= self.clock.now():
                self._expired[live.match_id] = deletion_of(match)
        if live.is_idle:
            self._idle.pop(live, None)
            idle = self._idle_closed if is_closed else self._idle
            idle[live] = self.clock.now()
            idle.move_to_end(live)


def _is_noted(match: Match, growth: Growth) -> bool:
    return match.mark_at(growth.head).startswith(growth.check)
