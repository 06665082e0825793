"""What a server does in the background: fire deadlines that nobody watches, and tidy up."""

import asyncio
import logging
from contextlib import suppress

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.service.live.hub import Hub
from tablefold.service.live.jobs import Job
from tablefold.service.live.lane import Lane
from tablefold.service.live.turn import Turn

log = logging.getLogger(__name__)

_SWEEP_SECONDS = 0.1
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


async def sweep(hub: Hub, lane: Lane) -> None:
    """Fire the deadlines that no server is watching. It is also the probe of Redis's health."""
    unopened: set[str] = set()
    while True:
        try:
            while unopened:
                with suppress(MatchError):
                    await hub.logs.postpone(unopened.pop(), hub.clock.now() + _POSTPONE_MICROS)
            reading, overdue = await hub.logs.overdue(lane.shards, _HEAD_START_MICROS)
        except MatchError as error:
            lane.note_down(error)
        else:
            if not lane.is_up:
                log.info("Redis is back.", extra={"shards": lane.shards})
            lane.is_up = True
            if lane is hub.lanes[0]:
                hub.clock.adjust(reading)
                hub.is_on_time.set()
            for match_id in overdue:
                with suppress(MatchError):
                    _Overdue(match_id, unopened).submit_to(hub)
        await asyncio.sleep(_SWEEP_SECONDS)


async def tidy(hub: Hub) -> None:
    """Drop unused matches from memory, and expired ones from Redis."""
    while True:
        await asyncio.sleep(min(1, hub.settings.idle_seconds))
        hub.forget_unused()
        with suppress(MatchError):
            while hub.expired:
                await hub.delete(*hub.expired.popitem())
