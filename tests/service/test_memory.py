"""A match that has left the server is freed at once, with no help from the cycle collector."""

import gc

import grpc
import pytest

from tablefold.service import Settings, running_server
from tablefold.service.runtime.live_match import LiveMatch
from tests.support.playing import finished
from tests.support.wire import Wire, eventually


async def test_a_forgotten_match_is_freed(start_redis):
    settings = Settings(port=0, redis_url=start_redis().url, idle_seconds=0.05, grace_seconds=0)
    gc.disable()
    try:
        async with running_server(settings) as server, Wire(server.address) as wire:
            tables = [await finished(wire) for _ in range(5)]
            ours = {table.id for table in tables}

            async def are_freed():
                held = [o for o in gc.get_objects() if type(o) is LiveMatch and o.match_id in ours]
                return not held

            assert await eventually(are_freed, seconds=20)
            for table in tables:
                with pytest.raises(grpc.RpcError, match="not one of match"):
                    await wire.get(table, "a token that is not of this match")
            assert await eventually(are_freed, seconds=20)
    finally:
        gc.enable()
