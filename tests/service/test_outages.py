"""Whatever keeps every server from taking moves, nobody's time runs meanwhile."""

import asyncio
import json
import shutil
import time

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import audit, read_archive
from tablefold.engine.log.export_file import header
from tablefold.service import Settings
from tablefold.service.server import serving
from tablefold.service.store.layout import pulse_keys
from tests.archive.steps import back_up, restore
from tests.conftest import PATIENT
from tests.support.clock import logged, soon
from tests.support.processes import RedisProcess
from tests.support.redis_setups import as_user, ask, retried, start_cluster, until_health
from tests.support.wire import ADMIN_KEY, Table, Wire, eventually, talk

OUTAGE, TIMEOUT = event_pb2.EVENT_KIND_OUTAGE, event_pb2.EVENT_KIND_TIMEOUT
TURN_SECONDS = 3


async def timed_tables(wire, count=2):
    """Half wait on a turn clock, and half on Takeover's idle limit."""
    idle = takeover.Config(idle_seconds=TURN_SECONDS)
    return await asyncio.gather(
        *(wire.started("franchise", 3, turn_seconds=TURN_SECONDS) for _ in range(count // 2)),
        *(wire.started(config=idle) for _ in range(count // 2)),
    )


async def until_timeout(wire, table):
    """The events from the start through the first timeout."""

    async def found():
        events = await retried(lambda: wire.events(table))
        kinds = [event.kind for event in events]
        start = kinds.index(event_pb2.EVENT_KIND_STARTED)
        return TIMEOUT in kinds and events[start : kinds.index(TIMEOUT) + 1]

    return await eventually(found, "a timeout")


def stopped_micros(events):
    outages = [
        event_pb2.OutageEnded.FromString(e.facts[0].value) for e in events if e.kind == OUTAGE
    ]
    return sum(each.until_micros - each.from_micros for each in outages)


async def kill_servers(servers, redis):
    for server in servers:
        server.kill()
    yield
    await asyncio.to_thread(servers[0].start)


async def stop_servers(servers, redis):
    await asyncio.gather(*(asyncio.to_thread(server.stop) for server in servers))
    yield
    await asyncio.to_thread(servers[0].start)


async def freeze_servers(servers, redis):
    for server in servers:
        server.pause()
    yield
    for server in servers:
        server.resume()


async def kill_redis(servers, redis):
    redis.kill()
    yield
    await asyncio.to_thread(redis.start)


async def freeze_redis(servers, redis):
    redis.pause()
    yield
    redis.resume()


async def fill_redis(servers, redis):
    ask(redis, "CONFIG", "SET", "maxmemory", 1)
    yield
    ask(redis, "CONFIG", "SET", "maxmemory", 0)


async def outlast_the_clocks(trouble, servers, redis, count=2):
    async with Wire(servers[0].address) as wire:
        tables = await timed_tables(wire, count)
        async for _ in trouble(servers, redis):
            began = time.time_ns() // 1000
            await asyncio.sleep(TURN_SECONDS + 0.2)
            ended = time.time_ns() // 1000
        await wire.channel.channel_ready()
        for table in tables:
            start, *between, timeout = await until_timeout(wire, table)
            stopped = stopped_micros(between)
            assert stopped >= ended - began
            assert timeout.time_micros - start.time_micros - stopped >= TURN_SECONDS * 1e6
        await wire.closed(tables[-1])
        assert audit(read_archive(await wire.export(tables[-1]))).passed


async def test_nobody_times_out_while_no_server_can_take_a_move(start_redis, start_server):
    troubles = kill_servers, stop_servers, freeze_servers, kill_redis, freeze_redis, fill_redis
    sites = []
    for trouble in troubles:
        redis, count = start_redis(), 2 if trouble is kill_servers else 1
        sites.append((trouble, [start_server(redis_url=redis.url) for _ in range(count)], redis))
    await asyncio.gather(*(outlast_the_clocks(*site) for site in sites))


async def test_each_shard_of_a_cluster_has_its_outages(start_redis, start_server):
    nodes = start_cluster(start_redis, [(0, 8191), (8192, 16383)])
    await outlast_the_clocks(kill_servers, [start_server(redis_url=nodes[0].url)], None, count=16)


async def test_with_one_of_two_servers_killed_deadlines_fire_once_with_no_outage(
    start_redis, start_server
):
    redis = start_redis()
    doomed, survivor = (start_server(redis_url=redis.url) for _ in range(2))
    async with Wire(doomed.address) as first, Wire(survivor.address) as wire:
        tables = await timed_tables(first)
        doomed.kill()
        # Asking would itself fire a deadline, so they are left to the survivor's sweep.
        await logged(redis, tables[0], 8)
        await logged(redis, tables[1], 5)
        for table in tables:
            start, timeout = await until_timeout(wire, table)
            assert 0 <= timeout.time_micros - start.time_micros - TURN_SECONDS * 1e6 < 1e6
        events = await wire.events(tables[0])
        assert [event.seat for event in events if event.kind == TIMEOUT][:3] == [1, 2, 3]


async def test_a_server_that_was_cut_off_from_redis_logs_no_outage_that_others_did_not_have(
    start_redis, start_server
):
    redis = start_redis()
    start_server(redis_url=redis.url)
    cut_off = start_server(redis_url=as_user(redis, "+@all"))
    async with Wire(cut_off.address) as wire:
        table = await wire.started()
        as_user(redis, "-XADD")
        await until_health(wire, serving=False)
        await asyncio.sleep(1.5)
        as_user(redis, "+@all")
        await asyncio.gather(*(retried(lambda: wire.submit(table, 1, talk())) for _ in range(20)))
        assert OUTAGE not in [event.kind for event in await wire.events(table)]


async def test_a_redis_restarted_from_an_old_file_gives_back_the_time_since(
    start_redis, start_server
):
    redis = start_redis("--appendonly", "no")
    async with Wire(start_server(redis_url=redis.url).address) as wire:
        table, _ = await timed_tables(wire)
        ask(redis, "SAVE")
        await until_timeout(wire, table)
        redis.kill()
        await asyncio.to_thread(redis.start)
        await until_health(wire, serving=True)
        start, *between, timeout = await until_timeout(wire, table)
        assert stopped_micros(between) > (TURN_SECONDS - 1) * 1e6
        assert timeout.time_micros - start.time_micros - stopped_micros(between) >= 3e6


@pytest.fixture
def served(clock, clocked_redis):
    """A server on `clock` for the length of a block, so that a test can be without one."""

    def serve(**settings):
        return serving(Settings(port=0, redis_url=clocked_redis.url, **PATIENT | settings), clock)

    return serve


async def pulsed(redis, clock):
    with redis.client() as client:
        await soon(lambda: client.zscore(pulse_keys(0)[0], "last") == clock.now(), "a pulse")


async def test_a_match_first_opened_after_several_outages_has_lost_no_time(
    served, clock, clocked_redis
):
    limits = {"lobby_seconds": 100, "abandon_seconds": 200}
    async with served(**limits) as server, Wire(server.address) as wire:
        banked = await wire.started("domination", bank_seconds=1000)
        counting = await wire.started("domination", turn_seconds=150, count_outages=True)
        lobby, paused = await wire.create(), await wire.started()
        await wire.order(paused, pause=HostOrder.Pause())
    for _ in range(3):
        clock.advance(25)
        async with served(**limits):
            await pulsed(clocked_redis, clock)
            clock.advance(4)
            await pulsed(clocked_redis, clock)
    clock.advance(86_400)
    async with served(**limits) as server, Wire(server.address) as wire:
        update = await wire.update_at(banked)
        assert sorted(bank.left_micros for bank in update.banks) == [988e6, 1000e6]
        assert [event.kind for event in await wire.events(banked)][4:] == [OUTAGE] * 4
        assert (await wire.events(counting))[4].kind == TIMEOUT
        for table, seconds in ((lobby, 88), (paused, 100)):
            clock.advance(seconds, micros=-1)
            assert not (await wire.get(table)).match.HasField("outcome")
            clock.advance(micros=1)
            assert (await wire.get(table)).match.HasField("outcome")


async def test_the_oldest_outages_are_merged_and_no_time_is_lost(served, clock, clocked_redis):
    key = pulse_keys(0)[1]
    async with served() as server, Wire(server.address) as wire:
        table, began = await wire.started("domination", bank_seconds=600), clock.now()
        clock.advance(512)
        await pulsed(clocked_redis, clock)
    with clocked_redis.client() as client:
        client.zadd(key, {began + n * 2_000_000: began + n * 2_000_000 + 10**6 for n in range(255)})
        for _ in range(2):
            clock.advance(5)
            async with served():
                await pulsed(clocked_redis, clock)
        assert client.zcard(key) == 256
    async with served() as server, Wire(server.address) as wire:
        left = min(bank.left_micros for bank in (await wire.update_at(table)).banks)
    assert left == (600 - 512 + 255 + 1) * 1e6


async def test_a_watcher_is_told_of_new_deadlines_when_redis_has_room_again(
    clocked, clock, clocked_redis
):
    table = await clocked.started(bots=[match_pb2.BotSeat(reaction_seconds=60)], turn_seconds=20)
    watching = clocked.watch(table)
    before = (await anext(watching)).update.prompts[0].deadline_micros
    with clocked_redis.client() as client:
        client.config_set("maxmemory", 1)
        # That it has probed again shows that the server has taken in the first refusal.
        await soon(lambda: client.info("errorstats").get("errorstat_OOM", {}).get("count", 0) > 4)
        clock.advance(3_600)
        assert not (await clocked.get(table)).match.HasField("outcome")
        client.config_set("maxmemory", 0)
    update = (await anext(watching)).update
    assert (update.event.kind, update.prompts[0].deadline_micros) == (OUTAGE, before + 3_600e6)
    await watching.aclose()


async def test_a_restored_match_goes_on_from_its_last_event(
    start_clocked, start_redis, clock, clocked_redis, tmp_path
):
    def flags(name):
        return {"admin_key": ADMIN_KEY, "database_url": f"sqlite:///{tmp_path}/{name}.sqlite"}

    async with (
        serving(Settings(port=0, redis_url=start_redis().url, **flags("old")), clock) as server,
        Wire(server.address) as wire,
    ):
        table = await wire.started(turn_seconds=20)
        content, _ = await back_up(wire)
    wire = await start_clocked(**flags("new"))
    await pulsed(clocked_redis, clock)
    clock.advance(86_400)
    await pulsed(clocked_redis, clock)
    await restore(wire, content)
    update = await wire.update_at(table)
    assert (update.event.kind, update.prompts[0].deadline_micros) == (OUTAGE, clock.now() + 20e6)


async def test_a_format_1_match_in_progress_counts_an_outage_as_it_always_did(
    clock, tmp_path, pytestconfig
):
    released = pytestconfig.rootpath / "tests/release/format-1"
    shutil.copy(released / "redis.rdb", tmp_path / "dump.rdb")
    paused_takeover = json.loads((released / "redis.jsonl").read_text().splitlines()[-1])
    table = Table(paused_takeover["id"], paused_takeover["host"], {}, None)
    with RedisProcess(tmp_path, "--appendonly", "no") as redis:
        settings = Settings(port=0, redis_url=redis.url, **PATIENT)
        async with serving(settings, clock) as server, Wire(server.address) as wire:
            await wire.order(table, resume=HostOrder.Resume())
            resumed, new = await wire.head(table), await wire.started()
        clock.advance(3_600)
        async with serving(settings, clock) as server, Wire(server.address) as wire:
            assert [event.kind for event in await wire.events(new)][4:] == [OUTAGE]
            later = [event.kind for event in await wire.events(table)][resumed.seq :]
            assert TIMEOUT in later and OUTAGE not in later
            assert (await wire.get(table)).match.outcome.reason == "IDLE"
            clock.advance(60)
            await wire.closed(table)
            content = await wire.export(table)
    assert content.startswith(header(1)) and audit(read_archive(content), [resumed]).passed
