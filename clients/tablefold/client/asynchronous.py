"""The client for asyncio. Its calls are in a module for each service."""

from collections.abc import Callable, Sequence
from typing import Self
from weakref import WeakSet

from tablefold.client.admin import AsyncAdmin
from tablefold.client.lobby import LobbyCalls
from tablefold.client.messages import MessageTypes
from tablefold.client.play import PlayCalls
from tablefold.client.players import AsyncPlayers
from tablefold.client.replay import ReplayCalls
from tablefold.client.routes import DEFAULT_ADDRESS, Route
from tablefold.client.stream import PlayStreams
from tablefold.client.transport import Transport


class AsyncClient(LobbyCalls, PlayCalls, ReplayCalls):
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
        self._followers = WeakSet()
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
