"""Killed servers, and a Redis that is away, full or damaged."""

import asyncio
import random

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import event_pb2, lobby_pb2, match_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import audit, read_archive
from tablefold.service.store.layout import log_key
from tests.support.clock import logged
from tests.support.coups import BY_REACTION, at_a_coup
from tests.support.playing import finished, play_one_move, play_out
from tests.support.wire import Wire, eventually, fails, move, talk

SERVING = health_pb2.HealthCheckResponse.SERVING
NOT_SERVING = health_pb2.HealthCheckResponse.NOT_SERVING


async def health_becomes(wire, status):
    async def check():
        stub = health_pb2_grpc.HealthStub(wire.channel)
        answer = await stub.Check(health_pb2.HealthCheckRequest(), wait_for_ready=True)
        return answer.status == status

    await eventually(check)


async def test_after_sigkill_every_acknowledged_move_is_there_and_a_retry_applies_once(
    start_server,
):
    server, rng = start_server(redis_url=""), random.Random(1)
    async with Wire(server.address) as wire:
        # The usual timers are about as long as the restart, and would fire amid the later moves.
        config = takeover.Config(decks=2, trigger_seconds=60, treaty_seconds=60)
        table = await wire.started(players=3, seed=1, config=config)
        acknowledged = [await play_one_move(wire, table, rng) for _ in range(10)]
        sent = talk()
        first = await wire.submit(table, 1, sent)
        server.kill()
        server.start()
        await health_becomes(wire, SERVING)
        again = await wire.submit(table, 1, sent)
        assert (again.accepted, again.duplicate) == (first.accepted, True)
        await play_out(wire, table)
        assert audit(read_archive(await wire.export(table)), acknowledged).passed


async def test_a_deadline_fires_once_when_its_server_is_gone_and_nobody_is_connected(
    start_server, start_clocked, clock, clocked_redis
):
    gone = start_server(redis_url=clocked_redis.url)
    others = [await start_clocked() for _ in range(2)]
    async with Wire(gone.address) as wire:
        table = await wire.started(config=takeover.Config(idle_seconds=600))
        started = (await wire.update_at(table)).event
    gone.kill()
    clock.advance_to(started.time_micros + 601_000_000)
    await logged(clocked_redis, table, 5)
    clock.advance(1)
    await logged(clocked_redis, table, 6)
    kinds = [event.kind for event in await others[0].events(table, after_seq=4)]
    assert kinds == [event_pb2.EVENT_KIND_TIMEOUT, event_pb2.EVENT_KIND_CLOSED]


async def test_the_servers_bots_play_on_after_its_restart(start_server):
    server = start_server()
    async with Wire(server.address) as wire:
        table = await wire.create(bots=[match_pb2.BotSeat(reaction_seconds=0.03)] * 2)
        server.kill()
        server.start()
        await health_becomes(wire, SERVING)

        async def is_closed():
            # A list opens no match, so only the deadline index can have woken this one.
            request = lobby_pb2.ListMatchesRequest(status=match_pb2.MATCH_STATUS_CLOSED)
            return (await wire.lobby.ListMatches(request)).matches

        await eventually(is_closed)
        assert audit(read_archive(await wire.export(table))).passed


async def test_while_redis_is_away_calls_fail_and_then_all_resumes(start_redis, start_server):
    redis = start_redis()
    async with Wire(start_server(redis_url=redis.url).address) as wire:
        table = await wire.started(count_outages=True)
        watching = wire.watch(table)
        head = (await anext(watching)).update.cursor
        redis.kill()
        await health_becomes(wire, NOT_SERVING)
        sent = move(takeover.DeclareWar(), head)
        with fails("STORE_UNAVAILABLE"):
            await wire.submit(table, 1, sent)
        with fails("STORE_UNAVAILABLE"):
            await wire.get(table)
        with fails("STORE_UNAVAILABLE"):
            await wire.lobby.ListMatches(lobby_pb2.ListMatchesRequest())
        redis.start()
        await health_becomes(wire, SERVING)
        result = await wire.submit(table, 1, sent)
        assert (result.accepted.seq, result.duplicate) == (head.seq + 1, False)
        assert (await anext(watching)).update.cursor == result.accepted
        await watching.aclose()


async def test_an_append_whose_fate_is_unknown_is_settled_from_the_log(start_redis, start_server):
    redis = start_redis()
    server = start_server("--redis-timeout-seconds", 1, redis_url=redis.url)
    async with Wire(server.address) as wire:
        table = await wire.started(count_outages=True)
        watching = wire.watch(table)
        head = (await anext(watching)).update.cursor
        sent = move(takeover.DeclareWar(), head)
        # The script waits in the socket, and may run after the server has given up on it.
        redis.pause()
        with fails("STORE_UNAVAILABLE"):
            await wire.submit(table, 1, sent)
        await health_becomes(wire, NOT_SERVING)
        redis.resume()
        await health_becomes(wire, SERVING)
        result = await wire.submit(table, 1, sent)
        assert result.accepted == await wire.head(table)
        assert result.accepted.seq == head.seq + 1
        assert (await anext(watching)).update.cursor == result.accepted
        await watching.aclose()


