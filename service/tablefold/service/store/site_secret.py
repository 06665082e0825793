"""The secret that all of a site's servers share. It signs guests' tokens, and names rematches."""

import secrets

from tablefold.service.store.commands import run_commands
from tablefold.service.store.connection import Connection
from tablefold.service.store.layout import site_key

_KEY = site_key("site")


class SiteSecret:
    """It is read each time, since a restore replaces it."""

    def __init__(self, connection: Connection) -> None:
        self._redis = connection

    async def get(self) -> str:
        """The first call makes it."""
        while not (secret := (await self._redis.call("HMGET", _KEY, "secret"))[0]):
            await run_commands(self._redis, [("HSETNX", _KEY, "secret", secrets.token_hex(32))])
        return str(secret.decode())

    async def replace(self, secret: str) -> None:
        await self._redis.call("HSET", _KEY, "secret", secret)
