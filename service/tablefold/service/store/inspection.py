"""What a server asks of its Redis at start, and the risks that it warns of."""

import logging
from typing import Any

from redis import exceptions
from redis.asyncio import Redis

log = logging.getLogger(__name__)


async def inspect_redis(client: Redis) -> bool:
    """Gives whether it is a node of a Cluster. Raises `ValueError` if it can't hold matches."""
    try:
        info = await client.info()
    except exceptions.NoPermissionError:
        log.info("Redis's ACL denies INFO, so its eviction and persistence are not checked.")
        # No ACL can deny HELLO.
        fields = await client.execute_command("HELLO", 2)  # type: ignore[no-untyped-call]
        hello = dict(zip(fields[::2], fields[1::2], strict=True))
        _require_usable(hello[b"version"].decode(), hello[b"mode"].decode())
        return bool(hello[b"mode"] == b"cluster")
    mode = info.get("redis_mode") or info.get("server_mode")
    _require_usable(str(info.get("redis_version", "0")), mode)
    await _warn_of_risks(client, info)
    return bool(info.get("cluster_enabled"))


def _require_usable(version: str, mode: str | None) -> None:
    if mode == "sentinel":
        raise ValueError("it is a Sentinel. Give it as redis+sentinel://HOST:PORT/NAME.")
    if int(version.partition(".")[0]) < 7:
        raise ValueError(f"it is version {version}, and Tablefold needs 7.0 or later.")


async def _warn_of_risks(client: Redis, info: dict[str, Any]) -> None:
    # The volatile policies evict only keys that expire, and none of ours does.
    if (policy := info.get("maxmemory_policy", "")).startswith("allkeys"):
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