async def test_a_full_redis_refuses_writes_and_harms_nothing(start_redis, start_server):
    redis = start_redis()
    async with Wire(start_server(redis_url=redis.url).address) as wire:
        done, table = await finished(wire), await wire.started()
        head = await wire.head(table)
        with redis.client() as client:
            client.config_set("maxmemory", 1)
            with fails("STORE_FULL"):
                await wire.submit(table, 1, talk())
            with fails("STORE_FULL"):
                await wire.create()
            assert await wire.head(table) == head
            mixed = (call for _ in range(20) for call in (wire.create(), wire.head(table)))
            assert (await asyncio.gather(*mixed, return_exceptions=True))[1::2] == [head] * 20
            assert audit(read_archive(await wire.export(done))).passed
            await wire.lobby.DeleteMatch(
                lobby_pb2.DeleteMatchRequest(match_id=done.id, token=done.host)
            )
            client.config_set("maxmemory", 0)
        await play_out(wire, table)
        assert audit(read_archive(await wire.export(table)), [head]).passed


async def test_nobody_waits_for_a_window_that_a_full_redis_cannot_close(
    clocked, clock, clocked_redis
):
    table, seen = await at_a_coup(clocked, 2, **BY_REACTION)
    slap = move(takeover.Slap(), seen)
    sent = asyncio.create_task(clocked.submit(table, 1, slap))
    await logged(clocked_redis, table, seen.seq + 1)
    with clocked_redis.client() as client:
        client.config_set("maxmemory", 1)
        clock.advance(1)
        for waiting in (sent, clocked.get(table)):
            with fails("STORE_FULL", "same request id"):
                await waiting
        client.config_set("maxmemory", 0)
    assert (await clocked.submit(table, 1, slap)).accepted.seq == seen.seq + 2


async def test_an_order_that_failed_in_a_window_fails_again_when_retried(
    clocked, clock, clocked_redis
):
    table, seen = await at_a_coup(clocked, 2, **BY_REACTION)
    replace = HostOrder.ReplaceToken(seat=2)
    slap = asyncio.create_task(clocked.submit(table, 1, move(takeover.Slap(), seen)))
    await logged(clocked_redis, table, seen.seq + 1)
    abort = asyncio.create_task(clocked.order(table, abort=HostOrder.Abort()))
    await logged(clocked_redis, table, seen.seq + 2)
    first = asyncio.create_task(clocked.order(table, "again", replace_token=replace))
    await logged(clocked_redis, table, seen.seq + 3)
    clock.advance(1)
    for order in (first, clocked.order(table, "again", replace_token=replace)):
        with pytest.raises(grpc.aio.AioRpcError) as caught:
            await order
        assert caught.value.code() == grpc.StatusCode.FAILED_PRECONDITION
    await asyncio.gather(slap, abort)


async def test_a_redis_that_takes_no_writes_is_not_healthy(start_redis, start_server):
    redis = start_redis()
    async with Wire(start_server(redis_url=redis.url).address) as wire:
        with redis.client() as client:
            for replicas, status in ((1, NOT_SERVING), (0, SERVING)):
                client.config_set("min-replicas-to-write", replicas)
                await health_becomes(wire, status)
        assert await wire.create()


def rewrite_log(redis, table, change):
    with redis.client() as client:
        entries = change(client.xrange(log_key(table.id)))
        with client.pipeline() as at_once:
            at_once.delete(log_key(table.id))
            for entry_id, fields in entries:
                at_once.xadd(log_key(table.id), fields, id=entry_id)
            at_once.execute()


async def test_a_lost_tail_is_detected_and_affects_that_match_only(shared_redis, server, wire):
    table, other = await wire.started(), await wire.started()
    lost = (await wire.submit(table, 1, talk("first"))).accepted
    watching = wire.watch(table)
    await anext(watching)
    rewrite_log(shared_redis, table, lambda entries: entries[:-1])

    reused = (await wire.submit(table, 1, talk("second"))).accepted
    assert reused.seq == lost.seq
    with fails("STORE_UNAVAILABLE", "Resume from your cursor"):
        await anext(watching)
    with fails("UNKNOWN_CURSOR", "lost its tail"):
        await anext(wire.watch(table, after=lost))
    assert f'"match_id": "{table.id}"' in server.log()
    await wire.act(other, 1, takeover.DeclareWar())


def flip_a_byte(entries):
    fields = entries[2][1]
    fields[b"e"] = fields[b"e"][:-1] + bytes([fields[b"e"][-1] ^ 1])
    return entries


@pytest.mark.parametrize(
    "damage",
    [
        flip_a_byte,
        lambda entries: entries[:2] + entries[3:],
        lambda entries: [*entries[:2], (entries[2][0], {"x": "y"}), *entries[3:]],
    ],
)
async def test_a_damaged_entry_is_named_and_affects_that_match_only(
    shared_redis, wire, start_server, damage
):
    table, other = await wire.started(), await wire.started()
    rewrite_log(shared_redis, table, damage)
    with fails("LOG_DAMAGED"):
        await wire.events(table)
    fresh = start_server(redis_url=shared_redis.url)
    async with Wire(fresh.address) as cold:
        results = await asyncio.gather(cold.get(table), cold.get(other), return_exceptions=True)
        assert results[0].code() == grpc.StatusCode.DATA_LOSS
        assert "Event 3 is damaged" in results[0].details()
        await cold.act(other, 1, takeover.DeclareWar())
        request = lobby_pb2.DeleteMatchRequest(match_id=table.id, token=other.host)
        with fails("TOKEN_INVALID"):
            await cold.lobby.DeleteMatch(request)
        request.token = table.host
        await cold.lobby.DeleteMatch(request)
        with fails("UNKNOWN_MATCH"):
            await cold.get(table)
