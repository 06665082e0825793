"""Serves `Play` over a WebSocket, in binary or JSON. Each message is one frame of the stream."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial
from typing import Any

from google.protobuf.message import DecodeError, Message
from uvicorn.protocols.utils import ClientDisconnected

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.play_pb2 import PlayRequest, PlayResponse
from tablefold.engine import MatchError
from tablefold.service.api.routes import Route
from tablefold.service.api.session import Session
from tablefold.service.metrics import Metrics
from tablefold.service.statuses import as_match_error, in_band, reason_name
from tablefold.service.transport import socket_frames
from tablefold.service.transport.hang_ups import HangUps
from tablefold.service.transport.json_forms import JsonForms, read_now, write_now
from tablefold.service.transport.socket_protocol import SocketProtocol

_Receive = Callable[[], Awaitable[dict[str, Any]]]
_Send = Callable[[dict[str, Any]], Awaitable[None]]

PATH = "/tablefold.api.v1.PlayService/Play"
JSON, BINARY = "tablefold.json", "tablefold.binary"
_PLAYER = "tablefold.player."
_FIRST_FAILURE_CODE = 4000


class PlaySockets:
    """An ASGI application, for the sockets that the gate has let in."""

    def __init__(self, route: Route, metrics: Metrics, json: JsonForms) -> None:
        self.route, self.metrics, self.json = route, metrics, json
        self.hang_ups = HangUps(route.scheduler)

    async def __call__(self, scope: dict[str, Any], receive: _Receive, send: _Send) -> None:
        offered: list[str] = scope["subprotocols"]
        chosen = next((each for each in offered if each in (JSON, BINARY)), None)
        headers = {name.decode().lower(): value.decode() for name, value in scope["headers"]}
        for each in offered:
            if each.startswith(_PLAYER):
                headers["tablefold-player-token"] = each.removeprefix(_PLAYER)
        connection = scope["state"].pop("connection")
        # Either means that the caller has gone.
        with suppress(ClientDisconnected, asyncio.CancelledError):
            await receive()
            await send({"type": "websocket.accept", "subprotocol": chosen})
            await _Socket(self, connection, is_json=chosen != BINARY).serve(headers)


class _Socket:
    def __init__(self, shared: PlaySockets, connection: SocketProtocol, *, is_json: bool) -> None:
        self._shared, self._connection, self._is_json = shared, connection, is_json
        connection.kind = socket_frames.TEXT if is_json else socket_frames.BINARY

    async def serve(self, headers: dict[str, str]) -> None:
        task = asyncio.current_task()
        assert task is not None
        try:
            play = await self._shared.route.authorize(headers)
            async with aclosing(play(self._requests(task), on_start=self._add_shortcuts)) as frames:
                async for frame in frames:
                    await self._write(frame)
        except ClientDisconnected:
            raise
        except Exception as error:
            await self._fail(as_match_error(error))

    def _add_shortcuts(self, session: Session) -> None:
        connection = self._connection
        connection.take_now = partial(self._take_now, session)
        session.offer_frames_to(self._send_json_now if self._is_json else connection.send_now)

    def _take_now(self, session: Session, message: bytes) -> bool:
        """Whatever is large or malformed is left for `_parse`."""
        try:
            data = read_now(PlayRequest.DESCRIPTOR, message) if self._is_json else message
            return data is not None and session.receive_now(PlayRequest.FromString(data))
        except (MatchError, DecodeError):
            return False

    def _send_json_now(self, frame: bytes) -> bool:
        text = write_now(PlayResponse.DESCRIPTOR, frame)
        return text is not None and self._connection.send_now(text)

    async def _requests(self, serving: asyncio.Task[None]) -> AsyncIterator[Message]:
        while (message := await self._connection.receive())["type"] == "websocket.receive":
            yield await self._parse(message.pop("text", None), message.pop("bytes", None))
        self._shared.hang_ups.end(serving)

    async def _parse(self, text: str | None, data: bytes | None) -> Message:
        route = self._shared.route
        if self._is_json and text is not None:
            data = text.encode(errors="surrogateescape")
            data = await self._shared.json.read(route.method.input_type, data, self)
        elif self._is_json or data is None:
            kind, other = ("text", BINARY) if self._is_json else ("binary", JSON)
            raise MatchError(
                errors_pb2.ERROR_REASON_MALFORMED_MESSAGE,
                f"This socket takes only {kind} frames. For the other kind, offer the subprotocol"
                f" {other}.",
            )
        return await route.parse(data)

    async def _write(self, frame: bytes) -> None:
        if self._is_json:
            text = await self._shared.json.write(PlayResponse.DESCRIPTOR, frame, self)
            await self._connection.send({"type": "websocket.send", "text": text.decode()})
        else:
            await self._connection.send({"type": "websocket.send", "bytes": frame})

    async def _fail(self, failure: MatchError) -> None:
        error = in_band(failure, self._shared.metrics)
        await self._write(PlayResponse(error=error).SerializeToString())
        code = _FIRST_FAILURE_CODE + error.code
        await self._connection.send(
            {"type": "websocket.close", "code": code, "reason": reason_name(failure)}
        )
        # The peer's own close is read only once all before it has been taken.
        while (await self._connection.receive())["type"] == "websocket.receive":
            pass
