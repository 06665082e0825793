"""clients/typescript, built from the .proto files and played in headless Chromium."""

import json
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import event_pb2, lobby_pb2, match_pb2
from tablefold.bots.takeover import TakeoverBot
from tablefold.engine import Chance
from tests.support.tools import require
from tests.support.wire import Table, Wire, eventually, talk, unpack

ROOT = Path(__file__).parents[2]
MARKUP = "<img src=x onerror=alert(1)><b>Zoë 象</b>"
UNHURRIED = takeover.Config(trigger_seconds=60, treaty_seconds=60)

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def chromium():
    return require("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def built(chromium, tmp_path_factory):
    """A fresh copy of the frontend, installed and built, with only .proto files beside it."""
    require("node")
    npm, root = require("npm"), tmp_path_factory.mktemp("frontend")
    folder = root / "clients/typescript"
    made = shutil.ignore_patterns("node_modules", "gen", "dist", "*.py*", "__pycache__")
    for part in ("proto", "clients/typescript"):
        shutil.copytree(ROOT / part, root / part, ignore=made)
    for command in ("ci --no-audit --no-fund --ignore-scripts", "run build"):
        done = subprocess.run([npm, *command.split()], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    shutil.copy(Path(__file__).with_name("browser.mjs"), folder)
    return folder


@pytest.fixture(scope="module")
def origin(built):
    handler = partial(SimpleHTTPRequestHandler, directory=built / "public")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{files.server_port}"
        files.shutdown()


@pytest.fixture(scope="module")
def browser(built, chromium):
    command, pipe = ["node", "browser.mjs", chromium], subprocess.PIPE
    with subprocess.Popen(command, cwd=built, stdin=pipe, stdout=pipe, encoding="utf-8") as process:
        yield process


class Tab:
    """Has the methods that browser.mjs offers."""

    _numbers = count()

    def __init__(self, browser):
        self._browser, self._number = browser, next(self._numbers)

    def __getattr__(self, method):
        def call(*arguments):
            print(json.dumps([self._number, method, *arguments]), file=self._browser.stdin)
            self._browser.stdin.flush()
            answer = json.loads(self._browser.stdout.readline())
            assert "error" not in answer, answer["error"]
            return answer["value"]

        return call

    def wait_for_event(self, seq):
        self.waitFor(f'#feed li[value="{seq}"]')

    def feed(self):
        return self.texts("#feed li")[::-1]

    def token(self):
        return self.evaluate("Object.entries(sessionStorage).find(([key]) => key != 'name')[1]")


@pytest.fixture
def site(start_web, origin):
    return start_web("--cors-origins", origin)


@pytest.fixture
def open_tab(browser, origin, site):
    tabs = []

    def open_tab(match_id=None):
        tabs.append(tab := Tab(browser))
        tab.goto(f"{origin}/?server={site.url}" + (f"&match={match_id}" if match_id else ""))
        return tab

    yield open_tab
    for tab in tabs:
        crashes = tab.crashes()
        tab.close()
        assert crashes == []


@pytest.fixture
async def wire(site):
    async with Wire(site.address) as connection:
        yield connection


async def bot_moves(wire, table, seat):
    if legal := [unpack(action) for action in await wire.legal(table, seat)]:
        view = unpack((await wire.update_at(table, table.tokens[seat], seat=seat)).view)
        choice = TakeoverBot().choose(seat, view, legal, True, Chance.from_seed(0))
        await wire.act(table, seat, choice.action)


async def page_moves(wire, table, page):
    """Captures if it can, and otherwise presses the first button."""
    page.wait_for_event(seq := (await wire.head(table)).seq)
    if page.texts("#actions button"):
        page.click("#actions " + (".contested" if page.texts(".contested") else "button"))
        page.wait_for_event(seq + 1)


async def test_a_match_against_bots_outlives_a_reload_a_lost_answer_and_a_restart(
    site, wire, open_tab
):
    # The bots take turns with the page, so that every run plays the same match.
    table = await wire.create(players=3, seed=1, config=UNHURRIED)
    await wire.join(table, name="<script>alert(2)</script>")
    await wire.join(table)
    page, spectator = open_tab(table.id), open_tab(table.id)
    page.fill("#name", MARKUP)
    page.click("#join")
    page.waitFor(".hand .card")

    page.loseNextAnswer()
    await page_moves(wire, table, page)

    async def was_sent_twice():
        return len(page.submitted()) == 2

    await eventually(was_sent_twice, "a retry")
    assert len(set(page.submitted())) == 1

    await wire.submit(table, 1, talk("<i>hello</i>"))
    page.fill("#words", "<u>hi</u>")
    page.press("#words", "Enter")
    spectator.waitFor("#feed li:has-text('<u>hi</u>')")

    for lap in count():
        if lap == 1:
            page.reload()
        if lap == 2:
            page.wait_for_event((await wire.head(table)).seq)
            site.kill()
            page.click("#actions button")
            page.waitFor("#connection:has-text('Reconnecting')")
            before = len(page.feed())
            site.start()
            # The move that was made while the server was down is not lost.
            page.waitFor(f"#feed li:nth-child({before + 1})")
            await wire.channel.channel_ready()
        for moves in (
            partial(page_moves, wire, table, page),
            *(partial(bot_moves, wire, table, seat) for seat in (1, 2)),
        ):
            if not (is_over := (await wire.get(table)).match.HasField("outcome")):
                await moves()
        if is_over:
            break
    assert lap > 2

    assert (await wire.closed(table)).outcome.reason == "DECK_EMPTY"
    for tab, token in ((page, page.token()), (spectator, "")):
        events = await wire.events(table, token, viewer={"seat": 3 if token else 0})
        tab.wait_for_event(events[-1].seq)
        assert tab.feed() == [event.text for event in events if event.text]
        assert tab.textContent("#status").startswith("Game over.")
        assert tab.texts(".seat b") == ["<script>alert(2)</script>", "Seat 2", MARKUP]
        assert tab.texts("main :is(img, script, i, u, b b, li b)") == []
        assert tab.textContent("#connection") == tab.textContent("#problem") == ""
    assert spectator.texts(".hand .card") == []

    events = await wire.events(table, page.token(), viewer={"seat": 3})
    moves = [e.move for e in events if e.seat == 3 and e.kind == event_pb2.EVENT_KIND_ACTION]
    contested = takeover.Assassinate | takeover.Slap
    timed = {(isinstance(unpack(m.action), contested), m.reaction_micros > 0) for m in moves}
    assert timed == {(True, True), (False, False)}


async def test_one_click_starts_a_match_against_the_servers_bots(wire, open_tab):
    page = open_tab()
    page.fill("#name", MARKUP)
    page.fill("#players", "999")
    page.click("#play-people")
    page.waitFor("#problem:has-text('999')")
    page.fill("#players", "3")
    page.dblclick("#play-bots")
    page.waitFor("#feed li:has-text('turns')")
    assert page.texts(".seat.mine b") == [MARKUP]

    (match_id,) = parse_qs(urlsplit(page.url()).query)["match"]
    players = (await wire.get(Table(match_id, "", {}, None))).match.players
    assert [player.bot for player in players] == [0, *[match_pb2.BOT_LEVEL_SENSIBLE] * 2]
    page.click("#home")
    page.waitFor("#matches a")
    assert page.texts("#matches p") == [", ".join(player.name for player in players)]


async def test_a_spectator_follows_every_game(wire, open_tab):
    games = (await wire.lobby.ListGames(lobby_pb2.ListGamesRequest())).games
    assert len(games) > 1
    for game in games:
        table = await wire.started(game.game, game.min_players)
        page = open_tab(table.id)
        page.waitFor("#table :is(dd, .seat)")
        assert page.textContent("#title") == game.title
        await wire.order(table, abort={})
        page.waitFor("#status:has-text('Game over')")
        assert page.textContent("#problem") == ""
