"""A primary that is replaced: behind a forwarder, by Sentinels, or in a Cluster."""

import asyncio
from contextlib import suppress

import grpc
import pytest
import redis

from tablefold.api.v1 import lobby_pb2, match_pb2, play_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.client import AsyncClient
from tablefold.service.store.layout import log_key
from tests.harness.trial import trial
from tests.support.cable import cable_to, dead_address
from tests.support.processes import wait_until
from tests.support.redis_setups import (
    SYNCS_AT_ONCE,
    SentinelProcess,
    acknowledged_by,
    address_of,
    ask,
    replicate,
    retried,
    start_cluster,
    until_health,
    until_logged,
    valkey_process,
)
from tests.support.wire import Wire, eventually, fails, reason_of, talk

ONE_REPLICA = ("--redis-replicas", 1, "--redis-timeout-seconds", 1)


@pytest.fixture
def pair(tmp_path):
    """Valkey's WAIT covers only its connection's writes. Redis 7.0's happens to cover more."""
    with (
        valkey_process(tmp_path / "first", *SYNCS_AT_ONCE) as first,
        valkey_process(tmp_path / "second", *SYNCS_AT_ONCE) as second,
    ):
        yield first, second


async def test_all_resumes_after_a_failover_behind_a_forwarder(pair, start_server):
    old, new = pair
    await replicate(new, old)
    async with cable_to(address_of(old)) as forwarder:
        url = f"redis://{forwarder.address}"
        one, two = [await asyncio.to_thread(start_server, redis_url=url) for _ in range(2)]
        async with (
            Wire(one.address) as wire,
            Wire(two.address) as other,
            AsyncClient(two.address) as client,
        ):
            table = await wire.started(count_outages=True)
            watching, feed = other.watch(table), aiter(client.watch_matches())
            await anext(watching), await anext(feed), await other.events(table)

            ask(old, "FAILOVER")
            for each in (wire, other):
                await until_health(each, serving=False)
            await until_logged(one, "READONLY")
            # Cut off, so that a read which still went to the former primary would be wrong.
            await asyncio.to_thread(wait_until, lambda: ask(old, "ROLE")[3] == b"connected")
            with dead_address() as nowhere:
                ask(old, "REPLICAOF", *nowhere.split(":"))
                forwarder.lead_to(address_of(new))

                sent = talk()
                said = (await retried(lambda: wire.submit(table, 1, sent))).accepted
                assert (await anext(watching)).update.cursor == said
                assert (await retried(lambda: other.events(table)))[-1].seq == said.seq
                async for frame in feed:
                    if any(each.event.seq == said.seq for each in frame.events):
                        break
                later = await wire.create()
                listed = await other.lobby.ListMatches(lobby_pb2.ListMatchesRequest())
                assert later.id in [each.match_id for each in listed.matches]
            await watching.aclose(), await feed.aclose()


@pytest.mark.parametrize("replicas", [1, 0])
async def test_a_killed_primary_loses_acknowledged_moves_only_without_the_option(
    pair, start_server, replicas
):
    old, new = pair
    acknowledged, refusals = [], []

    async def keep_talking(wire, table):
        for count in range(900):
            sent = talk()
            while True:
                try:
                    result = await wire.submit(table, 1 + count % 2, sent)
                    break
                except grpc.aio.AioRpcError as error:
                    assert reason_of(error) == "STORE_UNAVAILABLE"
                    refusals.append(error)
                    await asyncio.sleep(0.05)
            acknowledged.append((table.id, result.accepted))

    async def until(condition):
        await asyncio.to_thread(wait_until, condition)

    async with cable_to(address_of(old)) as link, cable_to(address_of(old)) as forwarder:
        await replicate(new, old, through=link.address)
        flags = ("--redis-replicas", replicas) if replicas else ()
        url = f"redis://{forwarder.address}"
        server = await asyncio.to_thread(start_server, *flags, redis_url=url)
        async with Wire(server.address) as wire, asyncio.TaskGroup() as group:
            tables = [await wire.started() for _ in range(20)]
            talkers = [group.create_task(keep_talking(wire, table)) for table in tables]
            await until(lambda: len(acknowledged) >= 2000)
            link.drops_responses, before = True, len(acknowledged)
            await until(lambda: refusals or len(acknowledged) >= before + 500)
            old.kill()
            ask(new, "REPLICAOF", "NO", "ONE")
            forwarder.lead_to(address_of(new))
            await replicate(await asyncio.to_thread(old.start), new)
            before = len(acknowledged)
            await until(lambda: len(acknowledged) >= before + 500)
            for talker in talkers:
                talker.cancel()
    with new.client() as client:
        stored = {
            (table.id, int(id_[:-2]), fields[b"m"])
            for table in tables
            for id_, fields in client.xrange(log_key(table.id))
        }
    lost = [at for id_, at in acknowledged if (id_, at.seq, at.mark) not in stored]
    print(f"{len(lost)} of {len(acknowledged)} acknowledged moves were lost")
    assert bool(lost) == (replicas == 0)


