"""The users' whole journey: each game is served, watched to its end, and then replayed."""

import asyncio
import os

import pytest

from tablefold.api.v1 import match_pb2
from tablefold.cli.commands.replay.browser import Browser
from tablefold.cli.commands.replay.opening import open_replay
from tablefold.client import Client
from tablefold.engine import ALL, installed_games
from tests.cli.piloting import screen_of, shown
from tests.cli.shell import tablefold

# For each game: its flags, its number of players, and the fewest events that the match must have.
MATCHES = {
    "takeover": (["--arbitration", "reaction", "-o", "max_lag_seconds=0.01"], 3, 30),
    "mad": (["--bot-level", "random", "-o", "health=100", "-o", "max_turns=360"], 2, 1001),
    "franchise": ([], 3, 50),
    "soldier-spy": ([], 2, 50),
    "domination": (
        [
            "--bot-level",
            "random",
        ],
        2,
        201,
    ),
}


def test_every_game_makes_the_journey():
    assert set(MATCHES) == {game.id for game in installed_games()}


@pytest.mark.timeout(600)
@pytest.mark.parametrize("game", MATCHES)
def test_every_command_and_viewer_agrees_by_id_and_from_the_export(
    game, server, tmp_path, monkeypatch
):
    monkeypatch.setenv("TABLEFOLD_SERVER", server.address)
    flags, players, fewest = MATCHES[game]
    bots = "--players", players, "--bots", players, "--bot-delay", 0
    match_id = tablefold("new", game, *bots, "--seed", 1, *flags).out.strip()
    place, file = tmp_path / "place", tmp_path / "match.tfm"
    watched = tablefold("watch", match_id, "--json", "--checkpoint", place)
    last = len(watched.objects)
    assert last >= fewest
    assert watched.objects[-1]["kind"] == "EVENT_KIND_CLOSED"
    assert tablefold("replay", "export", match_id, file, "--json").objects[0]["events"] == last

    def both(command, *arguments):
        served, exported = (tablefold("replay", command, t, *arguments) for t in (match_id, file))
        assert served == exported
        return served

    assert both("verify", "--checkpoint", place, "--json").objects[0]["kept_seq"] == last
    assert both("verify").out.startswith("Verified")
    assert both("log", "--as", "spectator", "--json").objects == watched.objects
    moments = sorted({1, 32, 33, 200, 201, 400, 401, 1000, 1001, last - 2} & {*range(last)})
    for viewer in ("all", "spectator", *range(1, players + 1)):
        eyes = "--as", viewer
        updates = both("browse", *eyes, "--json").objects
        assert [update["event"] for update in updates] == both("log", *eyes, "--json").objects
        assert len(both("log", *eyes).out.splitlines()) == len(updates) == last
        for seq in moments:
            assert both("show", *eyes, "--at", seq, "--json").objects == [updates[seq - 1]]
        assert f"event {last} of {last}" in both("show", *eyes).out
        assert both("diff", players + 2, last, *eyes).out
        both("races", *eyes, "--json")

    with Client(server.address) as client:
        assert client.get_match(match_id).match.outcome.standings
        views = client.list_views(match_id, viewer=match_pb2.Viewer(all=True), after_seq=last - 3)
        assert [update.cursor.seq for update in views] == [last - 2, last - 1, last]
    served, exported = (asyncio.run(stepped_back(t, last)) for t in (match_id, str(file)))
    assert served == exported


async def stepped_back(target, last):
    with open_replay(target, os.environ["TABLEFOLD_SERVER"], None) as replay:
        browser = Browser(replay, ALL, None)
        async with browser.run_test(size=(80, 24)) as pilot:
            await pilot.press("end", "left", "pageup", "left")
            await shown(browser, f"Event {last - 12} of {last},")
            return screen_of(browser)
