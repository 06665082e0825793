"""The client for asyncio, with every call but the operator's and the players'."""

import secrets
from collections.abc import AsyncGenerator, Callable, Iterable, Mapping, Sequence
from contextlib import aclosing
from typing import Any, Self
from weakref import WeakSet

from google.protobuf import any_pb2
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message

from tablefold.api.v1 import errors_pb2, lobby_pb2, match_pb2, play_pb2, replay_pb2
from tablefold.api.v1.event_pb2 import Event
from tablefold.api.v1.layout_pb2 import (
    LAYOUT_MODE_CHANGES,
    LAYOUT_MODE_UNSPECIFIED,
    LAYOUT_MODE_WHOLE,
)
from tablefold.api.v1.match_pb2 import BotSeat, Cursor, MatchInfo, MatchSettings, Viewer
from tablefold.api.v1.move_pb2 import HostOrder, Move, MoveResult
from tablefold.client.admin import AsyncAdmin
from tablefold.client.follower import Follower
from tablefold.client.messages import MessageTypes, pack
from tablefold.client.players import AsyncPlayers
from tablefold.client.routes import DEFAULT_ADDRESS, Route
from tablefold.client.stream import PlayStreams
from tablefold.client.subscription import AsyncSubscription, new_request_id
from tablefold.client.transport import Transport


def new_token() -> str:
    """A token for a host or a seat, for a caller who wants to store it before using it."""
    return secrets.token_hex(16)


