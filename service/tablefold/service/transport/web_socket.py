"""Serves `Play` over a WebSocket, in binary or JSON. Each message is one frame of the stream."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, suppress
from typing import Any

from google.protobuf.message import Message
from uvicorn.protocols.utils import ClientDisconnected

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.play_pb2 import PlayResponse
from tablefold.engine import MatchError
from tablefold.service.api.routes import Route
from tablefold.service.metrics import Metrics
from tablefold.service.statuses import as_match_error, in_band, reason_name
from tablefold.service.transport.hang_ups import HangUps
from tablefold.service.transport.json_forms import JsonForms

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
        # Either means that the caller has gone.
        with suppress(ClientDisconnected, asyncio.CancelledError):
            await receive()
            await send({"type": "websocket.accept", "subprotocol": chosen})
            await _Socket(self, receive, send, is_json=chosen != BINARY).serve(headers)


class _Socket:
    def __init__(
        self, shared: PlaySockets, receive: _Receive, send: _Send, *, is_json: bool
    ) -> None:
        self._shared, self._receive, self._send, self._is_json = shared, receive, send, is_json

    async def serve(self, headers: dict[str, str]) -> None:
        task = asyncio.current_task()
        assert task is not None
        try:
            handler = await self._shared.route.authorize(headers)
            async with aclosing(handler(self._requests(task))) as frames:
                async for frame in frames:
                    await self._write(frame)
        except ClientDisconnected:
            raise
        except Exception as error:
            await self._fail(as_match_error(error))

    async def _requests(self, serving: asyncio.Task[None]) -> AsyncIterator[Message]:
        while (message := await self._receive())["type"] == "websocket.receive":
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
            await self._send({"type": "websocket.send", "text": text.decode()})
        else:
            await self._send({"type": "websocket.send", "bytes": frame})

    async def _fail(self, failure: MatchError) -> None:
        error = in_band(failure, self._shared.metrics)
        await self._write(PlayResponse(error=error).SerializeToString())
        code = _FIRST_FAILURE_CODE + error.code
        await self._send({"type": "websocket.close", "code": code, "reason": reason_name(failure)})
        # The peer's own close is read only once all before it has been taken.
        while (await self._receive())["type"] == "websocket.receive":
            pass
