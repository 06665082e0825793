"""The web port's door: CORS, a hint for proxies, and a sentence for requests that are not calls."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any

from tablefold.service.settings import Settings
from tablefold.service.transport import web_socket
from tablefold.service.transport.origins import Origins
from tablefold.service.transport.web_app import page_files

_Send = Callable[[dict[str, Any]], Awaitable[None]]
_Application = Callable[..., Awaitable[None]]
_Headers = list[tuple[bytes, bytes]]

_EXPOSED = b"grpc-status, grpc-message, grpc-status-details-bin"
# Or nginx would hold a stream's frames back until they filled a buffer.
_UNBUFFERED = (b"x-accel-buffering", b"no")
_WHAT_THIS_IS = "This port takes gRPC-Web and Connect calls. gRPC has a port of its own."
_ADD_ORIGIN = "Add the origin to --cors-origins."
_FOREIGN_SOCKET = f"A page from that origin may not open a WebSocket. {_ADD_ORIGIN}"
_FOREIGN_CALL = f"A page from that origin may not call. {_ADD_ORIGIN}"
_NO_ENCODING = f"Offer the subprotocol {web_socket.JSON} or {web_socket.BINARY}."


class Gate:
    """ASGI middleware.

    Starlette's CORS middleware would change the answers to OPTIONS: it refuses with 400 and doesn't
    name the flag, and passes a request that names no method on to the application.
    """

    def __init__(self, calls: _Application, sockets: _Application, settings: Settings) -> None:
        self._calls, self._sockets = calls, sockets
        self._origins = Origins(settings)
        self._page = page_files() if settings.web_app else {}

    async def __call__(self, scope: dict[str, Any], receive: Any, send: _Send) -> None:
        # connectrpc raises at a header that is not UTF-8, such as another program's cookie.
        scope["headers"] = [(k, v.decode(errors="replace").encode()) for k, v in scope["headers"]]
        if scope["type"] != "websocket":
            await self._call(scope, receive, send)
        elif refusal := self._refusal_of_socket(scope):
            await _answer(send, *refusal, kind="websocket.http")
        else:
            await self._sockets(scope, receive, send)

    def _refusal_of_socket(self, scope: dict[str, Any]) -> tuple[HTTPStatus, str] | None:
        offered = scope["subprotocols"]
        if self._is_foreign(scope):
            return HTTPStatus.FORBIDDEN, _FOREIGN_SOCKET
        if scope["path"] != web_socket.PATH:
            return HTTPStatus.NOT_FOUND, f"The only WebSocket is at {web_socket.PATH}."
        if offered and web_socket.JSON not in offered and web_socket.BINARY not in offered:
            return HTTPStatus.BAD_REQUEST, _NO_ENCODING
        return None

    def _is_foreign(self, scope: dict[str, Any]) -> bool:
        headers = {name.lower(): value for name, value in scope["headers"]}
        origin, host = headers.get(b"origin"), headers.get(b"host", b"")
        return not self._origins.admit(origin, host, is_tls=scope["scheme"] in ("https", "wss"))

    async def _call(self, scope: dict[str, Any], receive: Any, send: _Send) -> None:
        headers = dict(scope["headers"])
        origin = headers.get(b"origin")
        cors: _Headers = [(b"vary", b"Origin")]
        if is_allowed := origin and self._origins.lists(origin):
            cors.append((b"access-control-allow-origin", origin))
            cors.append((b"access-control-expose-headers", _EXPOSED))

        async def send_with_cors(message: dict[str, Any]) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *cors, _UNBUFFERED]
            await send(message)

        if scope["method"] == "OPTIONS" and is_allowed:
            asked = headers.get(b"access-control-request-headers", b"")
            cors.append((b"access-control-allow-headers", asked))
            cors.append((b"access-control-allow-methods", b"POST"))
            cors.append((b"access-control-max-age", b"7200"))
            await _answer(send_with_cors, HTTPStatus.OK, "This origin may call.")
        elif scope["method"] == "OPTIONS":
            await _answer(send_with_cors, HTTPStatus.FORBIDDEN, _ADD_ORIGIN)
        elif scope["method"] in ("GET", "HEAD") and scope["path"] in self._page:
            await self._page[scope["path"]](scope, receive, send)
        elif self._page and self._is_foreign(scope):
            await _answer(send_with_cors, HTTPStatus.FORBIDDEN, _FOREIGN_CALL)
        elif scope["path"] == "/":
            await _answer(send_with_cors, HTTPStatus.NOT_FOUND, _WHAT_THIS_IS)
        elif headers.get(b"content-type", b"").partition(b"+")[0] == b"application/grpc":
            await _answer(send_with_cors, HTTPStatus.UNSUPPORTED_MEDIA_TYPE, _WHAT_THIS_IS)
        else:
            await self._calls(scope, receive, send_with_cors)


async def _answer(send: _Send, status: HTTPStatus, sentence: str, kind: str = "http") -> None:
    headers = [(b"content-type", b"text/plain")]
    await send({"type": f"{kind}.response.start", "status": status.value, "headers": headers})
    await send({"type": f"{kind}.response.body", "body": f"{sentence}\n".encode()})
