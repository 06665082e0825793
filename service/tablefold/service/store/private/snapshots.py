"""A data folder that starts from a snapshot, as Redis writes one unless told otherwise.

Redis and Valkey each refuse a snapshot from a later version, and the other's recent ones. A folder
that holds only commands opens with any of them.
"""

import asyncio
import logging
import re
from pathlib import Path

from redis.asyncio import Redis
from redis.exceptions import RedisError

from tablefold.service.store.private.redis_process import POLL_SECONDS

log = logging.getLogger(__name__)

_REFUSAL = re.compile(r"Can't handle RDB format|Wrong signature|Bad file format .*\.base\.rdb")
# A snapshot's first field: its name, and then a byte of length and the version.
_WRITER = re.compile(rb"(redis|valkey)-ver.(\d+\.\d+)", re.DOTALL)


def is_refusal_of_format(last_words: str) -> bool:
    return bool(_REFUSAL.search(last_words))


def writer_of_snapshot(folder: Path) -> str | None:
    """Such as "Redis 8.2"."""
    for path in _snapshots(folder):
        with path.open("rb") as file:
            if found := _WRITER.search(file.read(64)):
                return f"{found[1].decode().title()} {found[2].decode()}"
    return None


async def rewrite_as_commands(folder: Path, url: str) -> None:
    """Redis keeps the old files until the new are whole, so a failure only puts this off."""
    if not _snapshots(folder):
        return
    log.info("Rewriting %s, so that any Redis or Valkey from version 7 can open it.", folder)
    try:
        async with Redis.from_url(url) as redis:
            await redis.bgrewriteaof()
            while (state := await redis.info("persistence"))["aof_rewrite_in_progress"]:
                await asyncio.sleep(POLL_SECONDS)
        if state["aof_last_bgrewrite_status"] != "ok":
            raise RedisError(f"see {folder / 'redis.log'}")
    except RedisError as error:
        log.warning("Could not rewrite %s, and will try at the next start: %s", folder, error)


def _snapshots(folder: Path) -> list[Path]:
    return list(folder.glob("appendonlydir/*.base.rdb"))
