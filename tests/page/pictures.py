"""Makes the README's pictures: `python -m tests.page.pictures`, from the project's root."""

import asyncio
import random
from functools import partial
from tempfile import TemporaryDirectory

from playwright.async_api import async_playwright

from tests.page.visitor import DESKTOP, PHONE
from tests.support.playing import play_one_move
from tests.support.processes import ServerProcess, with_web_port
from tests.support.tools import BROWSERS, require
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


def start(folder, *flags):
    return ServerProcess(folder, "", "--max-actions-per-second", "100000", *flags).start()


async def main():
    with TemporaryDirectory() as folder:
        server = with_web_port(partial(start, folder), "--web-app")
        try:
            async with async_playwright() as playwright:
                browser = await playwright.chromium.launch(executable_path=require(*BROWSERS))
                for name in PICTURES:
                    await draw(browser, server, name)
        finally:
            server.stop()


if __name__ == "__main__":
    asyncio.run(main())
