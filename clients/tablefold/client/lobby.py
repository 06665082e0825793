"""The part of `AsyncClient` that calls `LobbyService`: games, matches and the host's orders."""

import secrets
from collections.abc import AsyncGenerator, Iterable, Mapping
from typing import Any

from google.protobuf import any_pb2
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message

from tablefold.api.v1 import errors_pb2, lobby_pb2, match_pb2
from tablefold.api.v1.match_pb2 import BotSeat, MatchInfo, MatchSettings
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.client.messages import MessageTypes, pack
from tablefold.client.subscription import new_request_id
from tablefold.client.transport import Transport


def new_token() -> str:
    """A token for a host or a seat, for a caller who wants to store it before using it."""
    return secrets.token_hex(16)


class LobbyCalls:
    _transport: Transport
    _types: MessageTypes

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
