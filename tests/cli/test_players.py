"""Guests and verified players at the command line, and the example of a site's backend."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tablefold.api.v1 import match_pb2
from tablefold.cli.config import guests
from tablefold.cli.config.tokens import forget
from tablefold.client import AsyncClient, Client
from tests.cli.examples import ROOT
from tests.cli.piloting import screen_of, shown, sitting_at, until
from tests.cli.shell import answering, spawned, tablefold
from tests.support.login import AUDIENCE, LOGIN_FLAGS, SECRET, token_of
from tests.support.processes import ServerProcess
from tests.support.wire import ADMIN_KEY

EXAMPLES = ROOT / "clients" / "examples"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    flags = (*LOGIN_FLAGS, "--guests", "--grace-seconds", 0, "--admin-key", ADMIN_KEY)
    with ServerProcess(tmp_path_factory.mktemp("site"), "", *flags) as process:
        yield process


@pytest.fixture(autouse=True)
def state(site, tmp_path, monkeypatch):
    monkeypatch.setenv("TABLEFOLD_SERVER", site.address)
    monkeypatch.setenv("TABLEFOLD_STATE_DIR", str(tmp_path / "state"))
    return tmp_path / "state"


def resign_in_lines(match_id, *flags):
    return answering("resign\nyes\n", "play", match_id, *flags).out


def once_archived(client, match_id):
    for frame in client.watch_results():
        if any(result.match.match_id == match_id for result in frame.results):
            return


def test_two_names_queue_play_and_play_again_as_two_guests(state):
    with spawned("queue", "Domination", "--name", "Ann\x1b[2J", "--json") as ann:
        assert "Waiting for a table of 2" in ann.stderr.readline()
        match_id = tablefold("queue", "domination", "--name", "Bo").out.strip()
        assert json.loads(ann.communicate(timeout=60)[0])["match_id"] == match_id
    assert {path.stat().st_mode & 0o777 for path in state.rglob("*.jsonl")} == {0o600}
    listed = tablefold("matches", "--mine").out
    assert (listed.count(match_id), listed.count("YOUR TURN"), listed.count("\x1b")) == (2, 1, 0)
    assert not tablefold("matches", "--mine", "--game", "mad").out
    assert "Say which" in tablefold("play", match_id, code=2).err

    mine = tablefold("matches", "--mine", "--json").objects
    [mover] = [each for each in mine if each.get("your_turn")]
    assert "Say which" in tablefold("dry-run", match_id, "Pass", code=2).err
    for seat in (1, 2):
        code = 0 if seat == mover["seat"] else 1
        answer = tablefold("dry-run", match_id, "Pass", "--seat", seat, "--json", code=code)
        assert ("refused" in answer.objects[0]) == bool(code)
    with spawned("matches", "--mine", "--follow") as following:
        assert all(match_id in following.stdout.readline() for _ in range(2))
        assert "Result:" in resign_in_lines(match_id, "--seat", mover["seat"])
        assert any("rank 2 of 2" in line for line in following.stdout)

    [offer] = tablefold("rematch", match_id, "--seat", 1, "--json").objects
    assert (offer["seat"], offer["match"]["status"]) == (2, "MATCH_STATUS_LOBBY")
    assert tablefold("rematch", match_id, "--seat", 2).out.strip() == offer["match_id"]
    assert "Too late" in tablefold("rematch", match_id, "--name", "Bo", "--decline", code=1).err


def test_ctrl_c_leaves_the_queue():
    with spawned("queue", "franchise", "--name", "Ann") as ann:
        ann.stderr.readline()
        ann.send_signal(signal.SIGINT)
        assert (ann.wait(60), ann.stderr.read()) == (130, "You have left the queue.\n")
    [alone] = tablefold("queue", "franchise", "--bots-after", 0, "--json").objects
    assert sum("bot" not in player for player in alone["match"]["players"]) == 1


def test_a_guest_is_kept_for_one_server_renewed_when_old_and_replaced_when_unknown(
    site, server, state
):
    def queue(*flags):
        [found] = tablefold("queue", "mad", "--bots-after", 0, "--json", *flags).objects
        return found["match"]["players"][found["seat"] - 1]["player_id"]

    first = queue()
    [path] = state.rglob("*.jsonl")
    assert queue("--server", f"localhost:{site.port}") == first
    assert "not signed in" in tablefold("matches", "--mine", "--server", server.address, code=1).err
    entry = json.loads(path.read_text())
    path.write_text(json.dumps(entry | {"since_seconds": 0}) + "\n[]\n{")
    assert queue() == first and guests.known(site.address)[0].since_seconds > 0
    path.write_text(json.dumps(entry | {"token": entry["token"][:-5]}))
    assert queue() != first


def test_verified_players_need_no_remembered_token_and_are_rated_apart_from_namesakes(
    site, tmp_path, monkeypatch
):
    (tmp_path / "rated.toml").write_text("rated = true")
    new = ("new", "domination", "--verified-only", "--config", tmp_path / "rated.toml")
    match_id = tablefold(*new).out.strip()
    tablefold("play", match_id, code=1)
    tokens = {name: token_of(name, name=f"{name}\x1b[2J") for name in ("ann", "bo")}
    with (
        Client(site.address, player_token=tokens["ann"]) as ann,
        Client(site.address, player_token=tokens["bo"]) as bo,
        Client(site.address) as anyone,
    ):
        ann.join_match(match_id)
        bo.join_match(match_id)
        [mine] = ann.players.list_my_matches()
        loser, winner = ("ann", "bo") if mine.your_turn else ("bo", "ann")
        monkeypatch.setenv("TABLEFOLD_PLAYER_TOKEN", tokens[loser])
        assert "Result:" in resign_in_lines(match_id)
        faked = tablefold("new", "domination", "--rated").out.strip()
        anyone.join_match(faked, player_id=winner)
        anyone.leave_match(faked, anyone.join_match(faked, player_id=loser).token)
        for each in (match_id, faked):
            once_archived(anyone, each)

    _, *rows = tablefold("ratings", "Domination").out.splitlines()
    assert [row.split()[4] for row in rows] == [winner, loser] and "\x1b" not in "".join(rows)
    assert tablefold("ratings", "domination", "--player", loser, "--json").objects[0]["rank"] == 2
    rebuilt = tablefold("admin", "rebuild-ratings", "--admin-key", ADMIN_KEY).out
    assert rebuilt == "Rebuilt 2 ratings from 1 rated match.\n"

    scores = tmp_path / "scores.db"
    with closing(sqlite3.connect(scores)) as released, released:
        released.execute(
            "CREATE TABLE standings (game, player, played, won, UNIQUE (game, player))"
        )
        released.execute("INSERT INTO standings VALUES ('domination', ?, 5, 5)", [winner])
    board = subprocess.check_output([sys.executable, EXAMPLES / "leaderboard.py", scores, "--once"])
    lines = [" ".join(line.split()[1:]) for line in board.decode().splitlines()]
    assert {f"{winner} won 6 of 6", f"{winner} won 1 of 1 verified"} <= set(lines)


def test_a_signed_in_player_replays_a_private_match_from_their_own_seat(site):
    match_id = tablefold("new", "takeover", "--spectators", "nobody").out.strip()
    forget(match_id)
    as_bo = "--player-token", token_of("bo")
    with Client(site.address) as ann, Client(site.address, player_token=as_bo[1]) as bo:
        ann.join_match(match_id)
        bo.join_match(match_id, "Bo")
        assert "no spectators" in tablefold("replay", "show", match_id, code=1).err
        assert "seen by seat 2" in tablefold("replay", "show", match_id, *as_bo).out
        tablefold("replay", "show", match_id, "--as", 1, *as_bo, code=1)
        bo.leave_match(match_id)
        list(bo.subscribe(match_id))
    assert tablefold("replay", "verify", match_id, *as_bo).out.startswith("Verified")


async def test_the_table_shows_who_is_connected_and_offers_a_rematch(site):
    async with AsyncClient(site.address) as client:
        match_id = (await client.create_match("domination")).match.match_id
        bo = (await client.join_match(match_id, "[red]Bo")).token
        async with sitting_at(client, match_id, name="Ann") as (table, pilot):
            await shown(table, "Away: [red]Bo")
            async with await client.subscribe(match_id, bo) as there:
                await shown(table, "Connected: [red]Bo")
                await there.resign()
            await shown(table, "r rematch")
            assert "Away" not in screen_of(table)
            await pilot.press("n")
            await client.players.agree_to_rematch(match_id, bo)
            await shown(table, "Rematch offered by [red]Bo.")
            await pilot.press("r")
            await until(lambda: table.seat.rematch)
        assert table.seat.rematch.status == match_pb2.MATCH_STATUS_PLAYING


def test_the_example_backend_takes_two_users_to_a_leaderboard_and_a_rematch(start_server):
    keys = {"TABLEFOLD_JWT_SECRET": SECRET, "TABLEFOLD_API_KEY": "the key of the site's backend"}
    login = ("--jwt-issuer", "my-site", "--jwt-audience", AUDIENCE)
    server = start_server(*login, redis_url="", env=os.environ | keys)
    command = [sys.executable, EXAMPLES / "site_backend.py", "--server", server.address]
    out = subprocess.check_output(command, env=os.environ | keys, text=True, timeout=120)
    *notices, result, first, second, rematch = out.splitlines()
    assert set(notices) == {f"To {name}: it is your turn." for name in ("Ann", "Bo")}
    assert result == "Result: The opponent has left the match."
    assert first.startswith("1. Ann") and second.startswith("2. Bo")
    with Client(server.address) as client:
        again = client.get_match(rematch.split()[-1].rstrip(".")).match
    assert again.settings.rated and again.status == match_pb2.MATCH_STATUS_PLAYING
