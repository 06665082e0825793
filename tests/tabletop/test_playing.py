"""The guide's examples, played to their ends, forked and verified."""

import re
from pathlib import Path
from unittest.mock import patch

import pytest
from playwright.async_api import expect

from tests.cli.shell import tablefold
from tests.page.conftest import visit  # noqa: F401
from tests.page.visitor import SIZES
from tests.support.cable import dead_address
from tests.support.processes import shared_web_server
from tests.tabletop.games import EXAMPLES

SHORT = {"tic-tac-toe": {}, "hearts": {"target": 1}, "snap": {"interval": 50}}
FILES = {game: EXAMPLES / f"{game.replace('-', '_')}.py" for game in SHORT}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = *FILES.values(), *map(Path(__file__).with_name, ("go_fish.py", "liars_dice.py"))
    games = [flag for file in files for flag in ("--game", file)]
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
    if game == "tic-tac-toe":
        with dead_address() as nowhere:
            refusal = tablefold("replay", "fork", saved, *file, "--server", nowhere, code=1).err
        assert f"start one with `tablefold serve --game {FILES[game]}`." in refusal


async def test_by_presses_on_the_page(site, visit):  # noqa: F811
    for game, size in (("tic-tac-toe", "phone"), ("hearts", "phone"), ("snap", "desktop")):
        ann = await visit(site.url, SIZES[size])
        pace = "Like a person" if game == "snap" else "At once"
        await ann.set_up(game, "Play against bots", pace=pace, **SHORT[game])
        await ann.play_out()
        await expect(ann.locator(".ending h2")).to_be_in_viewport()
        assert await ann.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert ann.pieces_picked >= {"tic-tac-toe": 3, "hearts": 16, "snap": 0}[game]


async def test_a_long_list_reads_downwards_and_says_that_it_goes_on(site, visit):  # noqa: F811
    ann = await visit(site.url, SIZES["phone"])
    await ann.set_up("liars-dice", "Play against bots", players=6)
    await ann.sees("Scroll to see all 30 choices")
    first, fourth = [await ann.button(f"Quantity {each}").bounding_box() for each in (1, 4)]
    assert first["y"] < fourth["y"]
    await expect(ann.button("Quantity 1")).to_be_in_viewport(ratio=0.99)
    await ann.button("Quantity 30").tap()
    await expect(ann.button("Sixes")).to_be_in_viewport(ratio=0.99)
    await expect(ann.get_by_text("Scroll to see")).to_have_count(0)


async def test_each_seat_on_offer_has_a_button_and_a_key(site, visit):  # noqa: F811
    ann = await visit(site.url)
    await ann.set_up("go-fish", "Play against bots", players=3)
    buttons = ann.locator(".choice")
    await expect(buttons.locator("span")).to_have_text(["Bot 2", "Bot 3"])
    await ann.keyboard.press(await buttons.last.get_attribute("aria-keyshortcuts"))
    await expect(ann.locator("[data-pick=picked]")).to_contain_text("Bot 3")
