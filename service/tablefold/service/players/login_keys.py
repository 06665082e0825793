"""The keys of the site's login, from a JWKS at an address or in a file."""

import asyncio
import json
import logging
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from jwt import PyJWK, PyJWKClient, PyJWKSet, PyJWKSetError, PyJWTError

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.service.settings import StartError

log = logging.getLogger(__name__)

REFRESH_SECONDS = 60
# Anyone can send a token that names an unknown key.
_BETWEEN_FETCHES_SECONDS = 1
_FETCH_SECONDS = 5
_FAILURES = PyJWTError, OSError, ValueError, TypeError, AttributeError


class LoginKeys:
    """They are fetched in a thread, and only a token whose key is unknown waits for that."""

    def __init__(self, source: str) -> None:
        self.version = 0
        """It rises when the keys change."""
        self._source, self._published = source, object()
        self._is_address = urlsplit(source).scheme in ("http", "https")
        self._keys: list[PyJWK] = []
        self._fetching: asyncio.Task[None] | None = None
        self._fetched_at, self._failure = -float(_BETWEEN_FETCHES_SECONDS), ""
        if not self._is_address:
            try:
                self._take(self._read())
            except _FAILURES as error:
                raise StartError(f"--jwks is not an address or a file of keys: {error}") from None
            if not self._keys:
                raise StartError("--jwks is a file with no key for signatures.")

    async def run(self) -> None:
        """So that a key which the login has withdrawn stops working."""
        try:
            while True:
                await self._refresh()
                await asyncio.sleep(REFRESH_SECONDS)
        finally:
            if self._fetching is not None:
                self._fetching.cancel()

    async def keys_for(self, key_id: object) -> list[PyJWK]:
        """Those that may have signed a token, which needn't name its key."""
        if not self._named(key_id):
            with suppress(TimeoutError):
                async with asyncio.timeout(_FETCH_SECONDS + _BETWEEN_FETCHES_SECONDS):
                    await self._refresh()
            if not self._named(key_id) and (self._failure or self._fetching):
                raise MatchError(
                    errors_pb2.ERROR_REASON_LOGIN_UNAVAILABLE,
                    "The server can't fetch your token's key from the login. Try again shortly.",
                )
        return self._named(key_id)

    def _named(self, key_id: object) -> list[PyJWK]:
        return [key for key in self._keys if key_id in (None, key.key_id)]

    async def _refresh(self) -> None:
        self._fetching = self._fetching or asyncio.create_task(self._fetch())
        await asyncio.shield(self._fetching)

    async def _fetch(self) -> None:
        try:
            await asyncio.sleep(self._fetched_at + _BETWEEN_FETCHES_SECONDS - time.monotonic())
            self._take(await asyncio.to_thread(self._read))
            self._failure = ""
        except _FAILURES as error:
            if str(error) != self._failure:
                log.error("The login's keys can't be fetched, so the last are kept: %s", error)
            self._failure = str(error) or type(error).__name__
        finally:
            self._fetching, self._fetched_at = None, time.monotonic()

    def _read(self) -> object:
        if self._is_address:
            return PyJWKClient(
                self._source, cache_jwk_set=False, timeout=_FETCH_SECONDS
            ).fetch_data()
        return json.loads(Path(self._source).expanduser().read_bytes())

    def _take(self, published: object) -> None:
        if published != self._published:
            if not (isinstance(published, dict) and isinstance(published.get("keys"), list)):
                raise ValueError('it is not a JSON object with a list of "keys"')
            public = [_public_half(key) for key in published["keys"] if isinstance(key, dict)]
            try:
                # A login may withdraw its last key.
                keys = PyJWKSet(public).keys if public else []
            except PyJWKSetError:
                raise ValueError("no key in it is whole, with a known kty, alg and crv") from None
            self._keys = [key for key in keys if key.public_key_use in ("sig", None)]
            self._published, self.version = published, self.version + 1


def _public_half(key: dict[str, object]) -> dict[str, object]:
    """With "d", it would be read as a private key, and an RSA one can't check a signature."""
    return {name: value for name, value in key.items() if name != "d"}
