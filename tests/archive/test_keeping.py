"""Closed matches leave Redis, and every call gives what it gave before."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tablefold.api.v1 import lobby_pb2, match_pb2, play_pb2
from tablefold.api.v1.match_pb2 import Cursor
from tablefold.engine import audit, read_archive
from tablefold.service.store.layout import SHARD_KEYS, log_key, pulse_keys
from tests.archive.steps import (
    abort,
    back_up,
    closed_lobbies,
    closed_match,
    is_in_redis,
    left_redis,
    listed,
    pages_of,
    purge,
    results_once,
)
from tests.players.steps import last_word, queued
from tests.support.clock import soon
from tests.support.login import as_guest
from tests.support.playing import finished, talk_until
from tests.support.processes import RedisProcess
from tests.support.redis_setups import ask, guide_block, start_cluster
from tests.support.wire import ADMIN_KEY, Table, Wire, eventually, fails, new_token, talk

RELEASED = Path(__file__).parents[1] / "release/format-1"


async def every_answer(wire, table):
    token, feed = table.tokens[1], []
    call = wire.play.WatchMatches(play_pb2.WatchMatchesRequest(from_oldest=True))
    async for frame in call:
        assert not frame.gaps
        feed += [each.event for each in frame.events]
        if frame.caught_up:
            break
    call.cancel()
    with fails("MATCH_CLOSED"):
        await wire.submit(table, 1, talk())
    await wire.lobby.LeaveMatch(lobby_pb2.LeaveMatchRequest(match_id=table.id, token=token))
    return [
        await wire.get(table, token),
        await wire.join(table, token=token),
        await pages_of(wire),
        await wire.events(table, token, after_seq=3, page_size=150),
        await wire.update_at(table, token),
        await wire.update_at(table, seq=5, all=True),
        await wire.pages_of_views(table, token),
        await wire.legal(table, 1),
        await wire.export(table),
        await wire.submit(table, 1, talk(request_id="first")),
        [each async for each in wire.watch(table, token, after=Cursor(), with_view=True)],
        feed,
    ]


async def test_every_call_gives_the_same_once_a_match_has_left_redis(
    start_archiving, database_url, clock, clocked_redis
):
    wire = await start_archiving(database_url=database_url)
    table = await wire.started()
    await wire.submit(table, 1, talk(request_id="first"))
    await talk_until(wire, table, 450)
    await abort(wire, table)
    before = await every_answer(wire, table)
    await results_once(wire, 1)
    clock.advance(599)
    await closed_lobbies(wire, 1, unlisted=True)
    await results_once(wire, 2)
    assert is_in_redis(clocked_redis, table)
    clock.advance(1)
    await left_redis(clocked_redis, table)
    assert await every_answer(wire, table) == before
    assert await every_answer(await start_archiving(database_url=database_url), table) == before


@pytest.mark.parametrize("events", [199, 200, 201, 400, 401])
async def test_a_log_is_whole_at_the_edges_of_its_pages(
    start_archiving, clock, clocked_redis, events
):
    wire = await start_archiving()
    table = await closed_match(wire, events)
    held = await wire.export(table)
    clock.advance(600)
    await left_redis(clocked_redis, table)
    assert await (await start_archiving()).export(table) == held
    assert len(read_archive(held)) == events


async def test_a_server_that_holds_only_the_start_of_a_match_goes_on_from_the_archive(
    start_archiving, clocked_redis
):
    behind, other = [await start_archiving(archive_after_seconds=0) for _ in range(2)]
    table = await behind.started()
    await left_redis(clocked_redis, await abort(other, table))
    assert (await behind.get(table)).match.outcome.reason == "ABORTED"


async def test_a_retried_create_finds_its_archived_match(start_archiving, clocked_redis):
    wire = await start_archiving(archive_after_seconds=0)
    request = lobby_pb2.CreateMatchRequest(game="takeover", host_token=new_token(), request_id="1")
    created = await wire.lobby.CreateMatch(request)
    table = await abort(wire, Table(created.match.match_id, created.host_token, {}, created))
    await left_redis(clocked_redis, table)
    other = await start_archiving()
    again = (await other.lobby.CreateMatch(request)).match
    assert (again.commitment, again.outcome.reason) == (created.match.commitment, "ABORTED")
    assert not is_in_redis(clocked_redis, table)


@pytest.mark.parametrize("stay_seconds", [0, 600])
async def test_deleting_reaches_the_archive_and_every_server_and_leaves_the_result(
    start_archiving, database_url, clock, clocked_redis, stay_seconds
):
    settings = {"database_url": database_url, "archive_after_seconds": stay_seconds}
    wire, other = await start_archiving(**settings), await start_archiving(**settings)
    request = lobby_pb2.CreateMatchRequest(game="takeover", host_token=new_token(), request_id="1")
    for count in (1, 2):
        clock.advance(1)
        created = await wire.lobby.CreateMatch(request)
        table = await abort(wire, Table(created.match.match_id, created.host_token, {}, created))
        if not stay_seconds:
            await left_redis(clocked_redis, table)
        assert (await other.get(table)).match.commitment == created.match.commitment
        await wire.delete(table)
        for each in (other, wire):
            with fails("UNKNOWN_MATCH"):
                await each.get(table)
        assert await listed(other) == []
        assert [each.number for each in await other.results()] == [1, 2][:count]


async def test_a_retention_reaches_the_archive_and_spares_the_results(
    start_archiving, database_url, clock, clocked_redis
):
    wire = await start_archiving(database_url=database_url, retention_seconds=1000)
    old = await closed_lobbies(wire, 230)
    await results_once(wire, 230)
    clock.advance(999)
    young = await closed_match(wire)
    await left_redis(clocked_redis, *old)
    assert len(await listed(wire)) == 231
    clock.advance(1)

    async def only_the_young_one():
        return await listed(wire) == [young.id]

    await eventually(only_the_young_one)
    with fails("UNKNOWN_MATCH"):
        await wire.get(old[0])
    assert len(await results_once(wire, 231)) == 231


async def test_a_short_retention_takes_a_match_from_redis_too(
    start_archiving, clock, clocked_redis
):
    wire = await start_archiving(retention_seconds=5)
    table = await closed_match(wire)
    clock.advance(5)
    await left_redis(clocked_redis, table)

    async def none_listed():
        return not await listed(wire)

    await eventually(none_listed)
    assert len(await wire.results()) == 1


async def test_redis_keeps_nothing_of_a_match_that_has_left(start_archiving, clocked_redis):
    wire = await start_archiving(archive_after_seconds=0)
    await closed_lobbies(wire, 100)
    await closed_lobbies(wire, 100, unlisted=True)
    lasting = {key for keys in SHARD_KEYS for key in (keys.feed, keys.left)}
    lasting.update(pulse_keys(0))
    with clocked_redis.client() as client:
        await soon(lambda: set(client.keys()) - lasting == {b"tablefold:{0}:database"})


async def test_the_closed_matches_of_a_released_data_set_are_archived(tmp_path, start_server):
    shutil.copy(RELEASED / "redis.rdb", tmp_path / "dump.rdb")
    stored = [json.loads(line) for line in (RELEASED / "redis.jsonl").read_text().splitlines()]
    tables = [Table(each["id"], each["host"], {}, None) for each in stored]
    flags = "--database-url", f"sqlite:///{tmp_path}/archive.sqlite", "--archive-after-seconds", 0
    with RedisProcess(tmp_path, "--appendonly", "no") as redis:
        without = start_server(redis_url=redis.url)
        async with Wire(without.address) as wire:
            hidden = await wire.started(unlisted=True)
            closed = [await abort(wire, each) for each in (tables[0], tables[-1])]
            closed += await closed_lobbies(wire, 1, unlisted=True)
            exports = [await wire.export(each) for each in closed]
        without.stop()
        with redis.client() as client:
            # The first release kept no index of these.
            client.delete(*(key for keys in SHARD_KEYS for key in keys.index_of(unlisted=True)))
        server = start_server(*flags, "--admin-key", ADMIN_KEY, redis_url=redis.url)
        async with Wire(server.address) as wire:
            await left_redis(redis, *closed)
            assert [await wire.export(each) for each in closed] == exports
            assert all(audit(read_archive(each)).passed for each in exports)
            assert {each.id for each in closed} <= {r.match.match_id for r in await wire.results()}
            assert await listed(wire) == [each.id for each in tables[::-1]]

            async def has_the_unlisted_one():
                return hidden.id in await listed(wire, as_operator=True)

            await eventually(has_the_unlisted_one)


async def test_the_private_redis_gets_an_archive_with_nothing_to_set_up(start_server, tmp_path):
    server = start_server("--archive-after-seconds", 0, redis_url="")
    async with Wire(server.address) as wire:
        table = await finished(wire)
        held = await wire.export(table)
        await results_once(wire, 1, metadata=())
    server.stop()
    assert (tmp_path / "data/archive.sqlite").stat().st_mode & 0o077 == 0
    shutil.rmtree(tmp_path / "data/appendonlydir")
    async with Wire(server.start().address) as wire:
        assert await wire.export(table) == held
    assert '"error"' not in server.log()


async def test_a_cluster_is_archived_too(tmp_path, start_redis, start_server):
    flags = "--database-url", f"sqlite:///{tmp_path}/archive.sqlite", "--archive-after-seconds", 0
    nodes = start_cluster(start_redis, [(0, 8191), (8192, 16383)])
    server = start_server(*flags, "--admin-key", ADMIN_KEY, redis_url=nodes[0].url)
    async with Wire(server.address) as wire:
        tables = await closed_lobbies(wire, 60)
        await soon(lambda: not any(ask(node, "KEYS", "*log:*") for node in nodes))
        assert sorted(await listed(wire)) == sorted(table.id for table in tables)
        await wire.delete(tables[0])
        assert (await wire.get(tables[1])).match.status == match_pb2.MATCH_STATUS_CLOSED


async def test_the_guides_acl_is_enough(tmp_path, start_redis, start_server):
    redis = start_redis()
    ask(redis, *guide_block("ACL SETUSER").split())
    flags = "--database-url", f"sqlite:///{tmp_path}/archive.sqlite", "--archive-after-seconds", 0
    url = redis.url.replace("//", "//tablefold:PASSWORD@")
    server = start_server(*flags, "--admin-key", ADMIN_KEY, redis_url=url)
    async with Wire(server.address) as wire:
        await left_redis(redis, table := await closed_match(wire))
        assert (await back_up(wire))[1].archived_matches == 1
        await wire.delete(table)
        await last_word(await queued(wire, await as_guest(wire), bots_after_seconds=0))
    assert "NOPERM" not in server.log() and "can't run" not in server.log()


async def test_archiving_makes_room_in_a_full_redis(start_archiving, clock, clocked_redis):
    wire = await start_archiving()
    old, running = await closed_match(wire), await wire.started()
    ask(clocked_redis, "CONFIG", "SET", "maxmemory", "1")
    with fails("STORE_FULL"):
        await wire.create()
    await abort(wire, running)
    clock.advance(600)
    await left_redis(clocked_redis, old, running)
    assert await wire.export(old) and len(await wire.results()) == 2


async def test_a_damaged_match_stays_in_redis_and_holds_up_no_other(
    start_clocked, start_archiving, clocked_redis, caplog
):
    damaged = await closed_match(await start_clocked())
    with clocked_redis.client() as client:
        client.xdel(log_key(damaged.id), "3-0")
    wire = await start_archiving(archive_after_seconds=0)
    await left_redis(clocked_redis, await closed_match(wire))
    await soon(lambda: "can't be archived" in caplog.text)
    assert is_in_redis(clocked_redis, damaged) and len(await wire.results()) == 1
    await purge(wire, damaged.id)
    assert not is_in_redis(clocked_redis, damaged) and damaged.id not in await listed(wire)


async def test_damage_in_the_database_is_named_and_can_be_deleted(
    start_archiving, clocked_redis, tmp_path
):
    wire = await start_archiving(archive_after_seconds=0)
    tables = [await closed_match(wire, 250) for _ in range(2)]
    await left_redis(clocked_redis, *tables)
    with closing(sqlite3.connect(tmp_path / "archive.sqlite")) as database, database:
        database.execute("UPDATE tablefold_pages SET events = x'00' WHERE page = 1")
    other = await start_archiving()
    with fails("LOG_DAMAGED", "201"):
        await other.get(tables[0])
    await other.delete(tables[0])
    await purge(other, tables[1].id)
    assert await listed(other) == []