class AsyncClient:
    """A connection to one server, or to any of several that share a Redis.

    `address` is "HOST:PORT" or "tls://HOST:PORT", or several in a list or with commas between.
    `root_certificates` are PEM, to trust in place of the usual ones, and mean TLS. A failed call
    is tried again for `connect_seconds` if none has succeeded yet, and otherwise for
    `reconnect_seconds`. A try may wait `call_seconds` for an answer. `player_token` is a
    player's JWT, or a quick function that is asked for one before each try. With it, an empty
    seat token stands for that player's seat.
    """

    def __init__(
        self,
        address: str | Sequence[str] = DEFAULT_ADDRESS,
        *,
        api_key: str = "",
        admin_key: str = "",
        player_token: str | Callable[[], str] = "",
        root_certificates: bytes | None = None,
        connect_seconds: float = 2,
        reconnect_seconds: float = 60,
        call_seconds: float = 10,
    ) -> None:
        addresses = address.split(",") if isinstance(address, str) else address
        routes = [Route(each, root_certificates) for each in addresses]
        self._transport = Transport(
            routes,
            api_key,
            admin_key,
            player_token,
            connect_seconds,
            reconnect_seconds,
            call_seconds,
        )
        self._streams = PlayStreams(self._transport)
        self._followers: WeakSet[Follower] = WeakSet()
        self._types = MessageTypes()

    async def close(self) -> None:
        """End every subscription, and hang up."""
        for follower in list(self._followers):
            follower.stop()
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def admin(self) -> AsyncAdmin:
        """The operator's calls, which need `admin_key`."""
        return AsyncAdmin(self._transport)

    @property
    def players(self) -> AsyncPlayers:
        """Signing in, your matches, quick match, rematches and ratings."""
        return AsyncPlayers(self._transport)

    # Games and their messages

    async def list_games(
        self, *, with_descriptors: bool = False
    ) -> AsyncGenerator[lobby_pb2.GameInfo, None]:
        """The server's games, by id."""
        request = lobby_pb2.ListGamesRequest(with_descriptors=with_descriptors)
        async for page in self._transport.pages(lambda to: to.lobby.ListGames, request):
            for game in page.games:
                yield game

    async def load_types(self) -> None:
        """Fetch the messages of the server's games, for those that are not installed here."""
        games = [game async for game in self.list_games(with_descriptors=True)]
        self._types.load(file for game in games for file in game.descriptors.file)

    def unpack(self, packed: any_pb2.Any) -> Any:
        """The view, fact, action or config in an `Any`. An unknown type is a `LookupError`."""
        return self._types.unpack(packed)

    def message_type(self, full_name: str) -> type[Any]:
        """The class of a message, such as one of a `GameInfo`'s `action_types`."""
        return self._types.find(full_name)

    @property
    def descriptor_pool(self) -> DescriptorPool:
        """For `json_format`. After `load_types`, it has every type that the server may send."""
        return self._types.pool

    # The lobby

    async def create_match(
        self,
        game: str,
        *,
        players: int = 0,
        config: Message | None = None,
        settings: MatchSettings | None = None,
        seed: int | None = None,
        bots: int | Iterable[BotSeat] = 0,
        host_token: str = "",
        request_id: str = "",
    ) -> lobby_pb2.CreateMatchResponse:
        """Create a match. `bots` are seats for the server to play, or a number of them."""
        request = lobby_pb2.CreateMatchRequest(
            game=game,
            settings=settings,
            config=None if config is None else pack(config),
            seed=seed,
            bots=[BotSeat()] * bots if isinstance(bots, int) else bots,
            host_token=host_token or new_token(),
            request_id=request_id or new_request_id(),
        )
        if players:
            request.settings.players = players
        return await self._transport.call(lambda to: to.lobby.CreateMatch, request)

    async def fork_match(
        self,
        parent: str | bytes,
        token: str = "",
        *,
        seq: int = 0,
        redeal: bool = False,
        settings: MatchSettings | None = None,
        seed: int | None = None,
        bots: int | Iterable[BotSeat] = 0,
        host_token: str = "",
        request_id: str = "",
    ) -> lobby_pb2.ForkMatchResponse:
        """Create a match from the position after event `seq` of a closed one, or from its start.

        `parent` is a match's id, with a `token` that may watch it, or the content of a .tfm file.
        """
        request = lobby_pb2.ForkMatchRequest(
            match_id=parent if isinstance(parent, str) else "",
            file=b"" if isinstance(parent, str) else parent,
            token=token,
            seq=seq,
            redeal=redeal,
            settings=settings,
            seed=seed,
            bots=[BotSeat()] * bots if isinstance(bots, int) else bots,
            host_token=host_token or new_token(),
            request_id=request_id or new_request_id(),
        )
        return await self._transport.call(lambda to: to.lobby.ForkMatch, request)

    async def join_match(
        self,
        match_id: str,
        name: str = "",
        *,
        token: str = "",
        player_id: str = "",
        seat: int = 0,
        invitation_code: str = "",
    ) -> lobby_pb2.JoinMatchResponse:
        """Take a seat, or with a `token` that has one, find it again.

        A player who is signed in finds theirs with none, and is then given an empty `token`.
        """
        request = lobby_pb2.JoinMatchRequest(
            match_id=match_id,
            token=token or new_token(),
            name=name,
            player_id=player_id,
            seat=seat,
            invitation_code=invitation_code,
            entropy=secrets.token_bytes(16),
        )
        return await self._transport.call(lambda to: to.lobby.JoinMatch, request)

    async def leave_match(self, match_id: str, token: str = "") -> None:
        """Free your seat in the lobby, or resign it in play."""
        request = lobby_pb2.LeaveMatchRequest(match_id=match_id, token=token)
        await self._transport.call(lambda to: to.lobby.LeaveMatch, request)

    async def get_match(self, match_id: str, token: str = "") -> lobby_pb2.GetMatchResponse:
        """The match as it stands, its last cursor, and the token's seat."""
        request = lobby_pb2.GetMatchRequest(match_id=match_id, token=token)
        return await self._transport.call(lambda to: to.lobby.GetMatch, request)

    async def list_matches(
        self,
        *,
        game: str = "",
        status: match_pb2.MatchStatus.ValueType = match_pb2.MATCH_STATUS_UNSPECIFIED,
        labels: Mapping[str, str] | None = None,
        player_id: str = "",
        created_from_micros: int = 0,
        created_before_micros: int = 0,
    ) -> AsyncGenerator[MatchInfo, None]:
        """The listed matches, newest first."""
        request = lobby_pb2.ListMatchesRequest(
            game=game,
            status=status,
            labels=labels,
            player_id=player_id,
            created_from_micros=created_from_micros,
            created_before_micros=created_before_micros,
        )
        async for page in self._transport.pages(lambda to: to.lobby.ListMatches, request):
            for match in page.matches:
                yield match

    # The host

    async def start_match(self, match_id: str, token: str) -> MatchInfo:
        """Start with the players who are there."""
        return (await self._order(match_id, token, HostOrder(start=HostOrder.Start()))).match

    async def pause_match(self, match_id: str, token: str) -> MatchInfo:
        """Stop play, and every deadline."""
        return (await self._order(match_id, token, HostOrder(pause=HostOrder.Pause()))).match

    async def resume_match(self, match_id: str, token: str) -> MatchInfo:
        """Go on after a pause."""
        return (await self._order(match_id, token, HostOrder(resume=HostOrder.Resume()))).match

    async def abort_match(self, match_id: str, token: str) -> MatchInfo:
        """End the match with no result."""
        return (await self._order(match_id, token, HostOrder(abort=HostOrder.Abort()))).match

    async def remove_player(self, match_id: str, token: str, seat: int) -> MatchInfo:
        """Free a seat in the lobby, or resign it in play."""
        order = HostOrder(remove=HostOrder.Remove(seat=seat))
        return (await self._order(match_id, token, order)).match

    async def replace_token(self, match_id: str, token: str, seat: int) -> str:
        """Give a seat a new token, and return it. The old one stops working."""
        order = HostOrder(replace_token=HostOrder.ReplaceToken(seat=seat))
        return (await self._order(match_id, token, order)).seat_token

    async def mute_player(self, match_id: str, token: str, seat: int) -> MatchInfo:
        """Keep a seat from talking."""
        return (
            await self._order(match_id, token, HostOrder(mute=HostOrder.MuteSeat(seat=seat)))
        ).match

    async def unmute_player(self, match_id: str, token: str, seat: int) -> MatchInfo:
        """Let a seat talk again."""
        order = HostOrder(unmute=HostOrder.MuteSeat(seat=seat))
        return (await self._order(match_id, token, order)).match

    async def add_bot(self, match_id: str, token: str, bot: BotSeat | None = None) -> MatchInfo:
        """Seat a bot of the server's in the lobby."""
        return (await self._order(match_id, token, HostOrder(add_bot=bot or BotSeat()))).match

    async def delete_match(self, match_id: str, token: str) -> None:
        """Delete a closed match and its log, for good."""
        request = lobby_pb2.DeleteMatchRequest(match_id=match_id, token=token)
        gone = (errors_pb2.ERROR_REASON_UNKNOWN_MATCH,)
        await self._transport.call_once(lambda to: to.lobby.DeleteMatch, request, gone)

    async def _order(
        self, match_id: str, token: str, order: HostOrder
    ) -> lobby_pb2.ManageMatchResponse:
        order.request_id = new_request_id()
        request = lobby_pb2.ManageMatchRequest(match_id=match_id, token=token, order=order)
        return await self._transport.call(lambda to: to.lobby.ManageMatch, request)

    # Playing and watching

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

    # The past

    async def list_events(
        self, match_id: str, token: str = "", *, viewer: Viewer | None = None, after_seq: int = 0
    ) -> AsyncGenerator[Event, None]:
        """A match's events so far, as `viewer` or else the token sees them."""
        request = replay_pb2.ListEventsRequest(
            match_id=match_id, token=token, viewer=viewer, after_seq=after_seq, page_size=1000
        )
        async for page in self._transport.pages(lambda to: to.replay.ListEvents, request):
            for event in page.events:
                yield event

    async def get_view(
        self,
        match_id: str,
        token: str = "",
        *,
        viewer: Viewer | None = None,
        seq: int = 0,
        with_layout: bool = False,
    ) -> play_pb2.Update:
        """The table just after event `seq`, or after the last."""
        request = replay_pb2.GetViewRequest(
            match_id=match_id, token=token, viewer=viewer, seq=seq, with_layout=with_layout
        )
        return (await self._transport.call(lambda to: to.replay.GetView, request)).update

    async def list_views(
        self,
        match_id: str,
        token: str = "",
        *,
        viewer: Viewer | None = None,
        after_seq: int = 0,
        through_seq: int = 0,
        with_legal_actions: bool = False,
        with_layout: bool = False,
    ) -> AsyncGenerator[play_pb2.Update, None]:
        """The table after each event of a range, which by default is the whole match so far.

        With `with_layout`, each has a whole layout in place of its view.
        """
        request = replay_pb2.ListViewsRequest(
            match_id=match_id,
            token=token,
            viewer=viewer,
            after_seq=after_seq,
            through_seq=through_seq,
            layout=LAYOUT_MODE_WHOLE if with_layout else LAYOUT_MODE_UNSPECIFIED,
            with_legal_actions=with_legal_actions,
        )
        async for page in self._transport.pages(lambda to: to.replay.ListViews, request):
            for update in page.updates:
                yield update

    async def export_match(self, match_id: str, token: str = "") -> bytes:
        """A closed match, as the content of a .tfm file."""
        request = replay_pb2.ExportMatchRequest(match_id=match_id, token=token)

        async def download() -> bytes:
            responses = self._transport.responses(lambda to: to.replay.ExportMatch, request)
            return b"".join([response.chunk async for response in responses])

        return await self._transport.retrying(download)
