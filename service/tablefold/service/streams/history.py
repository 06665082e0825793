"""Reading a match's past, in slices and a few pages at a time."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable
from typing import TypeVar
from weakref import WeakValueDictionary

from tablefold.engine import Entry, wire
from tablefold.engine.match import Match
from tablefold.service.scheduler import Scheduler, Steps
from tablefold.service.statuses import as_match_error
from tablefold.service.store.logs import PAGE
from tablefold.service.streams.subscriber import Subscriber

T = TypeVar("T")

_READERS_OF_A_MATCH = 2
_ENTRIES_IN_A_STEP = 50


class History:
    def __init__(
        self, read: Callable[[str, int, int], Awaitable[list[Entry]]], scheduler: Scheduler
    ) -> None:
        self._read, self._scheduler = read, scheduler
        self._turns: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    def turn_of(self, owner: Hashable) -> asyncio.Semaphore:
        """Hold it to read. The owner's other readers wait with no page in memory."""
        return self._turns.setdefault(owner, asyncio.Semaphore(_READERS_OF_A_MATCH))

    async def pages(
        self, match: Match, after: int, through: int, show: Callable[[Entry], T | None]
    ) -> AsyncGenerator[list[T]]:
        """What `show` makes of each event of a range, a page at a time. It may raise `PageFull`."""
        match_id = match.charter.match_id
        while after < through:
            async with self.turn_of(match_id):
                entries = await self._read(match_id, after, min(through, after + PAGE))
                shown, is_full = await self._scheduler.run(
                    match_id, _shown(match, entries, after, show)
                )
            after = through if is_full else after + len(entries)
            del entries
            yield shown

    async def send(
        self, subscriber: Subscriber, match: Match, seat: int, after: int, through: int
    ) -> None:
        """Send a subscriber these events at its reader's pace, then those that came meanwhile."""
        outbox = subscriber.outbox

        def show(entry: Entry) -> bytes:
            update = match.past_update(entry, seat).SerializeToString()
            return wire.frame(subscriber.id, wire.delivery(update))

        try:
            await outbox.room()
            async for parts in self.pages(match, after, through, show):
                for part in parts:
                    await outbox.room()
                    outbox.put(part, is_paced=True)
            # Or what came meanwhile could cut off a reader who has kept pace.
            await outbox.room()
        except Exception as error:
            subscriber.history = None
            subscriber.abandon(as_match_error(error, subscriber.match_id))
            return
        subscriber.history = None
        for waiting in subscriber.take_backlog():
            subscriber.deliver(waiting)
        subscriber.note_open()


class PageFull(Exception):
    """The response has no room for this event, so the reading ends before it."""


def _shown(
    match: Match, entries: list[Entry], after: int, show: Callable[[Entry], T | None]
) -> Steps[tuple[list[T], bool]]:
    for start in range(0, len(entries), _ENTRIES_IN_A_STEP):
        match.check_entries(entries[start : start + _ENTRIES_IN_A_STEP], after + start)
        yield None
    shown = []
    for entry in entries:
        try:
            if (item := show(entry)) is not None:
                shown.append(item)
        except PageFull:
            return shown, True
        yield None
    return shown, False
