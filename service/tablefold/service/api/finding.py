"""A page of matches, from Redis and the archive together."""

from contextlib import aclosing

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.lobby_pb2 import ListMatchesRequest, ListMatchesResponse
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.engine.rules.errors import invalid
from tablefold.service.api import checks
from tablefold.service.runtime.hub import Hub
from tablefold.service.scheduler import Steps
from tablefold.service.store.failures import unavailable
from tablefold.service.store.layout import listing
from tablefold.service.store.listings import Listings
from tablefold.service.summaries import passes, traces_of

MOST_PASSED_OVER = 100_000
"""A search ends its page there, so that no call scans without end."""
_STEPS_IN_THE_ARCHIVE = 100
_LONGEST_PLAYER_ID = 10_000


class Search:
    def __init__(self, query: ListMatchesRequest, hub: Hub, *, with_unlisted: bool) -> None:
        checks.check_filter(query.game, query.labels, hub.settings)
        checks.check_size("player_id", len(query.player_id), _LONGEST_PLAYER_ID, "characters")
        if min(query.created_from_micros, query.created_before_micros) < 0:
            raise invalid("created_from_micros and created_before_micros can't be negative.")
        if not hub.is_store_up:
            raise unavailable()
        self._query, self._hub, self._with_unlisted = query, hub, with_unlisted
        self._size = checks.page_size(query.page_size, 100, 500)
        self._before = checks.listing_before(query.page_token)
        if query.created_before_micros:
            self._before = min(self._before, listing("", query.created_before_micros))
        self._found: dict[bytes, MatchInfo] = {}
        self._reached = b""
        """Matches older than this listing may have been missed."""

    async def page(self, listings: Listings) -> ListMatchesResponse:
        async with self._hub.history.turn_of("matches"):
            # In this order, a match that leaves Redis meanwhile is still found.
            await self._in_redis(listings)
            if self._query.status in (0, match_pb2.MATCH_STATUS_CLOSED):
                for unlisted in {False, self._with_unlisted}:
                    await self._in_archive(unlisted=unlisted)
        response, room, last = ListMatchesResponse(), checks.RESPONSE_BYTES, self._reached
        newest = sorted((each for each in self._found if each >= self._reached), reverse=True)
        for place, each in enumerate(newest):
            if place == self._size or room <= 0:
                last = newest[place - 1]
                break
            response.matches.append(self._found[each])
            room -= self._found[each].ByteSize()
        response.next_page_token = last.decode()
        return response

    @property
    def _since(self) -> bytes:
        """The oldest listing that could still be on the page, or just after it."""
        newest = sorted(self._found, reverse=True)[self._size : self._size + 1]
        return max([listing("", self._query.created_from_micros), self._reached, *newest])

    async def _in_redis(self, listings: Listings) -> None:
        def sift(found: list[tuple[bytes, bytes]]) -> Steps[None]:
            for each, summary in found:
                if passes(info := MatchInfo.FromString(summary), self._query):
                    self._found[each] = info
                    if len(self._found) > self._size:
                        return
                yield None

        span, seen = (self._since, self._before), 0
        traces = traces_of(self._query)
        stretches = listings.newest_first(span, traces, with_unlisted=self._with_unlisted)
        async with aclosing(stretches):
            async for stretch in stretches:
                if stretch.summaries:
                    await self._hub.scheduler.run("matches", sift(stretch.summaries))
                if len(self._found) > self._size:
                    return
                if (seen := seen + stretch.seen) >= MOST_PASSED_OVER + self._size:
                    self._reached = stretch.reached
                    return

    async def _in_archive(self, *, unlisted: bool) -> None:
        if (archive := self._hub.around.archive) is None:
            return
        before = self._before
        for _ in range(_STEPS_IN_THE_ARCHIVE):
            span = self._since, before
            found, before = await archive.search(
                self._query, span, self._size + 1, unlisted=unlisted
            )
            self._found.update(found)
            if before <= self._since:
                return
        self._reached = before
