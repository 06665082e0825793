"""Each game, played on the page from its first move to its result."""

import pytest
from playwright.async_api import expect

from tests.page.visitor import GAMES, PHONE, SIZES
from tests.support.wire import Table

pytestmark = pytest.mark.asyncio(loop_scope="session")

CHOSEN = {
    # A player who picks at random is slow to end these.
    "mad": {"health": 2},
    "domination": {"max_turns": 12},
    # With no turns, a bot that moved at once would leave nothing to press.
    "takeover": {"pace": "Like a person"},
}


@pytest.mark.timeout(600)
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("game", GAMES)
async def test_a_match_is_played_to_its_end_by_pressing_pieces(site, wire, visit, game, size):
    # Pieces glide in one of the two, and must not end up covering each other.
    motion = "no-preference" if size == "phone" else "reduce"
    ann = await visit(site.url, SIZES[size], motion)
    await ann.set_up(game, "Play against bots", **{"pace": "At once"} | CHOSEN.get(game, {}))
    await ann.play_out()

    match = (await wire.get(Table(ann.match_id, "", {}, None))).match
    assert ann.pieces_picked > 0
    await expect(ann.locator(".ending h2")).to_be_in_viewport()
    await expect(ann.locator(".ending")).to_contain_text(match.outcome.text)
    await expect(ann.locator(".ending tbody tr")).to_have_count(len(match.players))
    assert await ann.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("players", [2, 10])
async def test_takeover_fits_a_phone(site, visit, players):
    ann = await visit(site.url, PHONE)
    await ann.set_up("takeover", "Play against bots", players=players)
    for _ in range(4):
        await ann.pick()
        for part in (".hand", ".boards", ".choices"):
            await expect(ann.locator(part)).to_be_in_viewport(ratio=0.99)
