"""Serves the routes over gRPC, with health and reflection."""

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from typing import Any, NoReturn, TypeAlias

import grpc
from google.protobuf.message import Message
from grpc_status import rpc_status

from tablefold.service.api.routes import SERVICES, Route
from tablefold.service.metrics import Metrics
from tablefold.service.settings import Settings, StartError
from tablefold.service.statuses import status_of
from tablefold.service.transport.certificates import credentials_of
from tablefold.service.transport.grpc_standard import StandardServices
from tablefold.service.transport.hang_ups import HangUps
from tablefold.service.transport.listening import address_of, require_free_port

Context: TypeAlias = "grpc.aio.ServicerContext[bytes, bytes]"

_SERVICE_NAMES = [service.full_name for service in SERVICES.values()]
# A quiet client is pinged after this long, and has as long again to answer.
_PING_MS = 30_000
# gRPC accepts calls one at a time, from one queue for all methods but those that are registered.
_MOVES = ("Submit", "Play", "ManageMatch")
# Past this many calls waiting to be accepted, gRPC cancels new ones.
_MOST_PENDING_CALLS = 20_000
# It also cancels one that has waited this long. Its own 30 s is too short for so many.
_LONGEST_PENDING_SECONDS = 600


class GrpcAdapter:
    def __init__(self, settings: Settings, routes: Sequence[Route], metrics: Metrics) -> None:
        self._metrics = metrics
        self._server = server = grpc.aio.server(
            options=[
                # Or two servers would silently share a port.
                ("grpc.so_reuseport", 0),
                ("grpc.max_receive_message_length", settings.max_message_bytes),
                # Requests are small, and probing for a wider window costs a ping for most of them.
                ("grpc.http2.bdp_probe", 0),
                ("grpc.enable_channelz", 0),
                ("grpc.server.max_pending_requests", _MOST_PENDING_CALLS),
                ("grpc.server.max_pending_requests_hard_limit", _MOST_PENDING_CALLS),
                ("grpc.server_max_unrequested_time_in_server", _LONGEST_PENDING_SECONDS),
                # Clients may ping as often as they like, and a dead one is dropped in a minute.
                ("grpc.http2.min_ping_interval_without_data_ms", 500),
                ("grpc.keepalive_permit_without_calls", 1),
                ("grpc.keepalive_time_ms", _PING_MS),
                ("grpc.keepalive_timeout_ms", _PING_MS),
                ("grpc.http2.ping_timeout_ms", _PING_MS),
            ]
        )
        for name in _SERVICE_NAMES:
            ours = [route for route in routes if route.method.containing_service.full_name == name]
            handlers = {route.method.name: self._handler(route) for route in ours}
            server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(name, handlers)])
            if moves := {method: handlers[method] for method in _MOVES if method in handlers}:
                server.add_registered_method_handlers(name, moves)
        self._standard = StandardServices(server, _SERVICE_NAMES)
        self.port = self._listen(settings)

    async def start(self) -> None:
        await self.set_health(is_serving=True)
        await self._server.start()

    async def set_health(self, *, is_serving: bool) -> None:
        await self._standard.set_health(is_serving=is_serving)

    async def stop(self, grace_seconds: float) -> None:
        self._standard.end_streams()
        await self._server.stop(grace_seconds)

    def _listen(self, settings: Settings) -> int:
        require_free_port(settings.host, settings.port, "--port")
        address = address_of(settings.host, settings.port)
        try:
            if settings.tls_cert is None or settings.tls_key is None:
                return self._server.add_insecure_port(address)
            credentials = credentials_of(settings.tls_cert, settings.tls_key)
            return self._server.add_secure_port(address, credentials)
        except RuntimeError as error:
            raise StartError(f"Can't listen on {address}: {error}") from error

    def _handler(self, route: Route) -> "grpc.RpcMethodHandler[Any, Any]":
        async def unary(data: bytes, context: Context) -> bytes:
            try:
                handler = await route.authorize(_headers_of(context))
                response: Message = await handler(await route.parse(data))
            except Exception as error:
                await self._abort(context, error)
            return response.SerializeToString()

        async def stream(received: Any, context: Context) -> None:
            try:
                handler = await route.authorize(_headers_of(context))
                is_duplex = route.method.client_streaming
                request = _parsed(route, context) if is_duplex else await route.parse(received)
                async with aclosing(handler(request)) as frames:
                    async for frame in frames:
                        await context.write(frame)
            except (grpc.aio.InternalError, grpc.aio.UsageError, grpc.aio.AbortError):
                pass  # The caller has gone.
            except Exception as error:
                await self._abort(context, error)

        hang_ups = HangUps(route.scheduler)

        async def streaming(received: Any, context: Context) -> None:
            await hang_ups.serve(stream(received, context))

        if route.method.client_streaming:
            return grpc.stream_stream_rpc_method_handler(streaming)
        if route.method.server_streaming:
            return grpc.unary_stream_rpc_method_handler(streaming)
        return grpc.unary_unary_rpc_method_handler(unary)

    async def _abort(self, context: Context, error: Exception) -> NoReturn:
        status = rpc_status.to_status(status_of(error, self._metrics))
        await context.abort(status.code, status.details, status.trailing_metadata)


def _headers_of(context: Context) -> dict[str, Any]:
    return dict(context.invocation_metadata() or ())


async def _parsed(route: Route, context: Context) -> AsyncIterator[Message]:
    while isinstance(data := await context.read(), bytes):
        yield await route.parse(data)
