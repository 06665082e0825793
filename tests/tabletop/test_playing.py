"""The guide's examples, played to their ends, forked and verified."""

import re
from unittest.mock import patch

import pytest
from playwright.async_api import expect

from tests.cli.shell import tablefold
from tests.page.conftest import visit  # noqa: F401
from tests.page.visitor import SIZES
from tests.support.processes import shared_web_server
from tests.tabletop.games import EXAMPLES

SHORT = {"tic-tac-toe": {}, "hearts": {"target": 1}, "snap": {"interval": 50}}
FILES = {game: EXAMPLES / f"{game.replace('-', '_')}.py" for game in SHORT}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    games = [flag for file in FILES.values() for flag in ("--game", file)]
    flags = "--web-app", "--grace-seconds", "0.1", *games
    with shared_web_server(tmp_path_factory.mktemp("site"), "", *flags) as server:
        yield server


@pytest.mark.parametrize("game", SHORT)
def test_in_the_terminal_and_on_from_a_fork(site, game, tmp_path, forget_games):
    where, file = ("--server", site.address), ("--game", FILES[game])
    options = [f"-o{name}={value}" for name, value in SHORT[game].items()]
    (answers := tmp_path / "answers").write_text("1\n" * 100)
    with answers.open() as typed, patch("sys.stdin", typed):
        played = tablefold("play", FILES[game], *options, "--bot-delay", 0.02, *where).out
    assert re.search(r"^Result: .*\n  1\. ", played, re.MULTILINE)
    match_id = re.search(r"match (\w+)\.", played)[1]
    tablefold("watch", match_id, "--from-now", *where)
    tablefold("replay", "export", match_id, saved := tmp_path / "match.tfm", *where)

    forget_games()
    at, seats = (50, 4) if game == "hearts" else (7 if game == "tic-tac-toe" else 30, 2)
    forking = "--at", at, "--redeal", "--bots", seats, "--bot-delay", 0
    fork = tablefold("replay", "fork", saved, *file, *forking, *where).out.strip()
    assert "Result: " in tablefold("watch", fork, *where).out
    for each in (saved, fork):
        assert tablefold("replay", "verify", each, *file, *where).out.startswith("Verified: ")


async def test_by_presses_on_the_page(site, visit):  # noqa: F811
    for game, size in (("tic-tac-toe", "phone"), ("hearts", "phone"), ("snap", "desktop")):
        ann = await visit(site.url, SIZES[size])
        pace = "Like a person" if game == "snap" else "At once"
        await ann.set_up(game, "Play against bots", pace=pace, **SHORT[game])
        await ann.play_out()
        await expect(ann.locator(".ending h2")).to_be_in_viewport()
        assert await ann.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert ann.pieces_picked >= {"tic-tac-toe": 3, "hearts": 16, "snap": 0}[game]
