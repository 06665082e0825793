"""Many streams on a Cluster, and the guide's slots."""

import asyncio
from collections import Counter

from redis.crc import key_slot

from tablefold.api.v1 import play_pb2
from tablefold.service.store.layout import SHARD_KEYS
from tests.archive.steps import listed, pages_of
from tests.support.redis_setups import ask, guide_block, start_cluster
from tests.support.wire import Wire


async def test_many_idle_feed_streams_all_stay(start_redis, start_server):
    [node] = start_cluster(start_redis, [(0, 16383)])
    server = start_server("--redis-timeout-seconds", 30, redis_url=node.url)
    async with Wire(server.address) as wire:
        # So that the streams' reads are all under way at once, as they are at a heartbeat.
        ask(node, "CLIENT", "PAUSE", 1000)
        feeds = [wire.play.WatchMatches(play_pb2.WatchMatchesRequest()) for _ in range(100)]
        assert all(f.caught_up for f in await asyncio.gather(*(feed.read() for feed in feeds)))
        table = await wire.started()
        for feed in feeds:
            while not (frame := await feed.read()).events:
                pass  # A heartbeat.
            assert frame.events[0].match_id == table.id


def test_the_guide_lists_the_slots_and_an_even_split_fills_four_primaries_of_eight():
    slots = sorted(key_slot(keys.feed) for keys in SHARD_KEYS)
    assert guide_block(f"{slots[0]} {slots[1]}").split() == list(map(str, slots))
    assert len(Counter(slot // 2048 for slot in slots)) == 4


async def test_the_guides_ranges_give_eight_primaries_two_shards_each(start_redis, start_server):
    ranges = [line.split()[-2:] for line in guide_block("ADDSLOTSRANGE").splitlines()]
    nodes = start_cluster(start_redis, ranges)
    async with Wire(start_server(redis_url=nodes[0].url).address) as wire:

        def feeds_on_each():
            return [len(ask(node, "KEYS", "*:feed")) for node in nodes]

        while sum(feeds_on_each()) < len(SHARD_KEYS):
            await asyncio.gather(*(wire.create() for _ in range(32)))
    assert feeds_on_each() == [2] * 8


async def test_pages_from_a_cluster_have_each_match_once_and_in_order(start_redis, start_server):
    [node] = start_cluster(start_redis, [(0, 16383)])
    async with Wire(start_server(redis_url=node.url).address) as wire:
        wanted = []
        for _ in range(8):
            tables = await asyncio.gather(*(wire.create(labels={"n": str(n)}) for n in range(50)))
            wanted.append(tables[7].id)
        assert await listed(wire, labels={"n": "7"}) == wanted[::-1]
        pages = await pages_of(wire, page_size=150)
    order = [(info.created_micros, info.match_id) for page in pages for info in page]
    assert [len(page) for page in pages] == [150, 150, 100]
    assert order == sorted(set(order), reverse=True)