async def test_nobody_sees_an_event_until_the_replica_has_it(pair, start_server):
    primary, replica = pair
    await replicate(replica, primary)
    one, two = [start_server(*ONE_REPLICA, redis_url=primary.url) for _ in range(2)]
    async with Wire(one.address) as wire, Wire(two.address) as other:
        table = await wire.started(count_outages=True)
        watchers = [each.watch(table) for each in (wire, other)]
        [head, _] = [(await anext(each)).update.cursor for each in watchers]
        updates = [asyncio.create_task(anext(each)) for each in watchers]
        sent = talk()
        replica.pause()
        with fails("STORE_UNAVAILABLE"):
            await wire.submit(table, 1, sent)
        assert ask(primary, "XLEN", log_key(table.id)) == head.seq + 1

        async def read_the_feed():
            async for _ in other.play.WatchMatches(play_pb2.WatchMatchesRequest(from_oldest=True)):
                return

        calls = [read_the_feed()]
        for each in (other, wire):
            calls += each.submit(table, 1, sent), each.get(table), each.events(table)
            calls.append(each.lobby.ListMatches(lobby_pb2.ListMatchesRequest()))
        for failure in await asyncio.gather(*calls, return_exceptions=True):
            assert isinstance(failure, grpc.aio.AioRpcError), "a call was answered"
            assert reason_of(failure) == "STORE_UNAVAILABLE"
        await until_health(other, serving=False)
        await until_logged(one, "WAIT reached 0 of the 1 replicas")
        assert not any(update.done() for update in updates)

        replica.resume()
        result = await retried(lambda: other.submit(table, 1, sent))
        assert (result.accepted.seq, result.duplicate) == (head.seq + 1, True)
        assert [(await each).update.cursor for each in updates] == [result.accepted] * 2


async def sentinel_knows(sentinel, count, password=None):
    def knows():
        with redis.Redis("127.0.0.1", sentinel.port, password=password) as client:
            found = client.sentinel_slaves("main")
        return sum(each["master-link-status"] == "ok" for each in found) == count

    await asyncio.to_thread(wait_until, knows, "the Sentinel to find the replicas")


async def test_matches_finish_through_a_sentinel_failover(start_redis, start_server, tmp_path):
    primary, *replicas = [start_redis(*SYNCS_AT_ONCE) for _ in range(3)]
    for replica in replicas:
        await replicate(replica, primary)
    with SentinelProcess(tmp_path, primary, "requirepass a/b") as sentinel, dead_address() as dead:
        await sentinel_knows(sentinel, 2, "a/b")
        url = f"redis+sentinel://{dead},{address_of(sentinel)}/main/3?sentinel_password=a%2Fb"
        servers = [start_server("--redis-replicas", 1, redis_url=url) for _ in range(2)]

        async def kill_the_primary(_):
            primary.kill()

        addresses = [server.address for server in servers]
        verdict = await trial(addresses, kill_the_primary, seed=1, actions=300, faults=1)
        assert verdict.problems == []
        assert "+switch-master" in sentinel.log()
        assert "db3" in ask(replicas[0], "INFO", "keyspace")


async def test_a_server_leaves_a_running_primary_that_sentinels_replace(
    pair, start_server, tmp_path
):
    old, new = pair
    await replicate(new, old)
    with SentinelProcess(tmp_path, old) as sentinel:
        await sentinel_knows(sentinel, 1)
        server = start_server(redis_url=f"redis+sentinel://{address_of(sentinel)}/main")
        with redis.Redis("127.0.0.1", sentinel.port) as client:
            client.sentinel_failover("main")
        await until_logged(server, f"name {address_of(new)} as the primary")
        async with Wire(server.address) as wire:
            table = await retried(wire.create)
        assert ask(new, "EXISTS", log_key(table.id))


async def test_a_cluster_waits_for_its_replica_and_fails_over(start_redis, start_server):
    old, new = start_cluster(start_redis, [(0, 16383)], spares=1)
    ask(new, "CLUSTER", "REPLICATE", ask(old, "CLUSTER", "MYID"))
    with old.client() as client:
        await acknowledged_by(client, 1)
    async with Wire(start_server(*ONE_REPLICA, redis_url=old.url).address) as wire:
        table, sent = await retried(lambda: wire.started(count_outages=True)), talk()
        new.pause()
        with fails("STORE_UNAVAILABLE"):
            await wire.submit(table, 1, sent)
        new.resume()
        first = (await retried(lambda: wire.submit(table, 1, sent))).accepted

        ask(new, "CLUSTER", "FAILOVER")
        wait_until(lambda: ask(old, "ROLE")[0] == b"slave")
        await retried(lambda: wire.order(table, "abort", abort=HostOrder.Abort()))

        async def is_closed():
            with suppress(grpc.aio.AioRpcError):
                return (await wire.get(table)).match.status == match_pb2.MATCH_STATUS_CLOSED

        await eventually(is_closed)
        assert len(await retried(lambda: wire.events(table))) == first.seq + 2
