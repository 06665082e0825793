"""Talking to a Redis or a Redis Cluster: connecting, scripts, failures and warnings."""

import hashlib
import logging
import re
from importlib.resources import files
from typing import Any

from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.service.settings import StartError

log = logging.getLogger(__name__)

_FAILURES = (exceptions.RedisError, exceptions.RedisClusterException, OSError)
_MAX_CONNECTIONS = 64


def unavailable() -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_STORE_UNAVAILABLE,
        "The server can't reach its Redis. Try again shortly, with the same request id.",
    )


def store_full() -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_STORE_FULL,
        "Redis is out of memory. Tell the server's operator, then retry with the same request id.",
    )


def without_password(url: str) -> str:
    return re.sub(r"(?<=://).*@", "***@", re.sub(r"(?<=password=)[^&]*", "***", url))


class Script:
    def __init__(self, name: str, flags: str = "") -> None:
        # With this header and no flag, a full Redis refuses the script before it writes anything.
        header = f"#!lua flags={flags}\n" if flags else "#!lua\n"
        self.source = header + files(__package__).joinpath(name).read_text()
        self.sha = hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()


class Connection:
    """Every failure comes out as a `MatchError`. Nothing is retried: the caller knows best."""

    def __init__(self, client: Redis | RedisCluster) -> None:
        self._client = client
        self.is_cluster = isinstance(client, RedisCluster)

    @classmethod
    async def open(cls, url: str, timeout_seconds: float, *, warn: bool = False) -> "Connection":
        options: dict[str, Any] = {
            "protocol": 2,
            "socket_timeout": timeout_seconds,
            "socket_connect_timeout": timeout_seconds,
            "retry": Retry(NoBackoff(), 0),
        }
        try:
            pool = BlockingConnectionPool.from_url(
                url, max_connections=_MAX_CONNECTIONS, timeout=timeout_seconds, **options
            )
            client = Redis.from_pool(pool)
            try:
                info = await client.info()
                if warn:
                    await _warn_of_risks(client, info)
            finally:
                await pool.disconnect()
            if not info.get("cluster_enabled"):
                return cls(client)
            cluster = RedisCluster.from_url(url, require_full_coverage=False, **options)
            await cluster.initialize()
            return cls(cluster)
        except (*_FAILURES, ValueError) as error:
            raise StartError(f"Can't use Redis at {without_password(url)}: {error}") from error

    async def close(self) -> None:
        await self._client.aclose()

    async def call(self, *command: Any) -> Any:
        try:
            return await self._client.execute_command(*command)
        except exceptions.NoScriptError:
            raise
        except exceptions.OutOfMemoryError as error:
            raise store_full() from error
        except _FAILURES as error:
            raise unavailable() from error

    async def run(self, script: Script, keys: list[bytes], arguments: list[Any]) -> Any:
        try:
            return await self.call("EVALSHA", script.sha, len(keys), *keys, *arguments)
        except exceptions.NoScriptError:
            return await self.call("EVAL", script.source, len(keys), *keys, *arguments)


async def _warn_of_risks(client: Redis, info: dict[str, Any]) -> None:
    version = str(info.get("redis_version", "0"))
    if int(version.partition(".")[0]) < 7:
        raise ValueError(f"it is version {version}, and Tablefold needs 7.0 or later.")
    if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        log.warning(
            "Redis may evict matches: its maxmemory-policy is %s. Set it to noeviction.", policy
        )
    if not info.get("aof_enabled"):
        log.warning("Redis has no append-only file, so a restart loses moves. Set appendonly yes.")
        return
    try:
        sync = (await client.config_get("appendfsync")).get("appendfsync")
    except exceptions.ResponseError:
        return  # Hosted Redis often has no CONFIG.
    if sync != "always":
        log.warning("Redis has appendfsync %s, so a power cut can lose the last moves.", sync)
