"""Serves the page's files, which clients/web builds."""

import hashlib
from collections.abc import Mapping
from http import HTTPStatus
from importlib.resources import files
from typing import Any

_FILES = {
    "/": ("index.html", b"text/html; charset=utf-8"),
    "/page.js": ("page.js", b"text/javascript; charset=utf-8"),
    "/page.css": ("page.css", b"text/css; charset=utf-8"),
    "/icon.svg": ("icon.svg", b"image/svg+xml"),
}
_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    b" base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_SAFEGUARDS = (
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    # A browser asks again each time, so it never runs an old page against a new server.
    (b"cache-control", b"no-cache"),
)


class _File:
    """An ASGI application."""

    def __init__(self, name: str, content_type: bytes) -> None:
        self._content = (files("tablefold.service") / "web_app" / "static" / name).read_bytes()
        self._content_type = content_type
        self._tag = f'"{hashlib.sha256(self._content).hexdigest()[:32]}"'.encode()

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        headers = [*_SAFEGUARDS, (b"etag", self._tag)]
        # It may come in a list, or marked as weak by a proxy that compresses.
        if self._tag in dict(scope["headers"]).get(b"if-none-match", b""):
            status, body = HTTPStatus.NOT_MODIFIED, b""
        else:
            status, body = HTTPStatus.OK, self._content
            headers.append((b"content-type", self._content_type))
            headers.append((b"content-length", b"%d" % len(body)))
        await send({"type": "http.response.start", "status": status.value, "headers": headers})
        await send({"type": "http.response.body", "body": body})


def page_files() -> Mapping[str, _File]:
    """By their paths. They are read once, so an upgrade on disk can't mix two pages."""
    return {path: _File(*file) for path, file in _FILES.items()}
