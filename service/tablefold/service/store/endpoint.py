"""Where Redis is and what kind it is: a single primary, one that Sentinels name, or a Cluster."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from redis.asyncio import ConnectionPool, Redis, RedisCluster, Sentinel, SSLConnection
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from tablefold.service.settings import StartError
from tablefold.service.store.failures import FAILURES, words_of
from tablefold.service.store.inspection import inspect_redis
from tablefold.service.store.url import RedisUrl, malformed, read_url

log = logging.getLogger(__name__)

_CALLS_AT_A_TIME = 64
# redis-py's pools raise when they are full, so `Connection` makes calls wait their turn instead.
_NO_LIMIT = 1 << 30
_ASK_SENTINELS_SECONDS = 0.5


class Endpoint:
    def __init__(self, url: RedisUrl, timeout_seconds: float) -> None:
        self.url, self.timeout_seconds = url, timeout_seconds
        self.is_cluster = False
        self.generation = 0
        """It rises when the primary may have changed. Older connections are then dropped."""
        options: dict[str, Any] = {
            "protocol": 2,
            "socket_timeout": timeout_seconds,
            "socket_connect_timeout": timeout_seconds,
            "retry": Retry(NoBackoff(), 0),
            **url.options,
        }
        self.calls_at_a_time: int = options.pop("max_connections", _CALLS_AT_A_TIME)
        options.pop("timeout", None)
        self._sentinels = _sentinels(url, options) if url.sentinels else None
        self._options: dict[str, Any] = options | {"max_connections": _NO_LIMIT}

    def new_client(self) -> Redis | RedisCluster:
        if not self.is_cluster:
            return self._new_single_client()
        options = dict(self._options)
        if options.pop("connection_class", None) is SSLConnection:
            options["ssl"] = True
        return RedisCluster(require_full_coverage=False, **options)

    def _new_single_client(self) -> Redis:
        if self._sentinels is None:
            return Redis.from_pool(ConnectionPool(**self._options))
        client: Redis = self._sentinels.master_for(self.url.primary_name, **self._options)
        return client

    def reconnect(self) -> None:
        """A former primary keeps its connections open. A Cluster's sends them on by itself."""
        if not self.is_cluster:
            self.generation += 1

    async def follow_sentinels(self) -> None:
        """A primary that was replaced while it still runs takes writes until it is told."""
        assert self._sentinels is not None
        known = None
        while True:
            with suppress(*FAILURES):
                primary = await self._sentinels.discover_master(self.url.primary_name)
                if primary != known:
                    log.info("The Sentinels name %s:%s as the primary.", *primary)
                    known = primary
                    self.reconnect()
            await asyncio.sleep(_ASK_SENTINELS_SECONDS)

    async def inspect(self) -> None:
        async with self._new_single_client() as client:
            self.is_cluster = await inspect_redis(client)
        if self.is_cluster:
            async with self.new_client() as cluster:
                await cluster.initialize()

    async def close(self) -> None:
        if self._sentinels is not None:
            await self._sentinels.aclose()


def _sentinels(url: RedisUrl, options: dict[str, Any]) -> Sentinel:
    """They share the primary's timeouts and TLS. Takes their own credentials out of `options`."""
    theirs = {k: v for k, v in options.items() if k.startswith(("socket_", "ssl", "protocol"))}
    for name in ("username", "password"):
        theirs[name] = options.pop(f"sentinel_{name}", None)
    return Sentinel(url.sentinels, sentinel_kwargs=theirs)


@asynccontextmanager
async def open_endpoint(url_text: str, timeout_seconds: float) -> AsyncIterator[Endpoint]:
    """Raises `StartError` if it is no Redis that a server can use."""
    url = read_url(url_text)
    async with AsyncExitStack() as stack:
        try:
            endpoint = Endpoint(url, timeout_seconds)
            stack.push_async_callback(endpoint.close)
            await endpoint.inspect()
        except TypeError:
            # An unknown option, whose name may be the end of a password with an & in it.
            raise malformed() from None
        except (*FAILURES, ValueError) as error:
            words = words_of(error)
            if socket_path := url.options.get("path"):
                # It may begin with the end of a password.
                words = words.replace(socket_path, "its socket")
            raise StartError(f"Can't use Redis at {url.shown}: {words}") from None
        yield endpoint
