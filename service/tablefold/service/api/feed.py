"""`WatchMatches`: the feeds say what has grown, and the events come from the logs."""

import asyncio
import base64
from collections.abc import AsyncGenerator
from functools import partial

import msgspec
from cachetools import LRUCache

from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.api.v1.play_pb2 import (
    FeedGap,
    MatchEvent,
    WatchMatchesRequest,
    WatchMatchesResponse,
)
from tablefold.engine import SPECTATOR, Entry, MatchError
from tablefold.engine.log.records import read_charter
from tablefold.engine.match import Match
from tablefold.engine.rules.errors import invalid
from tablefold.service.api import checks
from tablefold.service.api.open_streams import Reader
from tablefold.service.runtime.follower import FeedFollower
from tablefold.service.runtime.hub import Hub
from tablefold.service.scheduler import WRITE_SECONDS
from tablefold.service.statuses import as_error, as_match_error
from tablefold.service.store.feeds import Feeds, Note
from tablefold.service.store.layout import SHARDS, Growth
from tablefold.service.summaries import has_labels, hide_play, is_in

_NOTES_AT_A_TIME = 100
_FRAME_BYTES = 256 << 10
_VERDICTS_KEPT = 1000
_LONGEST_CURSOR = 1000
_GATHER_SECONDS = 0.1
_UNREADABLE = (
    errors_pb2.ERROR_REASON_UNKNOWN_MATCH,
    errors_pb2.ERROR_REASON_UNKNOWN_GAME,
    errors_pb2.ERROR_REASON_LOG_DAMAGED,
)


class Place(msgspec.Struct, array_like=True, frozen=True):
    """How far one shard's feed has been read. A cursor is one of these for each."""

    number: int = 0
    check: bytes = b""
    """That note's own, or empty if it has not been seen."""
    seq: int = 0
    """If that note's events have been given only in part, the last that was."""


def _encode(places: list[Place]) -> str:
    return base64.urlsafe_b64encode(msgspec.msgpack.encode(places)).decode()


def _decode(cursor: str) -> list[Place]:
    try:
        places = msgspec.msgpack.decode(
            base64.urlsafe_b64decode(cursor[:_LONGEST_CURSOR]), type=list[Place]
        )
    except (ValueError, msgspec.MsgspecError):
        places = []
    if len(places) != SHARDS or not all(0 <= each.number < 1 << 63 for each in places):
        raise invalid("feed_cursor is not one that WatchMatches gave. Send it unchanged.")
    return places


def _expired() -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_CURSOR_EXPIRED,
        "The feed no longer goes on from this cursor, so events would be missed. Start again with"
        " none, and read what you missed with ListMatches and ListEvents.",
    )


