"""--abandon-seconds reaches the matches that were left before it was set."""

import asyncio

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.service.store.layout import SHARD_KEYS, log_key
from tests.support.wire import Wire, eventually


async def test_matches_with_no_deadline_are_found_and_closed_ones_left_alone(
    start_redis, start_server
):
    redis = start_redis()
    first = start_server("--lobby-seconds", 0, redis_url=redis.url)
    async with Wire(first.address) as wire:
        paused, untimed, closed = [await wire.started("franchise", 3, unlisted=True) for _ in "abc"]
        await wire.order(paused, pause=HostOrder.Pause())
        await wire.order(closed, abort=HostOrder.Abort())
        # More keys than two scans take.
        lobbies = []
        for _ in range(11):
            lobbies += await asyncio.gather(*(wire.create() for _ in range(100)))
    first.stop()
    with redis.client() as client:
        assert not any(client.zcard(keys.deadlines) for keys in SHARD_KEYS)
        left = [paused, untimed, *lobbies]
        lengths = [client.xlen(log_key(table.id)) for table in left]
        second = start_server("--abandon-seconds", 0.1, redis_url=redis.url)

        async def are_closed():
            # Seen in Redis, since asking the server for a match would open it.
            while left and client.xlen(log_key(left[-1].id)) >= lengths[len(left) - 1] + 2:
                left.pop()
            return not left

        await eventually(are_closed)
    async with Wire(second.address) as wire:
        ended = [(await wire.get(table)).match for table in (paused, untimed, lobbies[0], closed)]
    assert {info.status for info in ended} == {match_pb2.MATCH_STATUS_CLOSED}
    assert [info.outcome.text for info in ended] == [
        *["The match was abandoned."] * 3,
        "The host aborted the match.",
    ]
