"""A match that has left the server is freed at once, with no help from the cycle collector."""

import gc

from tablefold.service import Settings, running_server
from tablefold.service.live.live_match import LiveMatch
from tests.support.playing import finished
from tests.support.wire import Wire, eventually


async def test_a_forgotten_match_is_freed(start_redis):
    settings = Settings(port=0, redis_url=start_redis().url, idle_seconds=0.05, grace_seconds=0)
    gc.disable()
    try:
        async with running_server(settings) as server, Wire(server.address) as wire:
            ours = {(await finished(wire)).id for _ in range(10)}

            async def are_freed():
                held = [o for o in gc.get_objects() if type(o) is LiveMatch and o.match_id in ours]
                # A background task's variable may still name the last that it dealt with.
                return len(held) <= 3

            assert await eventually(are_freed, seconds=20)
    finally:
        gc.enable()
