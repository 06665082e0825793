"""Reading the feeds, to learn of other servers' appends."""

import asyncio
from contextlib import suppress

from tablefold.engine import MatchError
from tablefold.service.runtime.batcher import Batcher
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.interests import Interests
from tablefold.service.scheduler import WRITE_SECONDS, Steps
from tablefold.service.store.feeds import Feeds, Gap
from tablefold.service.store.layout import SHARDS

_RETRY_SECONDS = 0.1
# When the feeds are busy and have no news for this server's subscribers, it reads them less often.
_BUSY_MATCHES = 16
_BUSY_PAUSE_SECONDS = 0.025


class FeedFollower:
    def __init__(self, hub: Hub, feeds: Feeds) -> None:
        self._hub, self._feeds = hub, feeds
        self.newest = dict.fromkeys(range(SHARDS), 0)
        """The number of each feed's last note."""
        self.version = 0
        """It rises when a feed grows."""
        self.waiting: dict[asyncio.Event, None] = {}
        """Those to set, and forget, when it next does."""
        self.interests = Interests()

    async def run(self, batcher: Batcher) -> None:
        while True:
            with suppress(MatchError, Gap):
                await self._follow(batcher)
            await asyncio.sleep(_RETRY_SECONDS)

    async def _follow(self, batcher: Batcher) -> None:
        generation = self._feeds.generation
        numbers = await self._find_ends(batcher)
        # Whatever was missed while the feeds were not followed is in the logs.
        self._refresh_watched(batcher)
        self.interests.tell_all()
        block = min(1, self._hub.settings.redis_timeout_seconds / 2)
        self._announce(numbers)
        while generation == self._feeds.generation:
            found, seat_terms = await self._feeds.wait_after(numbers, block)
            if found:
                self._announce(numbers)
                self.interests.tell(found, seat_terms)
            news = [self._note(match_id, head) for match_id, head in found.items()]
            if len(news) >= _BUSY_MATCHES and not any(news):
                await asyncio.sleep(_BUSY_PAUSE_SECONDS)
            # A feed that went back, as when Redis is emptied or fails over, would look quiet.
            if not found and await self._find_ends(batcher, before=numbers) != numbers:
                return

    def _announce(self, numbers: dict[int, int]) -> None:
        def wake(events: dict[asyncio.Event, None]) -> Steps[None]:
            for event in events:
                event.set()
                yield WRITE_SECONDS

        self.newest.update(numbers)
        self.version += 1
        if self.waiting:
            self._hub.scheduler.run(self, wake(self.waiting))
            self.waiting = {}

    def _refresh_watched(self, batcher: Batcher) -> None:
        for live in self._hub.matches.values():
            if live.batcher is batcher and live.is_watched:
                live.refresh()

    def _note(self, match_id: str, head: int) -> bool:
        """Whether another server has added to a match that is watched here."""
        live = self._hub.matches.get(match_id)
        if live is None or (match := live.match) is None:
            return False
        if not head:
            self._hub.forget_if_idle(live)
        elif head > match.stored_seq and head > match.seq and live.is_watched:
            live.refresh(is_urgent=True)
            return True
        return False

    async def _find_ends(
        self, batcher: Batcher, before: dict[int, int] | None = None
    ) -> dict[int, int]:
        """Where each feed ends, or with `before`, that place unless the feed now ends earlier."""
        ends = {}
        for shard in batcher.shards:
            note = await self._feeds.newest(shard, hint=True)
            end = note.number if note else 0
            ends[shard] = end if before is None else min(end, before[shard])
        return ends
