"""A Redis that has reached its `maxmemory`, with matches unfinished."""

import asyncio
import itertools

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import lobby_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.service.access import derive_match_id
from tablefold.service.store.layout import SHARD_KEYS, log_key, shard_of
from tests.support.clock import soon
from tests.support.playing import talk_until
from tests.support.processes import free_port
from tests.support.redis_setups import ask, is_serving, metric, until_logged
from tests.support.wire import Table, Wire, eventually, fails, new_token, talk


async def test_the_host_can_abort_and_delete_to_make_room(start_redis, start_server):
    redis, port = start_redis(), free_port()
    server = start_server("--metrics-port", port, redis_url=redis.url)
    async with Wire(server.address) as wire:
        kept, tables = await wire.started(), [await wire.started() for _ in range(5)]
        for table in tables:
            await asyncio.gather(*(wire.submit(table, 1, talk("x" * 500)) for _ in range(200)))
        await talk_until(wire, kept, 10)
        ask(redis, "CONFIG", "SET", "maxmemory", ask(redis, "INFO")["used_memory"] - 400_000)
        await until_logged(server, "Redis is full")
        assert "OOM " in server.log() and metric(port, "redis_full") == 1
        assert await is_serving(wire)
        with fails("STORE_FULL"):
            await wire.submit(kept, 1, talk())
        for table in tables:
            await wire.order(table, abort=HostOrder.Abort())
            await wire.closed(table)
            request = lobby_pb2.DeleteMatchRequest(match_id=table.id, token=table.host)
            await wire.lobby.DeleteMatch(request)
        await until_logged(server, "Redis has room again")
        assert metric(port, "redis_full") == 0
        await wire.act(kept, 1, takeover.DeclareWar())


async def test_stuck_deadlines_are_tried_once_and_hold_up_no_retention(
    start_clocked, clock, clocked_redis
):
    port, bots = free_port(), [{"reaction_seconds": 1}] * 2
    wire = await start_clocked(metrics_port=port, retention_seconds=5, grace_seconds=0)
    # More in one shard than a sweep takes from it.
    stuck, aborted = [], await wire.started()
    with clocked_redis.client() as client:
        for request in requests_in_shard(shard_of(aborted.id), 120, bots):
            stuck.append((await wire.lobby.CreateMatch(request)).match.match_id)
        watching = wire.watch(Table(stuck[0], "", {}, None))
        await anext(watching)
        client.config_set("maxmemory", 1)
        clock.advance(30)
        index = SHARD_KEYS[shard_of(aborted.id)].deadlines
        assert client.zcount(index, 0, clock.now()) == 120
        await wire.order(aborted, abort=HostOrder.Abort())
        await wire.closed(aborted)
        clock.advance(6)
        await soon(lambda: not client.exists(log_key(aborted.id)), "the retention", 20)

        async def takes_no_turns():
            turns, probes = metric(port, "append_seconds_count"), times_asked(client)
            await soon(lambda: times_asked(client) > probes + 6)
            return metric(port, "append_seconds_count") == turns

        await eventually(takes_no_turns, "the server to rest", 20)
        lengths = {id_: client.xlen(log_key(id_)) for id_ in stuck}
        client.config_set("maxmemory", 0)
        await soon(lambda: all(client.xlen(log_key(id_)) != n for id_, n in lengths.items()))
    await watching.aclose()


def times_asked(client):
    """Each probe asks Redis for the time."""
    return client.info("commandstats")["cmdstat_time"]["calls"]


def requests_in_shard(shard, count, bots):
    token = new_token()
    ids = (str(n) for n in itertools.count() if shard_of(derive_match_id(token, str(n))) == shard)
    for id_ in itertools.islice(ids, count):
        yield lobby_pb2.CreateMatchRequest(
            game="takeover", host_token=token, request_id=id_, bots=bots
        )
