"""The calls of a player across their matches, for asyncio."""

import asyncio
import secrets
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

import grpc

from tablefold.api.v1 import players_pb2 as pb
from tablefold.client.errors import MatchStateError, UnavailableError
from tablefold.client.my_matches import follow_my_matches
from tablefold.client.subscription import new_request_id
from tablefold.client.transport import Transport


class AsyncPlayers:
    """A client's `players`. Most calls are for the player whose `player_token` the client has."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def sign_in_as_guest(self) -> pb.SignInAsGuestResponse:
        """Make the client a new guest, or renew its guest's token. Keep the token to come back."""
        request = pb.SignInAsGuestRequest()
        guest = await self._transport.call(lambda to: to.players.SignInAsGuest, request)
        self._transport.player_token = guest.player_token
        return guest

    async def who_am_i(self) -> pb.WhoAmIResponse:
        """Who the server takes you for."""
        return await self._transport.call(lambda to: to.players.WhoAmI, pb.WhoAmIRequest())

    async def list_my_matches(self, *, closed: bool = False) -> AsyncGenerator[pb.MyMatch, None]:
        """Your matches in progress, or those that have closed, newest first."""
        request = pb.ListMyMatchesRequest(closed=closed, page_size=100)
        async for page in self._transport.pages(lambda to: to.players.ListMyMatches, request):
            for mine in page.matches:
                yield mine

    async def watch_my_matches(self) -> AsyncGenerator[pb.WatchMyMatchesResponse, None]:
        """Your matches in progress, and then each change and new match, a frame at a time.

        After a lost connection it gives what changed meanwhile, and nothing twice.
        """
        async with aclosing(follow_my_matches(self._transport)) as frames:
            async for frame in frames:
                yield frame

    async def queue(
        self,
        game: str,
        name: str = "",
        *,
        players: int = 0,
        bots_after_seconds: float | None = None,
        timeout_seconds: float | None = None,
        on_waiting: Callable[[int], object] | None = None,
        request_id: str = "",
    ) -> pb.QueueResponse:
        """Wait for opponents, and give the match and your seat.

        `on_waiting` is told how many wait for such a table. A cancel or a timeout withdraws the
        ticket. If that comes too late, you are seated, so the call returns and does not raise.
        """
        request = pb.QueueRequest(
            game=game,
            players=players,
            name=name,
            request_id=request_id or new_request_id(),
            bots_after_seconds=bots_after_seconds,
            entropy=secrets.token_bytes(16),
        )
        try:
            async with asyncio.timeout(timeout_seconds):
                word = await self._last_word(request, on_waiting)
        except (asyncio.CancelledError, TimeoutError):
            late = await self._withdraw(request.request_id)
            if not late.HasField("match"):
                raise
            return pb.QueueResponse(match=late.match, seat=late.seat)
        if not word.HasField("match"):
            raise MatchStateError(
                "The ticket was withdrawn: its player left the queue, or queued again elsewhere.",
                code=grpc.StatusCode.FAILED_PRECONDITION,
            )
        return word

    async def _last_word(
        self, request: pb.QueueRequest, on_waiting: Callable[[int], object] | None
    ) -> pb.QueueResponse:
        words = self._transport.endless(lambda to: to.players.Queue, request)
        async with aclosing(words):
            while (word := await anext(words)).waiting:
                if on_waiting is not None:
                    on_waiting(word.waiting)
            return word

    async def _withdraw(self, request_id: str) -> pb.LeaveQueueResponse:
        try:
            return await self.leave_queue(request_id)
        except UnavailableError as error:
            doubt = "The ticket could not be withdrawn, so look for a new match among yours."
            raise UnavailableError(f"{doubt} {error}", error.reason, error.code) from None

    async def leave_queue(self, request_id: str = "") -> pb.LeaveQueueResponse:
        """Withdraw a ticket, by default the one that waits. Too late, it gives the match."""
        request = pb.LeaveQueueRequest(request_id=request_id)
        return await self._transport.call(lambda to: to.players.LeaveQueue, request)

    async def get_rematch(self, match_id: str, token: str = "") -> pb.RematchResponse:
        """The rematch of a finished match. Its `match` is unset until somebody has answered."""
        return await self._rematch(match_id, token, pb.REMATCH_ANSWER_UNSPECIFIED)

    async def agree_to_rematch(self, match_id: str, token: str = "") -> pb.RematchResponse:
        """Take your seat in the rematch, which starts when all have. `token` works there too."""
        return await self._rematch(match_id, token, pb.REMATCH_ANSWER_AGREE)

    async def decline_rematch(self, match_id: str, token: str = "") -> pb.RematchResponse:
        """End the rematch for everyone, unless it has started."""
        return await self._rematch(match_id, token, pb.REMATCH_ANSWER_DECLINE)

    async def _rematch(
        self, match_id: str, token: str, answer: pb.RematchAnswer.ValueType
    ) -> pb.RematchResponse:
        request = pb.RematchRequest(
            match_id=match_id, token=token, answer=answer, entropy=secrets.token_bytes(16)
        )
        return await self._transport.call(lambda to: to.players.Rematch, request)

    async def list_ratings(
        self, game: str, *, player_id: str = ""
    ) -> AsyncGenerator[pb.PlayerRating, None]:
        """A game's leaderboard, highest first, or one player's line of it."""
        request = pb.ListRatingsRequest(game=game, player_id=player_id, page_size=500)
        async for page in self._transport.pages(lambda to: to.players.ListRatings, request):
            for rating in page.ratings:
                yield rating
