"""The part of `AsyncClient` that calls `PlayService`: subscriptions, moves and the feeds."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from weakref import WeakSet

from google.protobuf.message import Message

from tablefold.api.v1 import match_pb2, play_pb2
from tablefold.api.v1.layout_pb2 import (
    LAYOUT_MODE_CHANGES,
    LAYOUT_MODE_UNSPECIFIED,
)
from tablefold.api.v1.match_pb2 import Cursor
from tablefold.api.v1.move_pb2 import Move, MoveResult
from tablefold.client.follower import Follower
from tablefold.client.messages import MessageTypes, pack
from tablefold.client.stream import PlayStreams
from tablefold.client.subscription import AsyncSubscription, new_request_id
from tablefold.client.transport import Transport


class PlayCalls:
    _transport: Transport
    _types: MessageTypes
    _streams: PlayStreams
    _followers: WeakSet[Follower]

    async def subscribe(
        self,
        match_id: str,
        token: str = "",
        *,
        after: Cursor | None = None,
        with_view: bool = True,
        with_legal_actions: bool = True,
        with_presence: bool = False,
        with_layout: bool = False,
        max_backlog: int = 1000,
    ) -> AsyncSubscription:
        """Follow a match as the token's seat or the signed-in player's, or else as a spectator.

        It starts from the current view, or with `after` from the next event; `Cursor()` asks for
        all of them. No more than `max_backlog` updates wait in memory for you to take them.
        """
        request = play_pb2.Subscription(
            match_id=match_id,
            token=token,
            after=after,
            with_view=with_view,
            with_legal_actions=with_legal_actions,
            with_presence=with_presence,
            layout=LAYOUT_MODE_CHANGES if with_layout else LAYOUT_MODE_UNSPECIFIED,
        )
        follower = Follower(self._transport, self._streams, request, max_backlog)
        self._followers.add(follower)
        try:
            await follower.start()
        except BaseException:
            follower.stop()
            raise
        return AsyncSubscription(follower, self._types, after)

    async def submit(self, match_id: str, token: str, move: Move) -> MoveResult:
        """Send one move without a subscription. It is given a request id if it has none."""
        request = play_pb2.SubmitRequest(match_id=match_id, token=token, move=move)
        request.move.request_id = move.request_id or new_request_id()
        return (await self._transport.call(lambda to: to.play.Submit, request)).result

    async def check_move(
        self, match_id: str, token: str, move: Message
    ) -> play_pb2.CheckMoveResponse:
        """Why a `Move`, or one of the game's actions, would be turned down now. It is not made."""
        whole = move if isinstance(move, Move) else Move(action=pack(move))
        request = play_pb2.CheckMoveRequest(match_id=match_id, token=token, move=whole)
        return await self._transport.call(lambda to: to.play.CheckMove, request)

    async def list_legal_actions(
        self, match_id: str, token: str = "", *, with_picks: bool = False
    ) -> AsyncGenerator[match_pb2.LegalAction, None]:
        """All that a seat may do now. An event between two pages is a `CursorError`."""
        request = play_pb2.ListLegalActionsRequest(
            match_id=match_id, token=token, page_size=2000, with_picks=with_picks
        )
        while True:
            response = await self._transport.call(lambda to: to.play.ListLegalActions, request)
            for action in response.legal_actions.actions:
                yield action
            request.page_token = response.legal_actions.next_page_token
            if not request.page_token:
                return

    async def watch_matches(
        self,
        feed_cursor: str = "",
        *,
        from_oldest: bool = False,
        game: str = "",
        labels: Mapping[str, str] | None = None,
        starts_and_results_only: bool = False,
        partition: play_pb2.Partition | None = None,
        with_prompts: bool = False,
        with_labels: bool = False,
        frame_cursors_only: bool = False,
    ) -> AsyncGenerator[play_pb2.WatchMatchesResponse, None]:
        """The public events of all listed matches, a frame at a time, for ever.

        Store a frame's `feed_cursor` together with what you make of its events, and pass it here
        to go on with no gap and no repeat.
        """
        request = play_pb2.WatchMatchesRequest(
            feed_cursor=feed_cursor,
            from_oldest=from_oldest and not feed_cursor,
            game=game,
            labels=labels,
            starts_and_results_only=starts_and_results_only,
            partition=partition,
            with_prompts=with_prompts,
            with_labels=with_labels,
            frame_cursors_only=frame_cursors_only,
        )
        frames = self._transport.endless(lambda to: to.play.WatchMatches, request)
        async with aclosing(frames):
            async for frame in frames:
                request.feed_cursor, request.from_oldest = frame.feed_cursor, False
                yield frame

    async def watch_results(
        self,
        results_cursor: str = "",
        *,
        game: str = "",
        labels: Mapping[str, str] | None = None,
        partition: play_pb2.Partition | None = None,
    ) -> AsyncGenerator[play_pb2.WatchResultsResponse, None]:
        """The results of closed matches, from the first, a frame at a time, for ever.

        With the admin key, it includes unlisted and private matches. A `results_cursor` resumes
        it with no gap and no repeat, and never expires.
        """
        request = play_pb2.WatchResultsRequest(
            results_cursor=results_cursor, game=game, labels=labels, partition=partition
        )
        frames = self._transport.endless(lambda to: to.play.WatchResults, request)
        async with aclosing(frames):
            async for frame in frames:
                request.results_cursor = frame.results_cursor
                yield frame
