import asyncio
import random
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import aclosing, closing, suppress
from pathlib import Path

import pytest

from tablefold.api.v1 import event_pb2
from tablefold.client import AsyncClient
from tests.client.seating import log_of, play_out, start, until
from tests.support.wire import ADMIN_KEY

LEADERBOARD = Path(__file__).parents[2] / "clients" / "examples" / "leaderboard.py"
NAMES = ["Ann", "Bob", "Zoë", "\x1b[2J", "李"]
KILLS = 5


def rows(path, query):
    with closing(sqlite3.connect(path)) as database, suppress(sqlite3.OperationalError):
        return database.execute(query).fetchall()
    return []


def with_archive(folder):
    return "--database-url", f"sqlite:///{folder}/archive.sqlite", "--admin-key", ADMIN_KEY


async def archive_has(client, count):
    async with aclosing(client.watch_results()) as frames:
        async for frame in frames:
            if any(result.number >= count for result in frame.results):
                return


@pytest.mark.parametrize("has_archive", [False, True])
async def test_killed_at_random_it_ends_equal_to_a_count_from_the_logs(
    start_server, tmp_path, has_archive
):
    chance, path = random.Random(1), tmp_path / "scores.db"
    server = start_server(*with_archive(tmp_path) if has_archive else ())
    command = [sys.executable, LEADERBOARD, path, "--server", server.address]

    def counted():
        return sum(played for (played,) in rows(path, "SELECT played FROM standings"))

    async def kill_while_counting():
        before, target = counted(), chance.randint(1, 12)

        async def has_counted_some():
            return counted() >= before + target

        process = subprocess.Popen(command)
        try:
            await until(has_counted_some)
            await asyncio.sleep(chance.random() / 50)
        finally:
            process.kill()
        assert process.wait() == -9

    async with AsyncClient(server.address) as client:
        matches = [await start(client, chance.sample(NAMES, 2), seed=None) for _ in range(50)]
        await play_out(client, await start(client, ("Seeded", "Rigged")))
        for batch in range(KILLS):
            playing = (play_out(client, match) for match in matches[batch::KILLS])
            await asyncio.gather(kill_while_counting(), *playing)

        if has_archive:
            await archive_has(client, 51)
        played, won = Counter(), Counter()
        for match in matches:
            log = await log_of(client, match)
            facts = {type(fact): fact for e in log for fact in map(client.unpack, e.facts)}
            standings = facts[event_pb2.MatchEnded].outcome.standings
            for player, standing in zip(
                facts[event_pb2.MatchStarted].players, standings, strict=True
            ):
                played[player.name] += 1
                won[player.name] += standing.rank == 1

    shown = subprocess.run([*command, "--once"], capture_output=True, text=True, check=True).stdout
    assert played.total() == 100
    assert sorted(rows(path, "SELECT player, played, won FROM standings")) == sorted(
        (name, played[name], won[name]) for name in played
    )
    assert "\x1b" not in shown
    assert f"won {won['Zoë']} of {played['Zoë']}" in shown


async def test_a_failure_between_two_rows_keeps_neither_them_nor_the_cursor(start_server, tmp_path):
    path, server = tmp_path / "scores.db", start_server()
    command = [sys.executable, LEADERBOARD, path, "--server", server.address, "--once"]
    subprocess.run(command, check=True)
    async with AsyncClient(server.address) as client:
        match = await start(client, seed=None)
        await client.leave_match(match.id, match.tokens[0])

    fail = "WHEN NEW.player = 'Bob' BEGIN SELECT RAISE(FAIL, 'disk full'); END"
    rows(path, f"CREATE TRIGGER fault BEFORE INSERT ON standings {fail}")
    assert subprocess.run(command, capture_output=True, text=True).stderr == "error: disk full\n"
    rows(path, "DROP TRIGGER fault")
    subprocess.run(command, check=True)
    assert rows(path, "SELECT player, played, won FROM standings") == [("Ann", 1, 0), ("Bob", 1, 1)]


async def test_a_file_stays_with_its_stream_and_imported_matches_are_left_out(
    start_server, start_redis, tmp_path
):
    def played(name, server):
        command = [sys.executable, LEADERBOARD, tmp_path / name, "--server", server.address]
        subprocess.run([*command, "--once"], check=True)
        return rows(tmp_path / name, "SELECT DISTINCT played FROM standings")

    async def play(server):
        async with AsyncClient(server.address) as client:
            match = await start(client, seed=None)
            await client.leave_match(match.id, match.tokens[0])
            async for _ in await client.subscribe(match.id):
                pass
            return await client.export_match(match.id)

    before, elsewhere = start_server(), start_server(redis_url=start_redis().url)
    await play(before)
    assert played("old.db", before) == [(1,)]
    await play(before)
    before.stop()

    after = start_server(*with_archive(tmp_path))
    await play(after)
    async with AsyncClient(after.address, admin_key=ADMIN_KEY) as client:
        await client.admin.import_match(await play(elsewhere))
        await archive_has(client, 4)
    for name, reads_results in (("old.db", False), ("new.db", True)) * 2:
        assert played(name, after) == [(3,)]
        [(cursor,)] = rows(tmp_path / name, "SELECT cursor FROM feed")
        assert cursor.startswith("results:") == reads_results
