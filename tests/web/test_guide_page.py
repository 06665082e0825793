"""The page that opens docs/writing-a-frontend.md, in headless Chromium."""

import random
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tablefold.api.v1 import event_pb2, lobby_pb2
from tests.support.frontend_guide import aimed, example
from tests.support.wire import Table, Wire, move

MARKUP = "<img src=x onerror=alert(1)><b>Zoë 象</b>"
ACTION = event_pb2.EVENT_KIND_ACTION
PICKABLE = "#choices button, #table [role=button]"


@pytest.fixture(scope="module")
def origin(project, site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    page = example("A page that plays every game", "html")
    (folder / "index.html").write_text(aimed(page, "http://127.0.0.1:8080", site.url))
    (folder / "node_modules").symlink_to(project / "node_modules")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{files.server_port}"
        files.shutdown()


@pytest.fixture
async def wire(site):
    async with Wire(site.address) as connection:
        yield connection


@pytest.fixture
async def open_tab(chromium):
    """Opens an address in a tab with storage of its own. An uncaught error there fails the test."""
    crashes = []

    async def open_tab(address):
        tab = await chromium.new_page()
        tab.set_default_timeout(60_000)
        tab.on("pageerror", lambda error: crashes.append(error.message))
        tab.on("dialog", lambda dialog: dialog.accept(dialog.default_value))
        await tab.goto(address)
        return tab

    yield open_tab
    assert crashes == []


async def click_or_answer(wire, table, page, rng):
    """Clicks something if the page has anything to pick, and otherwise moves for another seat."""
    if await page.evaluate(f"""{{
      const all = document.querySelectorAll("{PICKABLE}");
      all[{rng.randrange(1000)} % all.length]?.click();
      all.length;
    }}"""):
        return
    events = await wire.events(table)
    await page.wait_for_selector(
        f'#feed li[value="{max(each.seq for each in events if each.text)}"]'
    )
    seat = rng.choice(list(table.tokens))
    if not await page.locator(PICKABLE).all_text_contents() and (
        legal := await wire.legal(table, seat)
    ):
        # This may be refused, if a move of the page's is on its way.
        await wire.submit(table, seat, move(rng.choice(legal), await wire.head(table)))


async def seats_that_acted(wire, table):
    return [each.seat for each in await wire.events(table) if each.kind == ACTION]


@pytest.mark.timeout(600)
async def test_it_draws_and_plays_every_game(wire, origin, open_tab):
    games = (await wire.lobby.ListGames(lobby_pb2.ListGamesRequest())).games
    assert len(games) == 6
    page = await open_tab(origin)
    for game in games:
        table = await wire.create(game.game, players=game.min_players, seed=1)
        for seat in range(2, game.min_players + 1):
            await wire.join(table, seat=seat)
        await page.goto(f"{origin}/?{game.game}#{table.id}")
        await page.click("text=Take a seat")
        await page.wait_for_selector("#table")
        rng = random.Random(0)
        while (await seats_that_acted(wire, table)).count(1) < 3:
            await click_or_answer(wire, table, page, rng)

        await wire.order(table, abort={})
        outcome = (await wire.closed(table)).outcome
        events = await wire.events(table)
        await page.wait_for_selector(f'#feed li[value="{events[-1].seq}"]')
        assert await page.text_content("#status") == outcome.text
        assert await page.locator(PICKABLE).all_text_contents() == []


async def test_a_button_starts_a_match_whose_seat_outlasts_a_reload(wire, origin, open_tab):
    page = await open_tab(origin)
    await page.fill("#name", MARKUP)
    await page.click("#games button:text-is('Toy')")
    await page.wait_for_selector(PICKABLE)
    table = Table(page.url.partition("#")[2], "", {}, None)
    spectator = await open_tab(page.url)
    await spectator.wait_for_selector("#table")

    await page.reload()
    await page.click(PICKABLE)
    await spectator.wait_for_selector("#feed li:has-text('Zoë 象</b> plays')")
    assert (await wire.get(table)).match.players[0].name == MARKUP
    assert await spectator.locator(PICKABLE).all_text_contents() == []
    for tab in (page, spectator):
        assert await tab.locator("img, li b, b b").all_text_contents() == []
        assert await tab.text_content("#problem") == ""
