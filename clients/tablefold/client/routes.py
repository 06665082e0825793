"""A server's address, and the channel to it."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

import grpc

from tablefold.api.v1.admin_pb2_grpc import AdminServiceStub
from tablefold.api.v1.lobby_pb2_grpc import LobbyServiceStub
from tablefold.api.v1.play_pb2_grpc import PlayServiceStub
from tablefold.api.v1.players_pb2_grpc import PlayerServiceStub
from tablefold.api.v1.replay_pb2_grpc import ReplayServiceStub

if TYPE_CHECKING:
    from tablefold.api.v1.admin_pb2_grpc import AdminServiceAsyncStub
    from tablefold.api.v1.lobby_pb2_grpc import LobbyServiceAsyncStub
    from tablefold.api.v1.play_pb2_grpc import PlayServiceAsyncStub
    from tablefold.api.v1.players_pb2_grpc import PlayerServiceAsyncStub
    from tablefold.api.v1.replay_pb2_grpc import ReplayServiceAsyncStub

DEFAULT_PORT = 50051
DEFAULT_ADDRESS = f"127.0.0.1:{DEFAULT_PORT}"

_ADDRESS = re.compile(
    r"((?P<scheme>tls|https?)://)?(?P<host>[\w.-]+|\[[\w:.%]+\])(:(?P<port>[0-9]{1,5}))?/?",
    re.IGNORECASE,
)
_PORTS_OF_SCHEMES = {"http": 80, "https": 443}
_LOOPBACK = re.compile(r"localhost|127\.[0-9.]+|\[::1\]")
_OPTIONS = (
    # Pings find a server that hangs, or a cable that is cut, while a stream is quiet.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 5_000),
    ("grpc.http2.ping_timeout_ms", 5_000),
    ("grpc.http2.max_pings_without_data", 0),
    # gRPC's own back-off grows to two minutes, which is longer than a turn.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    # Despite its name, this is how long an attempt to connect may take.
    ("grpc.min_reconnect_backoff_ms", 4_000),
    # Otherwise a new client would inherit another's connection, and its back-off.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.max_receive_message_length", 64 << 20),
)


class Route:
    """The way to one server. Its channel opens at the first call, in that call's event loop."""

    def __init__(self, address: str, root_certificates: bytes | None) -> None:
        parts = _ADDRESS.fullmatch(address.strip())
        scheme = (parts["scheme"] or "").lower() if parts else ""
        port = int(parts["port"] or _PORTS_OF_SCHEMES.get(scheme, DEFAULT_PORT)) if parts else 0
        if parts is None or not 0 < port < 65_536:
            raise ValueError(f"{address!r} is no address. Write HOST:PORT, or tls://HOST:PORT.")
        self.address = f"{parts['host']}:{port}"
        self._is_local = bool(_LOOPBACK.fullmatch(parts["host"].lower()))
        self._is_tls = scheme in ("tls", "https") or root_certificates is not None
        self._root_certificates = root_certificates
        self._channel: grpc.aio.Channel | None = None

    def _open(self) -> grpc.aio.Channel:
        if self._channel is None:
            options = [*_OPTIONS, ("grpc.enable_http_proxy", int(not self._is_local))]
            target = f"dns:///{self.address}"
            if self._is_tls:
                credentials = grpc.ssl_channel_credentials(self._root_certificates)
                self._channel = grpc.aio.secure_channel(target, credentials, options)
            else:
                self._channel = grpc.aio.insecure_channel(target, options)
        return self._channel

    @cached_property
    def lobby(self) -> "LobbyServiceAsyncStub":
        return LobbyServiceStub(self._open())

    @cached_property
    def play(self) -> "PlayServiceAsyncStub":
        return PlayServiceStub(self._open())

    @cached_property
    def players(self) -> "PlayerServiceAsyncStub":
        return PlayerServiceStub(self._open())

    @cached_property
    def replay(self) -> "ReplayServiceAsyncStub":
        return ReplayServiceStub(self._open())

    @cached_property
    def admin(self) -> "AdminServiceAsyncStub":
        return AdminServiceStub(self._open())

    async def close(self) -> None:
        if self._channel is not None:
            await self._channel.close(None)
