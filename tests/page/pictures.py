"""Makes the README's pictures: `python -m tests.page.pictures`, from the project's root."""

import asyncio
import random
from tempfile import TemporaryDirectory

from tests.page.visitor import DESKTOP, PHONE
from tests.support.browser import open_chromium
from tests.support.playing import play_one_move
from tests.support.processes import shared_web_server
from tests.support.wire import Wire

NAMES = ("Ann", "Bo", "Cy", "Di")
# The game, its seed, the moves to make first, and the screen.
PICTURES = {"desktop": ("mad", 2, 260, DESKTOP), "phone": ("franchise", 1, 53, PHONE)}


async def draw(browser, server, name):
    game, seed, moves, size = PICTURES[name]
    async with Wire(server.address) as wire:
        table, rng = await wire.create(game, players=len(NAMES), seed=seed), random.Random(seed)
        for each in NAMES:
            await wire.join(table, name=each)
        for _ in range(moves):
            await play_one_move(wire, table, rng)
        offers = {seat: len(await wire.legal(table, seat)) for seat in table.tokens}
    for seat in sorted(offers, key=offers.get):
        page = await browser.new_page(**size, reduced_motion="reduce")
        await page.goto(f"{server.url}/#/match/{table.id}?token={table.tokens[seat]}")
        await page.wait_for_selector(".felt")
    await page.wait_for_selector(".mark.away", state="detached")
    await page.screenshot(path=f"docs/web-{name}.png")


async def main():
    flags = "--web-app", "--max-actions-per-second", "100000"
    with TemporaryDirectory() as folder, shared_web_server(folder, "", *flags) as server:
        async with open_chromium() as browser:
            for name in PICTURES:
                await draw(browser, server, name)


if __name__ == "__main__":
    asyncio.run(main())
