"""Serves the routes over gRPC, with health and reflection."""

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from typing import Any, NoReturn, TypeAlias

import grpc
from google.protobuf.message import Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from grpc_status import rpc_status

from tablefold.service.api.routes import SERVICES, Route
from tablefold.service.listening import address_of, require_free_port
from tablefold.service.metrics import Metrics
from tablefold.service.settings import Settings, StartError
from tablefold.service.statuses import status_of

Context: TypeAlias = "grpc.aio.ServicerContext[bytes, bytes]"

_SERVICE_NAMES = [service.full_name for service in SERVICES.values()]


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
                # Clients may ping as often as they like, and a dead one is dropped in a minute.
                ("grpc.http2.min_ping_interval_without_data_ms", 500),
                ("grpc.keepalive_permit_without_calls", 1),
                ("grpc.keepalive_time_ms", 30_000),
                ("grpc.keepalive_timeout_ms", 30_000),
            ]
        )
        for name in _SERVICE_NAMES:
            ours = [route for route in routes if route.method.containing_service.full_name == name]
            handlers = {route.method.name: self._handler(route) for route in ours}
            server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(name, handlers)])
        self._health: Any = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        names = [*_SERVICE_NAMES, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, server)
        self.port = self._listen(settings)

    async def start(self) -> None:
        await self.set_health(is_serving=True)
        await self._server.start()

    async def set_health(self, *, is_serving: bool) -> None:
        response = health_pb2.HealthCheckResponse
        for name in ("", *_SERVICE_NAMES):
            await self._health.set(name, response.SERVING if is_serving else response.NOT_SERVING)

    async def stop(self, grace_seconds: float) -> None:
        await self._server.stop(grace_seconds)

    def _listen(self, settings: Settings) -> int:
        require_free_port(settings.host, settings.port, "--port")
        address = address_of(settings.host, settings.port)
        if settings.tls_cert is None or settings.tls_key is None:
            listen = self._server.add_insecure_port
            arguments: tuple[Any, ...] = (address,)
        else:
            pair = settings.tls_key.read_bytes(), settings.tls_cert.read_bytes()
            listen = self._server.add_secure_port  # type: ignore[assignment]
            arguments = (address, grpc.ssl_server_credentials([pair]))
        try:
            return listen(*arguments)
        except RuntimeError as error:
            raise StartError(f"Can't listen on {address}: {error}") from error

    def _handler(self, route: Route) -> "grpc.RpcMethodHandler[Any, Any]":
        async def unary(data: bytes, context: Context) -> bytes:
            try:
                _authorize(route, context)
                response: Message = await route.handler(route.parse(data))
            except Exception as error:
                await self._abort(context, error)
            return response.SerializeToString()

        async def streaming(received: Any, context: Context) -> None:
            try:
                _authorize(route, context)
                is_duplex = route.method.client_streaming
                request = _parsed(route, context) if is_duplex else route.parse(received)
                async with aclosing(route.handler(request)) as frames:
                    async for frame in frames:
                        await context.write(frame)
            except (grpc.aio.InternalError, grpc.aio.UsageError, grpc.aio.AbortError):
                pass  # The caller has gone.
            except Exception as error:
                await self._abort(context, error)

        if route.method.client_streaming:
            return grpc.stream_stream_rpc_method_handler(streaming)
        if route.method.server_streaming:
            return grpc.unary_stream_rpc_method_handler(streaming)
        return grpc.unary_unary_rpc_method_handler(unary)

    async def _abort(self, context: Context, error: Exception) -> NoReturn:
        status = rpc_status.to_status(status_of(error, self._metrics))
        await context.abort(status.code, status.details, status.trailing_metadata)


def _authorize(route: Route, context: Context) -> None:
    if route.api_key:
        metadata: dict[str, Any] = dict(context.invocation_metadata() or ())
        route.authorize(metadata.get("authorization", ""))


async def _parsed(route: Route, context: Context) -> AsyncIterator[Message]:
    while isinstance(data := await context.read(), bytes):
        yield route.parse(data)
