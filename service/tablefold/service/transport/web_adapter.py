"""Serves the routes to browsers, as gRPC-Web and Connect, in binary or JSON, and `Play` as a
WebSocket."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AbstractContextManager, aclosing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, cast

import uvicorn
from connectrpc.code import Code
from connectrpc.errors import ConnectError, ErrorDetail
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.request import RequestContext
from connectrpc.server import ConnectASGIApplication, Endpoint
from google.protobuf.message import Message
from google.rpc import code_pb2
from protobuf import wkt

from tablefold.service.api.routes import Route
from tablefold.service.metrics import Metrics
from tablefold.service.settings import Settings
from tablefold.service.statuses import status_of
from tablefold.service.transport.json_forms import JsonForms
from tablefold.service.transport.listening import bound_socket
from tablefold.service.transport.socket_protocol import PING_SECONDS, SocketProtocol
from tablefold.service.transport.web_gate import Gate
from tablefold.service.transport.web_socket import PlaySockets


class WebAdapter:
    def __init__(
        self, settings: Settings, routes: Sequence[Route], metrics: Metrics, json: JsonForms
    ) -> None:
        application = _Application(
            service=routes,
            endpoints=lambda routes: dict(_endpoint(route, metrics, json) for route in routes),
            read_max_bytes=settings.max_message_bytes,
            codecs=[_Unparsed("proto"), _Unparsed("json")],
        )
        play = next(route for route in routes if route.method.name == "Play")
        config = uvicorn.Config(
            Gate(application, PlaySockets(play, metrics, json), settings),
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
            http="h11",
            ws=cast(Any, partial(SocketProtocol, play.scheduler)),
            ws_max_size=settings.max_message_bytes,
            ws_per_message_deflate=False,
            ws_ping_interval=PING_SECONDS,
            ws_ping_timeout=PING_SECONDS,
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            # A player who pauses for thought shouldn't pay for a new connection in a race.
            timeout_keep_alive=120,
            log_config=None,
            log_level="warning",
            access_log=False,
        )
        config.load()
        self._server = _Server(config)
        self._socket = bound_socket(settings.host, settings.web_port or 0, "--web-port")
        # Or a response's body would wait for its headers to be acknowledged.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = self._socket.getsockname()[1]

    def start(self) -> None:
        """The socket is listening already, so a caller who comes early only waits."""
        self._serving = asyncio.create_task(self._server.serve([self._socket]))

    async def stop(self, grace_seconds: float) -> None:
        self._server.should_exit = True
        await asyncio.wait([self._serving], timeout=grace_seconds)
        while not self._serving.done():
            for connection in list(self._server.server_state.connections):
                connection.transport.abort()
            await asyncio.wait([self._serving], timeout=0.1)
        self._serving.result()


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()


class _Application(ConnectASGIApplication[Sequence[Route]]):
    @property
    def path(self) -> str:
        return "/"


class _Request(NamedTuple):
    data: bytes
    is_json: bool


@dataclass(frozen=True)
class _Unparsed:
    """A codec that leaves the work to the endpoint, where a failure gets its reason."""

    encoding: str

    def name(self) -> str:
        return self.encoding

    def encode(self, message: bytes) -> bytes:
        return message

    def decode(self, data: bytes | bytearray, message_class: type[_Request]) -> _Request:
        return _Request(bytes(data), self.encoding == "json")


_Context = RequestContext[_Request, bytes]


def _endpoint(route: Route, metrics: Metrics, json: JsonForms) -> tuple[str, Any]:
    method = route.method

    async def begin(request: _Request, context: _Context) -> Any:
        """Gives what the route's handler does."""
        handler = await route.authorize(context.request_headers)
        data = request.data
        if request.is_json:
            data = await json.read(method.input_type, data, context)
        return handler(await route.parse(data))

    async def answer(request: _Request, context: _Context, data: bytes) -> bytes:
        return await json.write(method.output_type, data, context) if request.is_json else data

    async def unary(request: _Request, context: _Context) -> bytes:
        with _as_connect_error(metrics):
            response: Message = await (await begin(request, context))
            return await answer(request, context, response.SerializeToString())

    async def streaming(request: _Request, context: _Context) -> AsyncIterator[bytes]:
        with _as_connect_error(metrics):
            async with aclosing(await begin(request, context)) as frames:
                async for frame in frames:
                    yield await answer(request, context, frame)

    def duplex(requests: AsyncIterator[_Request], context: _Context) -> AsyncIterator[bytes]:
        instead = (
            " Use Submit and Watch, or open a WebSocket here." if method.name == "Play" else ""
        )
        raise ConnectError(
            Code.UNIMPLEMENTED,
            f"{method.name} streams both ways, and so needs the gRPC port.{instead}",
        )

    make: Any
    function: Any
    if method.client_streaming:
        make, function, kind = Endpoint.bidi_stream, duplex, StreamType.BIDI_STREAM
    elif method.server_streaming:
        make, function, kind = Endpoint.server_stream, streaming, StreamType.SERVER_STREAM
    else:
        make, function, kind = Endpoint.unary, unary, StreamType.UNARY
    info = MethodInfo(
        name=method.name,
        service_name=method.containing_service.full_name,
        input=_Request,
        output=bytes,
        idempotency_level=IdempotencyLevel.UNKNOWN,
        stream_type=kind,
    )
    return f"/{info.service_name}/{info.name}", make(info, function)


@contextmanager
def _as_connect_error(metrics: Metrics) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        status = status_of(error, metrics)
        details = [ErrorDetail(wkt.Any(type_url=d.type_url, value=d.value)) for d in status.details]
        raise ConnectError(Code[code_pb2.Code.Name(status.code)], status.message, details) from None
