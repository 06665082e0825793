"""The web port's door: CORS, a hint for proxies, and a sentence for requests that are not calls."""

import re
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any

from tablefold.service.settings import StartError

_Send = Callable[[dict[str, Any]], Awaitable[None]]
_Headers = list[tuple[bytes, bytes]]

_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://[a-z0-9_.:\[\]-]+")
_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")
_EXPOSED = b"grpc-status, grpc-message, grpc-status-details-bin"
# Or nginx would hold a stream's frames back until they filled a buffer.
_UNBUFFERED = (b"x-accel-buffering", b"no")
_WHAT_THIS_IS = "This port takes gRPC-Web and Connect calls. gRPC has a port of its own."


class Gate:
    """ASGI middleware.

    Starlette's CORS middleware would change the answers to OPTIONS: it refuses with 400 and doesn't
    name the flag, and passes a request that names no method on to the application.
    """

    def __init__(self, application: Callable[..., Awaitable[None]], origins: str) -> None:
        self._application = application
        self._origins = {_origin(each) for each in origins.split(",") if each.strip()}

    async def __call__(self, scope: dict[str, Any], receive: Any, send: _Send) -> None:
        # connectrpc raises at a header that is not UTF-8, such as another program's cookie.
        scope["headers"] = [(k, v.decode(errors="replace").encode()) for k, v in scope["headers"]]
        headers = dict(scope["headers"])
        origin = headers.get(b"origin")
        cors: _Headers = [(b"vary", b"Origin")]
        if is_allowed := origin and not self._origins.isdisjoint((origin, b"*")):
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
            await _answer(send_with_cors, HTTPStatus.FORBIDDEN, "Add the origin to --cors-origins.")
        elif scope["path"] == "/":
            await _answer(send_with_cors, HTTPStatus.NOT_FOUND, _WHAT_THIS_IS)
        elif headers.get(b"content-type", b"").partition(b"+")[0] == b"application/grpc":
            await _answer(send_with_cors, HTTPStatus.UNSUPPORTED_MEDIA_TYPE, _WHAT_THIS_IS)
        else:
            await self._application(scope, receive, send_with_cors)


def _origin(typed: str) -> bytes:
    """As a browser would send it."""
    origin = _DEFAULT_PORT.sub(r"\1\2", typed.strip().lower().removesuffix("/"))
    if not _ORIGIN.fullmatch(origin):
        raise StartError(
            f"--cors-origins takes * or origins like http://localhost:8000, not {typed.strip()!r}."
        )
    return origin.encode()


async def _answer(send: _Send, status: HTTPStatus, sentence: str) -> None:
    headers = [(b"content-type", b"text/plain")]
    await send({"type": "http.response.start", "status": status.value, "headers": headers})
    await send({"type": "http.response.body", "body": f"{sentence}\n".encode()})
