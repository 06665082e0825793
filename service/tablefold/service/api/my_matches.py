"""A signed-in player's own matches: a page of them, or a stream of their changes."""

import asyncio
from collections.abc import AsyncGenerator

from tablefold.api.v1 import errors_pb2, match_pb2, result_pb2
from tablefold.api.v1 import players_pb2 as pb
from tablefold.api.v1.play_pb2 import Update
from tablefold.api.v1.result_pb2 import MatchResult
from tablefold.engine import MatchError
from tablefold.engine.match import Lens, Match
from tablefold.service.access import SignedIn
from tablefold.service.api import checks
from tablefold.service.api.open_streams import Reader
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.interests import Interests, Subject
from tablefold.service.scheduler import WRITE_SECONDS
from tablefold.service.store.layout import id_in, seat_term
from tablefold.service.store.listings import Listings

MOST_FOLLOWED = 1000
_READ_AT_A_TIME = 20
# A match may have many events a second, and each look at it is a transaction.
_BETWEEN_LOOKS_SECONDS = 0.1
_UNREADABLE = (
    errors_pb2.ERROR_REASON_UNKNOWN_MATCH,
    errors_pb2.ERROR_REASON_UNKNOWN_GAME,
    errors_pb2.ERROR_REASON_LOG_DAMAGED,
    errors_pb2.ERROR_REASON_NEWER_FORMAT,
)


async def page_of(
    request: pb.ListMyMatchesRequest, player: SignedIn, hub: Hub, listings: Listings
) -> pb.ListMyMatchesResponse:
    before = checks.listing_before(request.page_token)
    size = checks.page_size(request.page_size, 20, 100)
    term = seat_term(player.hashed, is_closed=request.closed)
    # In this order, a match that leaves Redis meanwhile is still found.
    in_redis, archived = await listings.of_player(term, before, size + 1), {}
    if request.closed and (archive := hub.around.archive) is not None:
        archived = await archive.history(player.identity, player.player_id, before, size + 1)
    newest = sorted({*in_redis, *archived}, reverse=True)

    async def mine(listing: bytes) -> pb.MyMatch:
        if listing in archived:
            return _from_result(archived[listing], player)
        return await _read(hub, id_in(listing), player)

    found = await asyncio.gather(*map(mine, newest[:size]))
    token = newest[size - 1].decode() if len(newest) > size else ""
    return pb.ListMyMatchesResponse(matches=[m for m in found if m.seat], next_page_token=token)


class MyMatchesReader(Reader):
    def __init__(
        self, player: SignedIn, hub: Hub, listings: Listings, interests: Interests
    ) -> None:
        super().__init__()
        self._player, self._hub, self._listings, self._interests = player, hub, listings, interests
        self._term = seat_term(player.hashed, is_closed=False)
        self._followed: dict[str, object] = {}
        """For each match, what matters of what was last sent."""
        self._changed: dict[Subject, None] = {self._term: None}

    def close(self) -> None:
        self._interests.discard(self._term, self._note)
        for match_id in self._followed:
            self._interests.discard(match_id, self._note)

    async def frames(self) -> AsyncGenerator[pb.WatchMyMatchesResponse]:
        self._interests.add(self._term, self._note)
        unread: list[str] = []
        is_caught_up = False
        while self._failure is None:
            self._woken.clear()
            unread = unread or await self._take_changed()
            some, unread = unread[:_READ_AT_A_TIME], unread[_READ_AT_A_TIME:]
            await self._hub.scheduler.admit(self, WRITE_SECONDS * (len(some) + 1))
            found = await asyncio.gather(*(_read(self._hub, each, self._player) for each in some))
            news = [each for each in found if self._is_news(each)]
            if news or self._owes_frame or not (is_caught_up or unread):
                self._owes_frame, is_caught_up = False, is_caught_up or not unread
                yield pb.WatchMyMatchesResponse(matches=news, caught_up=is_caught_up)
            if not unread:
                await asyncio.sleep(_BETWEEN_LOOKS_SECONDS)
                if not self._changed:
                    await self._woken.wait()
        raise self._failure

    def _note(self, subject: Subject) -> None:
        self._changed[subject] = None
        self._woken.set()

    async def _take_changed(self) -> list[str]:
        changed, self._changed = self._changed, {}
        if self._term in changed:
            newest = checks.listing_before("")
            for listing in await self._listings.of_player(self._term, newest, MOST_FOLLOWED):
                if (match_id := id_in(listing)) not in self._followed:
                    self._interests.add(match_id, self._note)
                    self._followed[match_id] = changed[match_id] = None
        return [each for each in changed if isinstance(each, str) and each in self._followed]

    def _is_news(self, mine: pb.MyMatch) -> bool:
        info, before = mine.match, self._followed[mine.match.match_id]
        asked = [(p.kind, p.opened_seq) for p in mine.prompts if _waits_for(p, mine.seat)]
        players = [player.SerializeToString() for player in info.players]
        self._followed[info.match_id] = now = mine.seat, info.status, players, asked
        if not mine.seat or info.status == match_pb2.MATCH_STATUS_CLOSED:
            self._interests.discard(info.match_id, self._note)
            del self._followed[info.match_id]
        return now != before and bool(mine.seat or before)


async def _read(hub: Hub, match_id: str, player: SignedIn) -> pb.MyMatch:
    gone = pb.MyMatch(match=match_pb2.MatchInfo(match_id=match_id))

    def work(match: Match) -> pb.MyMatch:
        if not (seat := match.seat_of(player.hashed)):
            return gone
        lens = Lens(player.hashed, False, False)
        update = Update.FromString(match.first_update(lens, with_event=False, on_fault=_ignore))
        update.match.ClearField("config")
        is_playing = match.status == match_pb2.MATCH_STATUS_PLAYING
        your_turn = is_playing and any(_waits_for(prompt, seat) for prompt in update.prompts)
        return pb.MyMatch(
            match=update.match, seat=seat, your_turn=your_turn, prompts=update.prompts
        )

    try:
        return await hub.read(match_id, player.hashed, work)
    except MatchError as error:
        if error.reason not in _UNREADABLE:
            raise
        return gone


def _ignore(fault: Exception) -> None:
    """With no view or legal actions asked for, the game isn't run."""


def _waits_for(prompt: match_pb2.Prompt, seat: int) -> bool:
    return prompt.seat == seat and not prompt.optional


def _from_result(result: MatchResult, player: SignedIn) -> pb.MyMatch:
    for seated, fate in zip(result.match.players, result.seats, strict=True):
        is_theirs = (seated.identity, seated.player_id) == (player.identity, player.player_id)
        if is_theirs and fate.departure != result_pb2.DEPARTURE_REMOVED:
            return pb.MyMatch(match=result.match, seat=seated.seat)
    return pb.MyMatch()
