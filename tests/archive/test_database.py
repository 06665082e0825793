"""A database that is away, full or the wrong one loses nothing, and stops no play."""

import asyncio
import gc
import sqlite3
import threading

import pytest
import redis
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, text

from tablefold.api.v1 import lobby_pb2, match_pb2
from tablefold.service import Settings, StartError, running_server
from tablefold.service.archive import database, drivers, schema
from tests.archive.steps import (
    abort,
    closed_lobbies,
    closed_match,
    is_in_redis,
    left_redis,
    listed,
    results_once,
)
from tests.support.clock import soon
from tests.support.postgres import PostgresProcess
from tests.support.redis_setups import metric
from tests.support.wire import ADMIN_KEY, Table, Wire, fails, new_token


def connection_to(url):
    return create_engine(url.replace("postgresql:", "postgresql+psycopg:")).begin()


async def metric_reaches(wire, line):
    (name, value), port = line.split(), wire.server.metrics_address.rpartition(":")[2]
    await soon(lambda: metric(port, name) == int(value), line)


async def test_the_migrations_make_the_schema(start_archiving, database_url):
    await start_archiving(database_url=database_url)
    with connection_to(database_url) as connection:
        context = MigrationContext.configure(
            connection, opts={"version_table": "tablefold_version"}
        )
        assert context.get_current_revision() == str(schema.VERSION)
        assert compare_metadata(context, schema.metadata) == []


@pytest.mark.parametrize(("fault", "cure"), [("kill", "start"), ("pause", "resume")])
async def test_while_postgresql_is_away_play_goes_on_and_closed_matches_wait(
    start_archiving, clock, clocked_redis, caplog, fault, cure
):
    with PostgresProcess() as postgres:
        settings = {"database_url": postgres.new_database(), "archive_after_seconds": 0}
        wire = await start_archiving(metrics_port=0, **settings)
        request = lobby_pb2.CreateMatchRequest(game="mad", host_token=new_token(), request_id="1")
        created = await wire.lobby.CreateMatch(request)
        old = await abort(wire, Table(created.match.match_id, created.host_token, {}, created))
        await left_redis(clocked_redis, old)

        getattr(postgres, fault)()
        new, lobby = await closed_match(wire), await wire.create()
        await metric_reaches(wire, "database_up 0")
        await metric_reaches(wire, "archive_backlog 1")
        assert await wire.export(new) and is_in_redis(clocked_redis, new)
        assert await listed(wire, status=match_pb2.MATCH_STATUS_LOBBY) == [lobby.id]
        for call in (
            lambda: wire.get(old),
            lambda: wire.lobby.CreateMatch(request),
            lambda: wire.delete(new),
            lambda: listed(wire),
            wire.results,
        ):
            with fails("STORE_UNAVAILABLE", "database"):
                await call()
        assert "The database can't be used" in caplog.text

        getattr(postgres, cure)()
        await metric_reaches(wire, "database_up 1")
        clock.advance(10)
        await left_redis(clocked_redis, new)
        assert [each.match.match_id for each in await wire.results()] == [old.id, new.id]
        assert (await wire.lobby.CreateMatch(request)).match.commitment == created.match.commitment
        await metric_reaches(wire, "archive_backlog 0")


async def test_a_server_starts_before_its_database_and_never_logs_its_password(
    start_archiving, clocked_redis, caplog
):
    with PostgresProcess() as postgres:
        url = postgres.new_database().replace("tablefold@", "tablefold:s%40cret@")
        postgres.stop()
        wire = await start_archiving(database_url=url, archive_after_seconds=0)
        table = await closed_match(wire)
        postgres.start()
        await left_redis(clocked_redis, table)
    assert "refused" in caplog.text and "cret" not in caplog.text


