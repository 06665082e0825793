"""Sends the turns of many matches to Redis together."""

import asyncio
import logging
import time
from itertools import islice
from typing import TYPE_CHECKING

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.service.metrics import Metrics
from tablefold.service.store.failures import unavailable, words_of
from tablefold.service.store.logs import Append, Logs

if TYPE_CHECKING:
    from tablefold.service.runtime.live_match import LiveMatch

log = logging.getLogger(__name__)

_MATCHES_IN_A_BATCH = 256
_PASSES_FROM_SOCKET_TO_INBOX = 3
# Near its limit, Redis is full one moment and not the next.
_STAYS_FULL_SECONDS = 1


class Lane:
    """The shards that one script call can reach: all of them, or on a Cluster just one.

    It has one batch in flight, and what arrives meanwhile makes the next. So a quiet server adds
    no delay, and a busy one makes few round trips.
    """

    def __init__(self, shards: list[int], logs: Logs, metrics: Metrics) -> None:
        self.shards = shards
        self.is_up = True
        """While it is down, work fails at once, and only the upkeep's probe goes to Redis."""
        self.failure = ""
        """Why it last went down, in Redis's words."""
        self.is_full = False
        self._refused_at = 0.0
        self._logs, self._metrics = logs, metrics
        self._ready: dict[LiveMatch, None] = {}
        self._has_work = asyncio.Event()

    def schedule(self, live: "LiveMatch") -> None:
        self._ready[live] = None
        self._has_work.set()

    def cancel(self, live: "LiveMatch") -> None:
        self._ready.pop(live, None)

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

    async def run(self) -> None:
        while True:
            await self._has_work.wait()
            self._has_work.clear()
            while self._ready:
                await self._gather()
                await self._send(self._begin_turns())

    async def _gather(self) -> None:
        """Let the last batch's updates leave, and the moves that have already come be read."""
        count = 1
        while count < len(self._ready) < _MATCHES_IN_A_BATCH:
            count = len(self._ready)
            for _ in range(_PASSES_FROM_SOCKET_TO_INBOX):
                await asyncio.sleep(0)

    def _begin_turns(self) -> "dict[LiveMatch, Append]":
        """Each step is taken for all matches before the next, which suits the CPU's caches."""
        decided, batch = [], {}
        for live in list(islice(self._ready, _MATCHES_IN_A_BATCH)):
            del self._ready[live]
            try:
                live.begin_turn()
                decided.append(live)
            except Exception as error:
                live.give_up(error)
        for live in decided:
            try:
                batch[live] = live.stage_turn()
            except Exception as error:
                live.give_up(error)
        return batch

    async def _send(self, batch: "dict[LiveMatch, Append]") -> None:
        started = time.perf_counter()
        try:
            if not self.is_up:
                raise unavailable()
            replies = await self._logs.append(list(batch.values())) if batch else []
        except MatchError as error:
            await self._fail(batch, error)
            return
        self._metrics.append_seconds.observe(time.perf_counter() - started)
        events = 0
        for (live, append), reply in zip(batch.items(), replies, strict=True):
            if reply == "written":
                events += len(append.entries)
            elif append.entries:
                self._metrics.conflicts.inc()
            try:
                live.end_turn(reply)
            except Exception as error:
                live.give_up(error)
        self._metrics.events.inc(events)

    async def _fail(self, batch: "dict[LiveMatch, Append]", error: MatchError) -> None:
        spared = {}
        if error.reason == errors_pb2.ERROR_REASON_STORE_UNAVAILABLE:
            self.note_down(error)
        else:
            self.note_full(error)
            if any(append.needs_room for append in batch.values()):
                # The whole batch was refused, but a head can still be confirmed, or a match ended.
                spared = {live: append for live, append in batch.items() if not append.needs_room}
        for live in batch:
            if live not in spared:
                live.fail_turn(error)
        await (self._send(spared) if spared else asyncio.sleep(0))
