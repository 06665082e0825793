import asyncio
import random
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from tablefold.api.v1 import event_pb2
from tablefold.client import AsyncClient
from tests.client.seating import log_of, play_out, start, until

LEADERBOARD = Path(__file__).parents[2] / "clients" / "examples" / "leaderboard.py"
NAMES = ["Ann", "Bob", "Zoë", "\x1b[2J", "李"]
KILLS = 5


def rows(path, query):
    with closing(sqlite3.connect(path)) as database, suppress(sqlite3.OperationalError):
        return database.execute(query).fetchall()
    return []


async def test_killed_at_random_it_ends_equal_to_a_count_from_the_logs(start_server, tmp_path):
    chance, path, server = random.Random(1), tmp_path / "scores.db", start_server()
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