async def test_a_full_database_is_named_and_still_read(
    start_archiving, clock, clocked_redis, monkeypatch, caplog
):
    most_pages, connect = 16, drivers.Sqlite.connect

    def connect_to_a_small_one(driver):
        raw = connect(driver)
        raw.execute(f"PRAGMA max_page_count = {most_pages}")
        return raw

    monkeypatch.setattr(drivers.Sqlite, "connect", connect_to_a_small_one)
    wire = await start_archiving(archive_after_seconds=0)
    old = await closed_match(wire)
    await left_redis(clocked_redis, old)
    large = await closed_lobbies(wire, 40, game="domination")
    await soon(lambda: "database or disk is full" in caplog.text)
    with fails("STORE_FULL", "database is full"):
        await wire.delete(await closed_match(wire, 1000))
    assert await wire.export(old)
    most_pages = 1_000_000
    clock.advance(10)
    await left_redis(clocked_redis, *large)
    assert {each.id for each in large} <= {each.match.match_id for each in await wire.results()}


@pytest.mark.parametrize(
    ("condition", "reason"), [("disk_full", "STORE_FULL"), ("io_error", "STORE_UNAVAILABLE")]
)
async def test_a_write_that_postgresql_fails_halfway_is_named_and_loses_nothing(
    start_archiving, shared_postgres, clock, clocked_redis, caplog, condition, reason
):
    """A trigger raises PostgreSQL's own error, once the result's row has been written."""
    url = shared_postgres.new_database()
    wire = await start_archiving(database_url=url, archive_after_seconds=0)
    old = await closed_match(wire)
    await left_redis(clocked_redis, old)
    with connection_to(url) as connection:
        connection.exec_driver_sql(
            "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql"
            f" AS 'BEGIN RAISE {condition}; END';"
            " CREATE TRIGGER fail BEFORE INSERT OR DELETE ON tablefold_pages"
            " EXECUTE FUNCTION fail()"
        )
    new = await closed_match(wire)
    await soon(lambda: condition in caplog.text)
    with fails(reason, "database"):
        await wire.delete(old)
    assert await wire.export(old) and len(await wire.results()) == 1
    assert is_in_redis(clocked_redis, new) and await wire.started()

    with connection_to(url) as connection:
        connection.exec_driver_sql("DROP FUNCTION fail CASCADE")
    clock.advance(10)
    await left_redis(clocked_redis, new)
    results = [(each.number, each.match.match_id) for each in await wire.results()]
    assert results == [(1, old.id), (2, new.id)] and await wire.export(new)


async def test_a_later_releases_database_is_left_alone(
    start_archiving, database_url, clock, clocked_redis, caplog
):
    settings = {"database_url": database_url, "archive_after_seconds": 0, "metrics_port": 0}
    running = await start_archiving(**settings)
    old = await closed_match(running)
    await left_redis(clocked_redis, old)
    with connection_to(database_url) as connection:
        connection.execute(text("UPDATE tablefold_version SET version_num = '99'"))
    tables = []
    for wire in (running, await start_archiving(**settings)):
        tables.append(await closed_match(wire))
        await metric_reaches(wire, "database_up 0")
        with fails("NEWER_FORMAT", "later release"):
            await wire.get(old)
        with fails("NEWER_FORMAT", "version 99"):
            await wire.results()
    assert "later release" in caplog.text
    with connection_to(database_url) as connection:
        assert connection.scalar(text("SELECT count(*) FROM tablefold_results")) == 1
        connection.execute(text(f"UPDATE tablefold_version SET version_num = '{schema.VERSION}'"))
    clock.advance(60)
    await left_redis(clocked_redis, *tables)


async def test_servers_that_share_a_redis_must_share_a_database(start_archiving, tmp_path):
    right = await start_archiving()
    wrong = await start_archiving(database_url=f"sqlite:///{tmp_path}/other.sqlite")
    await closed_match(wrong)
    with fails("NO_DATABASE", "another database"):
        await wrong.results()
    assert len(await results_once(right, 1)) == 1


