"""A person at the page, who has only a mouse or a finger, and a keyboard."""

import asyncio
import random
from contextlib import asynccontextmanager

from playwright.async_api import expect

from tablefold.engine import installed_games

GAMES = [game.id for game in installed_games()]
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1280, "height": 760}}
SIZES = {"phone": PHONE, "desktop": DESKTOP}
OFFERED = "[data-pick=offered], .choice"

# Scrolls to one thing on offer, and gives a point where a press would land on it, if possible
# away from the last press, which would make it a double click. A piece that is gliding may be
# passing under another, so only one at rest counts as covered.
_AIM = """([offered, chance, last]) => {
  const all = [...document.querySelectorAll(offered)];
  const target = all[Math.floor(chance * all.length)];
  if (!target) return { isOver: document.querySelector(".ending") !== null };
  target.scrollIntoView({ block: "nearest" });
  const { x, y, width, height } = target.getBoundingClientRect();
  const points = [];
  for (const down of [0.5, 0.1, 0.9]) {
    for (const across of [0.5, 0.1, 0.9]) {
      const at = { x: x + width * across, y: y + height * down };
      const hit = document.elementFromPoint(at.x, at.y)?.closest("[data-pick], .choice");
      if (hit === target) points.push(at);
    }
  }
  const at = points.find(({ x, y }) => Math.hypot(x - last.x, y - last.y) > 20) ?? points[0];
  if (at) return { at, isPiece: "pick" in target.dataset };
  return document.getAnimations().length > 0 ? {} : { covered: target.outerHTML };
}"""

# The page's own listener came first, so by then the screen before has gone.
_GO = """(address) => new Promise((resolve) => {
  location.href = address;
  const { href } = location;
  addEventListener("hashchange", ({ newURL }) => newURL === href && resolve());
})"""


class Visitor:
    """Has the methods of Playwright's `Page`, and these."""

    def __init__(self, page, url, has_touch):
        self.page, self.site_url = page, url
        self.pieces_picked = 0
        self._press = page.touchscreen.tap if has_touch else page.mouse.click
        self._rng, self._last = random.Random(0), {"x": 0, "y": 0}

    def __getattr__(self, name):
        return getattr(self.page, name)

    @property
    def match_id(self):
        return self.url.partition("?")[0].rpartition("/")[2]

    async def goto(self, address):
        """To another address of the page that is open. Playwright's returns before it is shown."""
        assert address != self.url
        await self.evaluate(_GO, address)

    async def go(self, route):
        await self.goto(f"{self.site_url}/#/{route}")

    def button(self, name):
        return self.get_by_role("button", name=name, exact=True)

    async def press(self, name, within=None):
        """Presses a button by its key, which is never taken for half of a double click."""
        button = (within or self).get_by_role("button", name=name, exact=True)
        # Unlike a click, a key does not wait for this.
        await expect(button).to_be_enabled()
        await button.press("Enter")

    @asynccontextmanager
    async def slow_answer(self, method):
        """The next such call reaches the server, but its answer is held until the block ends.

        Gives an event that is set once the server has answered.
        """
        is_held, is_free = asyncio.Event(), asyncio.Event()

        async def hold(route):
            response = await route.fetch()
            is_held.set()
            await is_free.wait()
            await route.fulfill(response=response)

        await self.route(f"**/{method}", hold, times=1)
        yield is_held
        await is_held.wait()
        async with self.expect_request_finished(lambda each: each.url.endswith(method)):
            is_free.set()

    async def sees(self, text):
        await expect(self.get_by_text(text).locator("visible=true").first).to_be_visible()

    async def set_up(self, game, way, **chosen):
        """Fills in the game's form. `chosen` goes by the names of its fields."""
        await self.go(f"game/{game}")
        await expect(self.button(way)).to_be_visible()
        # A game with no options has nothing to unfold.
        for summary in await self.locator("summary").all():
            await summary.click()
        for name, value in chosen.items():
            if await (menu := self.locator(f"select[name={name}]")).count():
                await menu.select_option(str(value))
            else:
                await self.fill(f"input[name='option {name}']", str(value))
        await self.press(way)
        await self.wait_for_url("**/#/match/*")

    async def take_seat(self, link, name):
        await self.goto(link)
        await self.get_by_label("Your name").fill(name)
        await self.press("Take a seat")
        await expect(self.locator(".mark.own")).to_be_visible()

    async def sit(self, table, seat=1):
        """Opens a seat by its token, and waits until it has something to pick."""
        await self.go(f"match/{table.id}?token={table.tokens[seat]}")
        await expect(self.locator(OFFERED).first).to_be_visible()

    async def menu(self, item, confirm=None):
        await self.press("Menu")
        await self.press(item, self.get_by_role("dialog"))
        if confirm:
            await self.press(confirm, self.get_by_role("dialog", name="?"))

    async def pick(self):
        """Presses something on offer, once there is something. False if the match is over."""
        while True:
            aim = await self.evaluate(_AIM, [OFFERED, self._rng.random(), self._last])
            assert "covered" not in aim, aim["covered"]
            if aim.get("isOver"):
                return False
            if "at" in aim:
                self._last = aim["at"]
                await self._press(**self._last)
                self.pieces_picked += aim["isPiece"]
                return True
            await self.wait_for_selector(f"{OFFERED}, .ending", state="attached")

    async def play_out(self):
        while await self.pick():
            pass