class FeedReader(Reader):
    def __init__(
        self, request: WatchMatchesRequest, hub: Hub, feeds: Feeds, follower: FeedFollower
    ) -> None:
        super().__init__()
        checks.check_filter(request.game, request.labels, hub.settings)
        checks.check_partition(request.partition)
        self._request, self._hub, self._feeds, self._follower = request, hub, feeds, follower
        self._places = _decode(request.feed_cursor) if request.feed_cursor else []
        self._wanted: LRUCache[str, bool] = LRUCache(_VERDICTS_KEPT)
        self._gaps: dict[tuple[str, int], FeedGap] = {}
        """For the next frame, by match and reason."""

    def close(self) -> None:
        self._follower.waiting.pop(self._woken, None)

    async def frames(self) -> AsyncGenerator[WatchMatchesResponse]:
        self._places = self._places or await asyncio.gather(*map(self._start, range(SHARDS)))
        shards, must_answer, self._owes_frame = list(range(SHARDS)), True, False
        while self._failure is None:
            version, events, size, is_behind = self._follower.version, [], 0, False
            for shard, notes in zip(shards, await self._read(shards), strict=True):
                is_behind |= len(notes) >= _NOTES_AT_A_TIME
                async for item in self._items(shard, notes):
                    if isinstance(item, FeedGap):
                        self._note_gap(item)
                    else:
                        events.append(item)
                    size += item.ByteSize()
                    if size >= _FRAME_BYTES:
                        yield self._frame(events, caught_up=False)
                        events, size, must_answer = [], 0, True
            if events or self._gaps or must_answer:
                yield self._frame(events, caught_up=not is_behind)
            if is_behind:
                must_answer = True
                continue
            if events and self._request.frame_cursors_only:
                await asyncio.sleep(_GATHER_SECONDS)
            if version == self._follower.version:
                self._follower.waiting[self._woken] = None
                await self._woken.wait()
            self._woken.clear()
            must_answer, self._owes_frame = self._owes_frame, False
            newest = self._follower.newest
            shards = [
                s for s in range(SHARDS) if must_answer or newest[s] != self._places[s].number
            ]
        raise self._failure

    def _frame(self, events: list[MatchEvent], *, caught_up: bool) -> WatchMatchesResponse:
        gaps, self._gaps = self._gaps, {}
        return WatchMatchesResponse(
            events=events,
            gaps=gaps.values(),
            feed_cursor=_encode(self._places),
            caught_up=caught_up,
            server_time_micros=self._hub.clock.now(),
        )

    async def _start(self, shard: int) -> Place:
        if self._request.from_oldest:
            oldest = await self._feeds.starting_at(shard, 1, 1)
            return Place(oldest[0].previous) if oldest else Place()
        newest = await self._feeds.newest(shard)
        return Place(newest.number, newest.growth.check) if newest else Place()

    async def _read(self, shards: list[int]) -> list[list[Note]]:
        """Each from its last note again, to see that the feed still goes on from there."""
        # Many readers wake at once.
        await self._hub.scheduler.admit(self, WRITE_SECONDS * (len(shards) + 1))
        read = self._feeds.starting_at
        numbers = ((shard, self._places[shard].number) for shard in shards)
        return await asyncio.gather(*(read(*place, _NOTES_AT_A_TIME) for place in numbers))

    async def _items(self, shard: int, notes: list[Note]) -> AsyncGenerator[MatchEvent | FeedGap]:
        at = self._places[shard]
        if notes and notes[0].number == at.number:
            if at.check not in (b"", notes[0].growth.check):
                raise _expired()
        elif at.seq or (notes[0].previous != at.number if notes else at.number):
            raise _expired()
        for count, (number, _, growth) in enumerate(notes, start=1):
            if count % _NOTES_AT_A_TIME == 0:
                await self._hub.scheduler.admit(self, WRITE_SECONDS)
            if number > at.number or at.seq:
                after = max(growth.after, at.seq if number == at.number else 0)
                found = await self._events_of(growth, after)
                if isinstance(found, FeedGap):
                    self._places[shard] = Place(number, growth.check)
                    yield found
                    continue
                for event in found:
                    self._places[shard] = Place(number, growth.check, event.event.seq)
                    if not self._request.frame_cursors_only:
                        event.feed_cursor = _encode(self._places)
                    yield event
            self._places[shard] = Place(number, growth.check)

    async def _events_of(self, growth: Growth, after: int) -> list[MatchEvent] | FeedGap:
        request, match_id = self._request, growth.match_id
        if not growth.public or after >= growth.through or not is_in(request.partition, match_id):
            return []
        if request.starts_and_results_only and not growth.milestone:
            return []
        try:
            if not await self._wants(growth):
                return []
            match = await self._hub.having(growth)
            show = partial(_match_event, request, match)
            pages = self._hub.history.pages(match, after, growth.through, show)
            events = [event async for page in pages for event in page]
        except MatchError as error:
            if error.reason not in _UNREADABLE:
                raise
            # One deleted or damaged match must not stop the feed of all the others.
            why = as_error(as_match_error(error, match_id))
            return FeedGap(
                match_id=match_id, after_seq=after, through_seq=growth.through, error=why
            )
        return [e for e in events if e.HasField("match") or not request.starts_and_results_only]

    def _note_gap(self, gap: FeedGap) -> None:
        known = self._gaps.setdefault((gap.match_id, gap.error.reason), gap)
        known.after_seq = min(known.after_seq, gap.after_seq)
        known.through_seq = max(known.through_seq, gap.through_seq)

    async def _wants(self, growth: Growth) -> bool:
        """It reads only a match's first event, so that the filters keep others out of memory."""
        request, match_id = self._request, growth.match_id
        if not (request.game or request.labels):
            return True
        # A match's first note may be that of a new match under an old id.
        if growth.after and match_id in self._wanted:
            return self._wanted[match_id]
        if match := self._hub.held(growth):
            charter = match.charter
        else:
            [first] = await self._hub.around.read_log(match_id, 0, 1)
            charter, _ = read_charter(first.data)
        wanted = request.game in ("", charter.game) and has_labels(charter, request.labels)
        self._wanted[match_id] = wanted
        return wanted


def _match_event(request: WatchMatchesRequest, match: Match, entry: Entry) -> MatchEvent:
    charter, update = match.charter, match.past_update(entry, SPECTATOR)
    event = update.event
    told = MatchEvent(match_id=charter.match_id, game=charter.game, event=event)
    if request.with_prompts:
        told.prompts.extend(update.prompts)
    if request.with_labels:
        told.labels.update(charter.settings.labels)
    started_seq, ended_seq = match.milestones
    if event.seq in (started_seq, ended_seq):
        told.match.CopyFrom(match.info(with_config=False))
        if event.seq == ended_seq:
            told.match.status = match_pb2.MATCH_STATUS_ENDED
        else:
            told.match.status = match_pb2.MATCH_STATUS_PLAYING
            hide_play(told.match)
    return told
