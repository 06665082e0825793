"""Indexing logs that come from an earlier release, from other settings, or from a backup."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from google.protobuf.message import DecodeError

from tablefold.api.v1 import errors_pb2, event_pb2
from tablefold.api.v1.log_pb2 import Record
from tablefold.engine import MatchError
from tablefold.engine.rules.prompts import to_micros
from tablefold.service.runtime.hub import Hub
from tablefold.service.store.deadlines import Deadlines
from tablefold.service.store.failures import PASSING_FAILURES
from tablefold.service.store.layout import SHARDS
from tablefold.service.store.listings import Listings

log = logging.getLogger(__name__)

_AGAIN_SECONDS = 1
_CLOSED_AT_A_TIME = 200


async def adopt_all(hub: Hub, deadlines: Deadlines, listings: Listings) -> None:
    """Once, at start."""
    await hub.is_on_time.wait()
    await _in_each_shard(partial(_adopt_shard, hub, deadlines, listings))


async def find_abandoned(deadlines: Deadlines, abandon_seconds: float) -> None:
    """Give a deadline to the open matches that were stored before the setting was made, once."""

    async def scan(shard: int) -> None:
        async for match_id, last in deadlines.last_records(shard):
            with suppress(DecodeError):
                record = Record.FromString(last)
                if record.kind != event_pb2.EVENT_KIND_CLOSED:
                    due = record.time_micros + to_micros(abandon_seconds)
                    await deadlines.bring_forward(match_id, due)

    await _in_each_shard(scan)


async def adopt(hub: Hub, match_id: str) -> None:
    """Give a log its listing and its deadline, or if it is closed, its place in line."""
    try:
        await hub.load(match_id, must_list=True)
    except MatchError as error:
        if error.reason in PASSING_FAILURES:
            raise
        if error.reason != errors_pb2.ERROR_REASON_UNKNOWN_MATCH:
            log.warning("A match can't be listed: %s", error, extra={"match_id": match_id})


async def _in_each_shard(scan: Callable[[int], Awaitable[None]]) -> None:
    """A scan that Redis fails is begun again."""
    shards = list(range(SHARDS))
    while shards:
        try:
            await scan(shards[-1])
            shards.pop()
        except MatchError:
            await asyncio.sleep(_AGAIN_SECONDS)


async def _adopt_shard(hub: Hub, deadlines: Deadlines, listings: Listings, shard: int) -> None:
    listed, closed = await listings.of_shard(shard), []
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
