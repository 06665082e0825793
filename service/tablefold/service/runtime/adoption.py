"""Indexing logs from an earlier release, from a server with no database, or from a backup."""

import asyncio
import logging
from contextlib import suppress

from google.protobuf.message import DecodeError

from tablefold.api.v1 import errors_pb2, event_pb2
from tablefold.api.v1.log_pb2 import Record
from tablefold.engine import MatchError
from tablefold.service.runtime.hub import Hub
from tablefold.service.store.deadlines import Deadlines
from tablefold.service.store.failures import STORE_FAILURES
from tablefold.service.store.layout import SHARDS
from tablefold.service.store.listings import Listings

log = logging.getLogger(__name__)

_AGAIN_SECONDS = 1
_CLOSED_AT_A_TIME = 200


async def adopt_all(hub: Hub, deadlines: Deadlines, listings: Listings) -> None:
    """Once, at start."""
    await hub.is_on_time.wait()
    shards = list(range(SHARDS))
    while shards:
        try:
            await _adopt_shard(hub, shards[-1], deadlines, await listings.of_shard(shards[-1]))
            shards.pop()
        except MatchError:
            await asyncio.sleep(_AGAIN_SECONDS)


async def adopt(hub: Hub, match_id: str) -> None:
    """Give a log its listing and its deadline, or if it is closed, its place in line."""
    try:
        await hub.load(match_id, must_list=True)
    except MatchError as error:
        if error.reason in (*STORE_FAILURES, errors_pb2.ERROR_REASON_SHUTTING_DOWN):
            raise
        if error.reason != errors_pb2.ERROR_REASON_UNKNOWN_MATCH:
            log.warning("A match can't be listed: %s", error, extra={"match_id": match_id})


async def _adopt_shard(
    hub: Hub, shard: int, deadlines: Deadlines, listed: dict[str, bytes]
) -> None:
    closed = []
    async for match_id, last in deadlines.last_records(shard):
        if match_id not in listed:
            await adopt(hub, match_id)
            continue
        with suppress(DecodeError):
            if Record.FromString(last).kind == event_pb2.EVENT_KIND_CLOSED:
                closed.append(listed[match_id])
    if (archive := hub.around.archive) is not None:
        for start in range(0, len(closed), _CLOSED_AT_A_TIME):
            await archive.closed.put_in_line(closed[start : start + _CLOSED_AT_A_TIME])
