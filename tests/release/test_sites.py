"""A released site opens whole: from its SQLite archive, from PostgreSQL, and from its backup."""

import json
import shutil
from base64 import b64decode
from collections import defaultdict
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, NullPool, create_engine

from tablefold.api.v1 import admin_pb2, match_pb2
from tablefold.engine import audit, read_archive
from tablefold.engine.rules import registry
from tablefold.service.archive import migrations, schema
from tablefold.service.archive.packing import unpack_page
from tests.archive.steps import restore, results_once
from tests.players.steps import leaderboard, leave
from tests.release.formats import as_recorded
from tests.release.medley import Medley
from tests.release.site_recording import rematch_of
from tests.release.sites import FLAGS, SITES, contents, seat_of
from tests.support.login import signed_in
from tests.support.processes import RedisProcess
from tests.support.wire import AS_OPERATOR, Table, Wire

each_site = pytest.mark.parametrize("site", SITES, ids=lambda site: site.name)


def rows_of(site):
    """By their tables' names."""
    with create_engine(f"sqlite:///{site}/archive.sqlite", poolclass=NullPool).connect() as stored:
        (tables := MetaData()).reflect(stored)
        return {
            name: stored.execute(table.select()).mappings().all()
            for name, table in tables.tables.items()
        }


def revision_of(site):
    return rows_of(site)["tablefold_version"][0]["version_num"]


def copy_to_postgresql(site, url):
    """As that release left it: its migrations, which surface.txt keeps unedited, and its rows."""
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=NullPool)
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(migrations.__file__).parent))
        command.upgrade(config, revision_of(site))
        (tables := MetaData()).reflect(connection)
        for name, rows in rows_of(site).items():
            connection.execute(tables.tables[name].delete())
            connection.execute(tables.tables[name].insert(), rows)


def test_a_site_is_recorded():
    assert SITES and all(int(revision_of(site)) <= schema.VERSION for site in SITES)


@each_site
async def test_its_archive_and_redis_open_whole(site, database_url, tmp_path, start_server):
    shutil.copy(site / "redis.rdb", tmp_path / "dump.rdb")
    if database_url.startswith("sqlite"):
        shutil.copy(site / "archive.sqlite", tmp_path)
    else:
        copy_to_postgresql(site, database_url)
    with RedisProcess(tmp_path, "--appendonly", "no") as redis:
        server = start_server(*FLAGS, "--database-url", database_url, redis_url=redis.url)
        async with Wire(server.address) as wire:
            await is_whole_and_plays_on(wire, site)
        server.stop()


@each_site
async def test_its_backup_restores_whole(site, database_url, start_server):
    async with Wire(start_server(*FLAGS, "--database-url", database_url).address) as wire:
        await restore(wire, (site / "backup.tfb").read_bytes())
        await is_whole_and_plays_on(wire, site)


async def is_whole_and_plays_on(wire, site):
    recorded = json.loads((site / "site.json").read_text())
    was, ann = recorded["contents"], signed_in("ann")
    assert as_recorded(await contents(wire, recorded["guest_token"]), was) == was
    await wire.admin.RebuildRatings(admin_pb2.RebuildRatingsRequest(), metadata=AS_OPERATOR)
    ratings = {each.player_id: each.rating for each in await leaderboard(wire)}
    assert ratings == pytest.approx({r["player_id"]: r["rating"] for r in was["ratings"]}, abs=1e-5)

    rematch = await rematch_of(wire, recorded["rematch_of"], signed_in("bo"))
    assert rematch.id in recorded["cursors"]
    for match_id, cursor in recorded["cursors"].items():
        assert (await seat_of(wire, match_id, ann)).match.status == match_pb2.MATCH_STATUS_PLAYING
        await leave(wire, match_id, ann)
        await wire.closed(table := Table(match_id, "", {}, None))
        kept = match_pb2.Cursor(seq=cursor["seq"], mark=b64decode(cursor["mark"]))
        assert audit(read_archive(await wire.export(table)), [kept]).passed
    after = was["results"][-1]["results_cursor"]
    later = await results_once(wire, len(recorded["cursors"]), results_cursor=after)
    assert {result.match.match_id for result in later} == set(recorded["cursors"])


@pytest.fixture
def medley(monkeypatch):
    monkeypatch.setattr(registry, "_added", {"medley": Medley()})
    yield
    registry.find_game.cache_clear()


@each_site
@pytest.mark.usefixtures("medley")
def test_its_closed_matches_and_exports_verify(site):
    logs = defaultdict(list)
    for row in sorted(rows_of(site)["tablefold_pages"], key=lambda row: row["page"]):
        logs[row["listing"]] += unpack_page(row["events"])
    assert len(logs) == len(json.loads((site / "site.json").read_text())["contents"]["closed"])
    logs |= {file: read_archive(file.read_bytes()) for file in site.glob("*.tfm")}
    assert [report for report in map(audit, logs.values()) if not report.passed] == []
