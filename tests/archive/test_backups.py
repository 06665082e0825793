"""Backing up a running server, and restoring into an empty one."""

import asyncio
import threading
from contextlib import AsyncExitStack

import pytest
from sqlalchemy import Connection

from tablefold.api.v1 import admin_pb2, lobby_pb2, match_pb2
from tablefold.engine import audit, read_archive
from tablefold.service import Settings
from tablefold.service.api import uploads
from tablefold.service.archive import backup_file
from tablefold.service.server import serving
from tablefold.service.store.layout import log_key
from tests.archive.steps import (
    abort,
    back_up,
    closed_lobbies,
    closed_match,
    import_file,
    left_redis,
    listed,
    pages_of,
    restore,
    results_once,
)
from tests.support.clock import logged, soon
from tests.support.login import as_guest, who
from tests.support.playing import talk_until
from tests.support.wire import ADMIN_KEY, AS_OPERATOR, Wire, eventually, fails, new_token, talk


@pytest.fixture
async def start_empty(start_redis, clock, tmp_path):
    """A server with a Redis of its own, and a database of its own unless given one."""

    async def start(database_url=None):
        redis = start_redis()
        settings = Settings(
            port=0,
            redis_url=redis.url,
            redis_timeout_seconds=60,
            admin_key=ADMIN_KEY,
            database_url=database_url or f"sqlite:///{tmp_path}/{new_token()}.sqlite",
        )
        server = await stack.enter_async_context(serving(settings, clock))
        wire = await stack.enter_async_context(Wire(server.address))
        wire.redis = redis
        return wire

    async with AsyncExitStack() as stack:
        yield start


async def test_a_backup_under_load_has_all_that_was_acknowledged_and_moves_to_postgresql(
    start_archiving, start_empty, shared_postgres
):
    wire = await start_archiving(archive_after_seconds=0)
    await closed_lobbies(wire, 410)
    acknowledged, is_playing = {}, True

    async def keep_playing(length):
        while is_playing:
            table = await wire.started(unlisted=length % 2 == 0)
            for number in range(length):
                result = await wire.submit(table, 1 + number % 2, talk(new_token() * 15))
                acknowledged[table.id] = table, result.accepted
            await abort(wire, table)

    players = asyncio.gather(*map(keep_playing, (1, 1, 2, 2, 3, 4, 5, 250)))
    known = await results_once(wire, 450)
    promised = list(acknowledged.values())
    content, contents = await back_up(wire)
    is_playing = False
    await players
    assert contents.live_matches and contents.results >= len(known)

    moved = await start_empty(shared_postgres.new_database())
    assert (await restore(moved, content)).results == contents.results
    assert (await moved.results())[: len(known)] == known
    assert await moved.results(results_cursor=known[-2].results_cursor)
    for table, cursor in promised:
        if (await moved.get(table)).match.status != match_pb2.MATCH_STATUS_CLOSED:
            await abort(moved, table)
        assert audit(read_archive(await moved.export(table)), [cursor]).passed
    ids = [each.match.match_id for each in await moved.results()]
    assert len(ids) == len(set(ids))


async def test_a_restored_server_shows_and_does_what_the_first_did(
    start_archiving, start_empty, database_url, clock, clocked_redis
):
    wire = await start_archiving(database_url=database_url)
    archived, deleted, brought_back = [await closed_match(wire, 401) for _ in range(3)]
    export = await wire.export(brought_back)
    await wire.delete(deleted)
    await wire.delete(brought_back)
    await import_file(wire, export)
    clock.advance(600)
    await left_redis(clocked_redis, archived)
    in_both = await closed_match(wire)
    await results_once(wire, 4)
    running = await wire.started("franchise", players=3, turn_seconds=30, unlisted=True)
    await talk_until(wire, running, 400)
    guest = await as_guest(wire)
    content, contents = await back_up(wire)
    assert (contents.results, contents.archived_matches) == (4, 3)

    other = await start_empty()
    assert (await restore(other, content, size=777)).live_matches == 1
    assert await other.results() == await wire.results()
    assert await who(other, guest) == await who(wire, guest)
    assert await pages_of(other, as_operator=True) == await pages_of(wire, as_operator=True)
    for table in (archived, brought_back, in_both):
        assert await other.export(table) == await wire.export(table)
    assert await other.events(running, running.tokens[1]) == await wire.events(
        running, running.tokens[1]
    )
    with fails("UNKNOWN_MATCH"):
        await other.get(deleted)
    clock.advance(31)
    await logged(other.redis, running, 401)


