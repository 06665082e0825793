"""What a server does in the background: fire deadlines that nobody watches, and tidy up."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.service.runtime.batcher import Lane
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.jobs import Job
from tablefold.service.runtime.transaction import Turn
from tablefold.service.store.deadlines import Deadlines, Overdue, Reading
from tablefold.service.store.endpoint import Endpoint

_SWEEP_SECONDS = 0.1
_RECONNECT_SECONDS = 0.5
_CHECK_REPLICAS_SECONDS = 1
# A server that holds a match fires its deadline on time. The others give it this long to.
_HEAD_START_MICROS = 50_000
_POSTPONE_MICROS = 10_000_000
_PASSING = (errors_pb2.ERROR_REASON_STORE_UNAVAILABLE, errors_pb2.ERROR_REASON_STORE_FULL)


class _Overdue(Job):
    """Only opens a match: each turn does what is due."""

    def __init__(self, match_id: str, unopened: set[str]) -> None:
        self._match_id, self._unopened = match_id, unopened

    def submit_to(self, hub: Hub) -> None:
        live = hub.live(self._match_id, within_limits=False)
        live.refresh(reindex=True)
        live.submit(self)

    def run(self, turn: Turn) -> None:
        pass

    def fail(self, error: MatchError) -> None:
        if error.reason not in _PASSING:
            self._unopened.add(self._match_id)


class Sweeper:
    """Fires the deadlines that no server is watching. It is also the probe of Redis's health."""

    def __init__(self, hub: Hub, lane: Lane, deadlines: Deadlines, endpoint: Endpoint) -> None:
        self._hub, self._lane, self._deadlines, self._endpoint = hub, lane, deadlines, endpoint
        self._unopened: set[str] = set()
        self._tried_through = dict.fromkeys(lane.shards, 0)
        """While Redis is full, each deadline is tried once. Those that only end a match succeed."""
        self._reconnected_at = self._replicas_checked_at = 0.0

    async def run(self) -> None:
        while True:
            try:
                await self._sweep()
            except MatchError as error:
                self._lane.note_down(error)
                if time.monotonic() > self._reconnected_at + _RECONNECT_SECONDS:
                    self._reconnected_at = time.monotonic()
                    self._endpoint.reconnect()
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _sweep(self) -> None:
        hub, lane = self._hub, self._lane
        while self._unopened:
            with suppress(MatchError):
                until = hub.clock.now() + _POSTPONE_MICROS
                await self._deadlines.postpone(self._unopened.pop(), until)
        was_up = lane.is_up
        if not (was_up and lane.is_full):
            self._tried_through = dict.fromkeys(lane.shards, 0)
        reading, overdue = await self._probe()
        if not was_up:
            # Connections that were made during the outage may lead to a former primary.
            self._endpoint.reconnect()
            lane.note_up()
        if lane is hub.lanes[0]:
            await self._set_clock(reading)
        for match_id, shard, due_micros in overdue:
            self._tried_through[shard] = due_micros
            with suppress(MatchError):
                _Overdue(match_id, self._unopened).submit_to(hub)

    async def _probe(self) -> tuple[Reading, list[Overdue]]:
        hub, lane, now = self._hub, self._lane, time.monotonic()
        with_replicas = not lane.is_up or now > self._replicas_checked_at + _CHECK_REPLICAS_SECONDS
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
            lane.note_full(error)
            return await ask(when_full=True)
        lane.note_room()
        return found

    async def _set_clock(self, reading: Reading) -> None:
        level_at_micros = self._hub.clock.adjust(reading)
        self._hub.is_on_time.set()
        if level_at_micros is not None:
            with suppress(MatchError):
                await self._deadlines.record_lead(level_at_micros)


async def tidy(hub: Hub) -> None:
    """Drop unused matches from memory, and expired ones from Redis."""
    while True:
        await asyncio.sleep(min(1, hub.settings.idle_seconds))
        hub.forget_unused()
        with suppress(MatchError):
            while hub.expired:
                await hub.delete(hub.expired.popitem()[1])
