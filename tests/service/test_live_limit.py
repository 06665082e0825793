"""`--max-live-matches`: a match that nobody is using gives way to one that is wanted."""

import asyncio

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import play_pb2
from tests.support.processes import free_port
from tests.support.redis_setups import metric


@pytest.fixture
def port():
    return free_port()


async def test_unused_lobbies_keep_no_player_out(start_clocked, port):
    wire = await start_clocked(max_live_matches=3, metrics_port=port)
    watched, unwatched = await wire.started(), await wire.started()
    watching = wire.watch(watched)
    await anext(watching)
    lobbies = [await wire.create() for _ in range(10)]
    assert metric(port, "live_matches") == 3

    await wire.act(unwatched, 1, takeover.DeclareWar())
    declared = await wire.act(watched, 1, takeover.DeclareWar())
    assert (await anext(watching)).update.cursor == declared
    assert (await wire.join(lobbies[0])).seat == 1
    assert metric(port, "live_matches") == 3
    await watching.aclose()


async def matches_in_feed(wire, **wanted):
    found = set()
    call = wire.play.WatchMatches(play_pb2.WatchMatchesRequest(from_oldest=True, **wanted))
    async for frame in call:
        found |= {each.match_id for each in frame.events}
        if frame.caught_up:
            call.cancel()
            return found
    raise AssertionError("the feed ended")


@pytest.mark.parametrize("wanted", [{"game": "mad"}, {"labels": {"league": "a"}}], ids=str)
async def test_the_feed_loads_no_match_that_it_filters_out(clocked, start_clocked, port, wanted):
    for _ in range(10):
        await clocked.started(labels={"league": "b"})
    tables = [await clocked.started("mad", 3, labels={"league": "a"}) for _ in range(2)]
    # On a clock that stands still, whatever this server loads stays in its memory.
    cold = await start_clocked(metrics_port=port)
    assert await matches_in_feed(cold, **wanted) == {table.id for table in tables}
    assert metric(port, "live_matches") == 2


async def test_the_feed_keeps_to_the_limit_and_leaves_room_to_create(clocked, start_clocked, port):
    tables = [await clocked.started(labels={"league": "ab"[n % 2]}) for n in range(40)]
    cold = await start_clocked(max_live_matches=3, metrics_port=port)
    reading = asyncio.create_task(matches_in_feed(cold, labels={"league": "a"}))
    while not reading.done():
        await cold.create()
        assert metric(port, "live_matches") <= 3
    assert await reading == {table.id for table in tables[::2]}
    assert await cold.create()
    assert metric(port, "live_matches") == 3
