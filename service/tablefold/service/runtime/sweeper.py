"""A server's regular look at Redis, for what is due and whether it can serve."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from operator import attrgetter

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.service.runtime.batcher import Batcher
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.jobs import Call
from tablefold.service.runtime.outages import SHORTEST_OUTAGE_SECONDS
from tablefold.service.store.deadlines import Deadlines, Overdue, Reading
from tablefold.service.store.endpoint import Endpoint
from tablefold.service.store.failures import STORE_FAILURES

_SWEEP_SECONDS = 0.1
_RECONNECT_SECONDS = 0.5
_CHECK_REPLICAS_SECONDS = 1
# A server that holds a match fires its deadline on time. The others give it this long to.
_HEAD_START_MICROS = 50_000
_POSTPONE_MICROS = 10_000_000
_OPENING_AT_A_TIME = 64


class Sweeper:
    """Fires the deadlines that no server is watching. It also probes Redis and leaves the pulse."""

    def __init__(
        self, hub: Hub, batcher: Batcher, deadlines: Deadlines, endpoint: Endpoint
    ) -> None:
        self._hub, self._deadlines, self._endpoint = hub, deadlines, endpoint
        self._batcher, self._outages = batcher, batcher.outages
        self._health, self._sets_clock = batcher.health, batcher is hub.batchers[0]
        self._opening = 0
        self._unopened: set[str] = set()
        self._tried_through = dict.fromkeys(batcher.shards, 0)
        """While Redis is full, each deadline is tried once. Those that only end a match succeed."""
        self._reconnected_at = self._replicas_checked_at = 0.0

    async def run(self) -> None:
        while True:
            try:
                await self._sweep()
            except MatchError as error:
                self._health.note_down(error)
                if self._outages.note_unfit_store():
                    self._wake_held()
                if time.monotonic() > self._reconnected_at + _RECONNECT_SECONDS:
                    self._reconnected_at = time.monotonic()
                    self._endpoint.reconnect()
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _sweep(self) -> None:
        hub, health = self._hub, self._health
        while self._unopened:
            with suppress(MatchError):
                until = hub.clock.now() + _POSTPONE_MICROS
                await self._deadlines.postpone(self._unopened.pop(), until)
        was_up = health.is_up
        if not (was_up and health.is_full):
            self._tried_through = dict.fromkeys(health.shards, 0)
        reading, overdue, is_full = await self._probe()
        if not was_up:
            # Connections that were made during the outage may lead to a former primary.
            self._endpoint.reconnect()
            health.note_up()
            self._outages.note_store_is_back()
        if self._sets_clock:
            await self._set_clock(reading)
        if hub.is_on_time.is_set():
            await self._keep_pulse(is_full=is_full)
        for match_id, shard, due_micros in sorted(overdue, key=attrgetter("due_micros")):
            if live := hub.matches.get(match_id):
                live.refresh(reindex=True)
            elif self._opening < _OPENING_AT_A_TIME:
                with suppress(MatchError):
                    self._open(match_id)
            elif health.is_full:
                break
            self._tried_through[shard] = due_micros

    async def _keep_pulse(self, *, is_full: bool) -> None:
        hub, outages = self._hub, self._outages
        last_end, shard = outages.last_end_micros, self._batcher.shards[0]
        was_halted = outages.is_halted
        try:
            await outages.keep_up(hub.around.pulses, shard, hub.clock, is_full=is_full)
        except MatchError as error:
            if error.reason != errors_pb2.ERROR_REASON_STORE_FULL:
                raise
            await self._keep_pulse(is_full=True)
        if outages.last_end_micros != last_end:
            # Viewers are told of their new deadlines at once.
            outages.held.update(
                match_id
                for match_id, live in hub.matches.items()
                if live.is_watched and live.batcher is self._batcher
            )
        if not (was_halted and outages.is_halted):
            self._wake_held()

    def _wake_held(self) -> None:
        held = self._outages.held
        while held:
            if live := self._hub.matches.get(held.pop()):
                live.refresh(is_urgent=live.has_callers)

    def _open(self, match_id: str) -> None:
        """Any transaction does what is due."""
        job = Call(lambda *_: None)
        self._hub.live(match_id, within_limits=False).submit(job)
        self._opening += 1
        job.answer.add_done_callback(partial(self._on_opened, match_id))

    def _on_opened(self, match_id: str, answer: asyncio.Future[None]) -> None:
        self._opening -= 1
        error = answer.exception()
        if isinstance(error, MatchError) and error.reason not in STORE_FAILURES:
            self._unopened.add(match_id)

    async def _probe(self) -> tuple[Reading, list[Overdue], bool]:
        """The last part says whether Redis is full."""
        hub, health, now = self._hub, self._health, time.monotonic()
        with_replicas = (
            not health.is_up or now > self._replicas_checked_at + _CHECK_REPLICAS_SECONDS
        )
        if with_replicas:
            self._replicas_checked_at = now
        through = hub.clock.now() - _HEAD_START_MICROS if hub.is_on_time.is_set() else 0
        ask = partial(
            self._deadlines.overdue, self._tried_through, through, with_replicas=with_replicas
        )
        try:
            found = await ask(when_full=False)
        except MatchError as error:
            if error.reason != errors_pb2.ERROR_REASON_STORE_FULL:
                raise
            health.note_full(error)
            return *await ask(when_full=True), True
        health.note_room()
        return *found, False

    async def _set_clock(self, reading: Reading) -> None:
        clock = self._hub.clock
        before, level_at_micros = clock.now(), clock.adjust(reading)
        if clock.now() - before > SHORTEST_OUTAGE_SECONDS * 1e6:
            # So it is when the machine has slept. Nobody could move in the time that was skipped.
            for batcher in self._hub.batchers:
                batcher.outages.doubt()
        self._hub.is_on_time.set()
        if level_at_micros is not None:
            with suppress(MatchError):
                await self._deadlines.record_lead(level_at_micros)
