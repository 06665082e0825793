"""All the matches that this server holds, and the way to reach one."""

import asyncio
import re
from collections.abc import Callable
from typing import TypeVar

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.prompts import to_micros
from tablefold.service.clock import Clock
from tablefold.service.metrics import Metrics
from tablefold.service.runtime.appends import deletion_of
from tablefold.service.runtime.batcher import Lane
from tablefold.service.runtime.jobs import Call
from tablefold.service.runtime.live_match import LiveMatch
from tablefold.service.runtime.transaction import Turn
from tablefold.service.settings import Settings
from tablefold.service.store.layout import SHARDS, Growth
from tablefold.service.store.logs import Deletion, Logs, unknown_match
from tablefold.service.streams.fan_out import FanOut

T = TypeVar("T")

_MATCH_ID = re.compile("[a-z2-7]{16}")
_MAX_WAITING_JOBS = 20_000
_CLOSED_IDLE_MICROS = 5_000_000


def shutting_down() -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_SHUTTING_DOWN,
        "This server is stopping. Try again, here or on another.",
    )


def server_full(what: str) -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_SERVER_FULL, f"This server is at its limit of {what}. Try later."
    )


def _is_noted(match: FoldedMatch, growth: Growth) -> bool:
    return match.history.mark(growth.head).startswith(growth.check)


class Hub:
    def __init__(
        self, settings: Settings, logs: Logs, metrics: Metrics, *, is_cluster: bool
    ) -> None:
        self.settings, self.metrics = settings, metrics
        self.clock = Clock()
        self.logs = logs
        shards = list(range(SHARDS))
        groups = [[shard] for shard in shards] if is_cluster else [shards]
        self.lanes = [Lane(group, self.logs, metrics) for group in groups]
        self.matches: dict[str, LiveMatch] = {}
        self.expired: dict[str, Deletion] = {}
        """The matches that are past their retention, for the upkeep to delete."""
        self.is_stopping = False
        self.is_on_time = asyncio.Event()
        """Set once the clock has been compared with Redis's."""
        self.fan_out = FanOut()
        metrics.live_matches.set_function(lambda: len(self.matches))
        metrics.redis_up.set_function(lambda: self.is_store_up)
        metrics.redis_full.set_function(lambda: any(lane.is_full for lane in self.lanes))

    @property
    def is_store_up(self) -> bool:
        return all(lane.is_up for lane in self.lanes)

    def lane_of(self, shard: int) -> Lane:
        return self.lanes[shard % len(self.lanes)]

    def live(self, match_id: str, *, within_limits: bool = True) -> LiveMatch:
        """The match to give a job to, at once. Its first turn loads it."""
        if self.is_stopping:
            raise shutting_down()
        live = self.matches.get(match_id)
        if live is None:
            if not _MATCH_ID.fullmatch(match_id):
                raise unknown_match(match_id)
            if within_limits:
                self._make_room()
            live = self.matches[match_id] = LiveMatch(match_id, self)
        elif len(live.inbox) >= _MAX_WAITING_JOBS:
            raise server_full(f"{_MAX_WAITING_JOBS:,} requests waiting for one match")
        return live

    async def call(self, match_id: str, work: Callable[[Turn], T], *, writes: bool = False) -> T:
        """Do some work in a turn, and give its answer once Redis has confirmed the turn."""
        job = Call(work, is_command=writes)
        self.live(match_id).submit(job)
        return await job.answer

    async def having(self, growth: Growth) -> FoldedMatch:
        """The match that a feed's note is of, for reading back the events that it tells of."""
        live = self.matches.get(growth.match_id)
        match = live.match if live and live.stored_seq >= growth.head else None
        if match is None or not _is_noted(match, growth):
            job = Call(lambda turn: turn.match)
            self.live(growth.match_id, within_limits=False).submit(job)
            match = await job.answer
        # A deleted match's id may have gone to a new one.
        if not _is_noted(match, growth):
            raise unknown_match(growth.match_id)
        return match

    # Leaving memory

    def _make_room(self) -> None:
        limit = self.settings.max_live_matches
        if len(self.matches) >= limit:
            for live in list(self.matches.values()):
                if live.match is None or live.is_closed:
                    self.forget_if_idle(live)
        if len(self.matches) >= limit:
            raise server_full(f"{limit:,} live matches")

    def forget_if_idle(self, live: LiveMatch) -> None:
        """Its deadlines stay in Redis's index, from which the upkeep brings it back."""
        if live.is_idle and self.matches.get(live.match_id) is live:
            del self.matches[live.match_id]
            live.lane.cancel(live)
            live.alarm.stop()

    def forget_unused(self) -> None:
        now, idle = self.clock.now(), to_micros(self.settings.idle_seconds)
        recently = now - min(idle, _CLOSED_IDLE_MICROS)
        for live in [live for live in self.matches.values() if live.used_micros < recently]:
            if live.is_closed or live.used_micros < now - idle:
                self.forget_if_idle(live)

    def expiry_of(self, closed: FoldedMatch) -> int | None:
        retention = to_micros(self.settings.retention_seconds)
        return closed.last.time_micros + retention if retention else None

    def delete_if_expired(self, closed: FoldedMatch) -> None:
        expiry = self.expiry_of(closed)
        if expiry is not None and expiry <= self.clock.now():
            self.expired[closed.charter.match_id] = deletion_of(closed)

    async def delete(self, deletion: Deletion) -> bool:
        is_gone = await self.logs.delete(deletion)
        if live := self.matches.get(deletion.match_id):
            self.forget_if_idle(live)
        return is_gone
