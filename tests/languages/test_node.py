"""The frontend guide's client on @grpc/grpc-js, as the page gives it, against a real server."""

import json
import shutil
from pathlib import Path

import pytest

from tablefold.api.v1.event_pb2 import EVENT_KIND_ACTION, EVENT_KIND_RESIGNED
from tablefold.api.v1.match_pb2 import MATCH_STATUS_CLOSED
from tests.support.frontend_guide import aimed, example, run, run_script
from tests.support.tools import require
from tests.support.wire import Table, Wire

HEADING = "Every game on one Play stream"
GAMES = {"domination", "franchise", "mad", "soldier-spy", "takeover"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    require("npm")
    folder = tmp_path_factory.mktemp("node")
    # The lock file decides which versions the guide's `npm install` takes.
    shutil.copytree(Path(__file__).with_name("node"), folder, dirs_exist_ok=True)
    settings = {"ignore_scripts": "true", "audit": "false", "loglevel": "error"}
    variables = {f"npm_config_{name}": value for name, value in settings.items()}
    run_script(example(HEADING, "sh"), folder, **variables)
    return folder


def play(server, folder):
    """What the client printed: the end of each game's match, and the errors of its moves."""
    code = aimed(example(HEADING, "js"), "127.0.0.1:50051", server.address)
    (folder / "every-game.mjs").write_text(code)
    lines = run([require("node"), "every-game.mjs"], folder).splitlines()
    ends = [json.loads(line) for line in lines if line.startswith("{")]
    return {end["game"]: end for end in ends}, [line for line in lines if line[0] != "{"]


async def test_it_plays_every_game_to_its_end(start_server, folder):
    server = start_server()
    ends, _ = play(server, folder)
    assert ends.keys() >= GAMES
    async with Wire(server.address) as wire:
        for end in ends.values():
            table = Table(end["matchId"], host="", tokens={}, created=None)
            match = (await wire.get(table)).match
            assert match.status == MATCH_STATUS_CLOSED
            # Only the game's own endings have standings.
            assert match.outcome.standings
            assert end["outcome"] == match.outcome.text
            assert len(end["view"]["seats"]) == len(match.players)
            (ann,) = [player.seat for player in match.players if player.name == "Ann"]
            kinds = {event.kind for event in await wire.events(table) if event.seat == ann}
            assert EVENT_KIND_ACTION in kinds and EVENT_KIND_RESIGNED not in kinds


def test_it_sends_a_move_again_after_an_error_verdict(start_server, folder):
    """Turns have no clock, so a match whose move was dropped would never reach its limit."""
    server = start_server("--max-actions-per-second", 3, "--max-events", 30)
    ends, errors = play(server, folder)
    assert ends.keys() >= GAMES
    assert any("A seat may send 3 moves a second" in line for line in errors)