async def test_a_bad_file_restores_nothing_and_a_good_one_still_can(
    start_archiving, start_empty, database_url
):
    source = await start_empty()
    await closed_lobbies(source, 250)
    await results_once(source, 250)
    await source.started()
    content, _ = await back_up(source)
    wire = await start_archiving(database_url=database_url)
    late = len(content) - 100
    for bad, reason, saying in (
        (b"", "MALFORMED_MESSAGE", "empty"),
        (b"\x89TFM" + content[4:], "MALFORMED_MESSAGE", "not a Tablefold backup"),
        (content[:11] + b"\x09" + content[12:], "NEWER_FORMAT", "Upgrade"),
        (content[:late], "MALFORMED_MESSAGE", "cut off"),
        (content[: -len(backup_file.encode(backup_file.End(501)))], "MALFORMED_MESSAGE", "cut off"),
        (content[:late] + b"???" + content[late + 3 :], "MALFORMED_MESSAGE", "damaged"),
        (content[:12] + b"\xff" * 8, "MALFORMED_MESSAGE", "damaged"),
        (content + content, "MALFORMED_MESSAGE", "damaged"),
    ):
        with fails(reason, saying):
            await restore(wire, bad)
        assert await wire.results() == [] and await listed(wire) == []
    await restore(wire, content)
    assert len(await listed(wire)) == 251


async def test_a_restore_that_falls_silent_or_hangs_up_lets_archiving_go_on(
    start_archiving, monkeypatch
):
    monkeypatch.setattr(uploads, "SILENCE_SECONDS", 0.5)
    wire = await start_archiving()
    with fails("INVALID_REQUEST", "No piece came"):
        async for _ in wire.admin.Restore(metadata=AS_OPERATOR):
            pass
    hung_up = wire.admin.Restore(metadata=AS_OPERATOR)
    await hung_up.read()
    hung_up.cancel()
    await closed_match(wire)
    await results_once(wire, 1)


async def test_a_caller_who_hangs_up_during_the_commit_still_gets_the_live_matches(
    start_archiving, start_empty, monkeypatch
):
    source, wire = await start_empty(), await start_archiving()
    table = await source.started()
    content, _ = await back_up(source)
    is_committing, may_commit, commit = threading.Event(), threading.Event(), Connection.commit

    def slow_commit(connection):
        is_committing.set()
        may_commit.wait(30)
        commit(connection)

    monkeypatch.setattr(Connection, "commit", slow_commit)
    call = wire.admin.Restore(iter([admin_pb2.RestoreRequest(chunk=content)]), metadata=AS_OPERATOR)
    await soon(is_committing.is_set)
    call.cancel()
    await wire.lobby.ListGames(lobby_pb2.ListGamesRequest())
    may_commit.set()

    async def has_it():
        return await listed(wire) == [table.id]

    await eventually(has_it, seconds=10)


async def test_only_an_empty_server_is_restored_into(start_archiving, start_empty):
    content, _ = await back_up(await start_empty())
    wire = await start_archiving()
    table = await wire.started()
    with fails("INVALID_REQUEST", table.id):
        await restore(wire, content)
    await wire.delete(await abort(wire, table))
    with fails("INVALID_REQUEST", "has 1 results"):
        await restore(wire, content)


async def test_a_damaged_log_is_copied_as_it_is(start_archiving, start_empty, clocked_redis):
    wire = await start_archiving()
    damaged, sound = await wire.started(), await wire.started()
    with clocked_redis.client() as client:
        client.xdel(log_key(damaged.id), "2-0")
    other = await start_empty()
    await restore(other, (await back_up(wire))[0])
    assert await other.get(sound) == await wire.get(sound)
    with fails("LOG_DAMAGED", "Event 2"):
        await other.get(damaged)


async def test_without_a_database_the_flag_is_named(start_clocked):
    wire = await start_clocked(admin_key=ADMIN_KEY)
    for call in (back_up(wire), restore(wire, b"x"), import_file(wire, b"x")):
        with fails("NO_DATABASE", "--database-url"):
            await call