async def test_a_match_that_the_database_has_lost_is_archived_again_before_it_leaves(
    start_archiving, clock, clocked_redis, tmp_path
):
    wire = await start_archiving()
    table = await closed_match(wire)
    await results_once(wire, 1)
    database = sqlite3.connect(tmp_path / "archive.sqlite")
    database.executescript(
        "".join(
            f"DELETE FROM tablefold_{name};" for name in ("results", "matches", "pages", "terms")
        )
    )
    database.close()
    clock.advance(600)
    await left_redis(clocked_redis, table)
    assert await (await start_archiving()).export(table)


@pytest.mark.parametrize(
    "url",
    [
        "mysql://me:hunter2@127.0.0.1/x",
        "postgresql://me:hunter2/x@127.0.0.1/x",
        "postgresql://me:hunter2@x@127.0.0.1/x",
        "postgresql://me:hunter2%zz@127.0.0.1/x",
        "postgresql://me:x@127.0.0.1/x?hunter2",
        "archive.sqlite",
        "sqlite://",
        "sqlite:///:memory:",
        "sqlite:////no/such/folder/archive.sqlite",
    ],
)
def test_a_url_that_cant_work_is_refused_without_being_shown(url):
    with pytest.raises(StartError, match="--database-url") as caught:
        drivers.driver_for(Settings(database_url=url))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("keys", [{"admin_key": "k", "api_key": "k"}, {"admin_key": "clé"}])
def test_an_admin_key_that_cant_work_is_refused(keys):
    with pytest.raises(StartError, match="--admin-key"):
        Settings(**keys)


async def test_a_data_folder_that_is_given_another_database_says_so(start_server, tmp_path):
    first = start_server("--archive-after-seconds", 0, redis_url="")
    async with Wire(first.address) as wire:
        await closed_match(wire)
        await results_once(wire, 1, metadata=())
    first.stop()
    second = start_server("--database-url", f"sqlite:///{tmp_path}/other.sqlite", redis_url="")
    async with Wire(second.address) as wire:
        with fails("NO_DATABASE", "another database"):
            await wire.results(())
        with redis.Redis(unix_socket_path=str(tmp_path / "data/redis.sock")) as private:
            assert private.delete("tablefold:{0}:database")
        await soon(lambda: "The database is back" in second.log())
        assert await wire.results(()) == []


async def test_a_read_that_ends_as_its_time_runs_out_spoils_no_later_one(
    shared_postgres, monkeypatch
):
    monkeypatch.setattr(database, "_READERS", 1)
    opened = database.Database(
        drivers.driver_for(Settings(database_url=shared_postgres.new_database()))
    )
    opened.note_problem(None)

    def one(connection):
        return connection.scalar(text("SELECT 1"))

    assert await opened.read(one) == 1
    opened._interrupt(*opened._readers)
    assert await opened.read(one) == 1
    await opened.close()


async def test_a_server_that_stops_leaves_all_of_sqlite_in_its_one_file(clocked_redis, tmp_path):
    stores = {"redis_url": clocked_redis.url, "database_url": f"sqlite:///{tmp_path}/site.sqlite"}
    settings = Settings(port=0, admin_key=ADMIN_KEY, grace_seconds=0, **stores)
    async with running_server(settings) as server, Wire(server.address) as wire:
        await closed_lobbies(wire, 1)
        await results_once(wire, 1)
    (tmp_path / "site.sqlite").rename(tmp_path / "moved.sqlite")
    with connection_to(f"sqlite:///{tmp_path}/moved.sqlite") as connection:
        assert connection.scalar(text("SELECT count(*) FROM tablefold_results")) == 1


async def test_a_read_that_fails_after_its_caller_has_gone_logs_no_traceback(tmp_path, caplog):
    settings = Settings(database_url=f"sqlite:///{tmp_path}/archive.sqlite")
    opened, has_gone = database.Database(drivers.driver_for(settings)), threading.Event()
    opened.note_problem(None)

    def fail(_):
        has_gone.wait()
        raise OSError("the connection was lost")

    with pytest.raises(TimeoutError):
        await asyncio.wait_for(opened.read(fail), 0.01)
    has_gone.set()
    await opened.close()
    gc.collect()
    assert "the connection was lost" not in caplog.text
