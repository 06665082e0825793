"""What a server does in the background: follow the others, fire deadlines, and tidy up."""

import asyncio
import logging
from contextlib import suppress

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.service.live.hub import Hub
from tablefold.service.live.jobs import Job
from tablefold.service.live.lane import Lane
from tablefold.service.live.turn import Turn
from tablefold.service.store.feeds import Feeds, Gap
from tablefold.service.store.layout import SHARDS

log = logging.getLogger(__name__)

_SWEEP_SECONDS = 0.1
# A server that holds a match fires its deadline on time. The others give it this long to.
_HEAD_START_MICROS = 50_000
# A busy server that finds only its own appends in the feeds reads them less often.
_BUSY_MATCHES = 16
_BUSY_PAUSE_SECONDS = 0.025
_POSTPONE_MICROS = 10_000_000
_PASSING = (errors_pb2.ERROR_REASON_STORE_UNAVAILABLE, errors_pb2.ERROR_REASON_STORE_FULL)


class Follower:
    """Reads the feeds, to learn of other servers' appends."""

    def __init__(self, hub: Hub, feeds: Feeds) -> None:
        self._hub, self._feeds = hub, feeds
        self.newest = dict.fromkeys(range(SHARDS), 0)
        """The number of each feed's last note."""
        self.grown = asyncio.Event()
        """Set, and replaced, when a feed grows."""

    async def run(self, lane: Lane) -> None:
        while True:
            with suppress(MatchError, Gap):
                await self._follow(lane)
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _follow(self, lane: Lane) -> None:
        numbers = await self._find_ends(lane)
        # Whatever was missed while the feeds were not followed is in the logs.
        self._refresh_watched(lane)
        block = min(1, self._hub.settings.redis_timeout_seconds / 2)
        while True:
            self.newest.update(numbers)
            self.grown.set()
            self.grown = asyncio.Event()
            found = await self._feeds.wait_after(numbers, block)
            news = [self._note(match_id, head) for match_id, head in found.items()]
            if len(news) >= _BUSY_MATCHES and not any(news):
                await asyncio.sleep(_BUSY_PAUSE_SECONDS)
            # A feed that went back, as when Redis is emptied or fails over, would look quiet.
            if not found and await self._find_ends(lane, before=numbers) != numbers:
                return

    def _refresh_watched(self, lane: Lane) -> None:
        for live in self._hub.matches.values():
            if live.lane is lane and live.subscribers:
                live.refresh()

    def _note(self, match_id: str, head: int) -> bool:
        """Whether another server has added to a match that is watched here."""
        live = self._hub.matches.get(match_id)
        if live and not head:
            self._hub.forget_if_idle(live)
        elif live and live.subscribers and head > live.seq:
            live.refresh()
            return True
        return False

    async def _find_ends(self, lane: Lane, before: dict[int, int] | None = None) -> dict[int, int]:
        """Where each feed ends, or with `before`, that place unless the feed now ends earlier."""
        ends = {}
        for shard in lane.shards:
            note = await self._feeds.newest(shard)
            end = note.number if note else 0
            ends[shard] = end if before is None else min(end, before[shard])
        return ends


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
