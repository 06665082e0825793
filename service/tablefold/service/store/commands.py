"""Running a few plain commands as one step."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeAlias

from tablefold.service.store.connection import Connection, Script

Command: TypeAlias = tuple[str, bytes, *tuple[str | int, ...]]
"""A name, a key and the other arguments."""

_COMMANDS = Script("commands.lua", "allow-oom")


async def run_commands(redis: Connection, commands: Iterable[Command]) -> list[Any]:
    """Those of one shard are run in order, as one step, and even in a full Redis."""
    groups: dict[bytes, list[Command]] = defaultdict(list)
    for command in commands:
        groups[command[1].partition(b"}")[0] if redis.endpoint.is_cluster else b""].append(command)
    replies = await asyncio.gather(*(_run_together(redis, each) for each in groups.values()))
    return [reply for group in replies for reply in group]


async def _run_together(redis: Connection, commands: list[Command]) -> Any:
    keys = list({command[1] for command in commands})
    listed = [[name, keys.index(key) + 1, *map(str, rest)] for name, key, *rest in commands]
    return await redis.run(_COMMANDS, keys, [json.dumps(listed)], hint=True)
