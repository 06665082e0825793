"""Odd screens, quick fingers and other edges."""

import time

import pytest
from playwright.async_api import expect

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tests.page.visitor import PHONE
from tests.support.coups import CONFIG, way_to_a_coup

pytestmark = pytest.mark.asyncio(loop_scope="session")

SIDEWAYS = {**PHONE, "viewport": {"width": 720, "height": 340}}


async def test_a_phone_on_its_side_shows_the_table_and_the_hand(site, wire, visit):
    table = await wire.started(seed=3)
    await wire.act(table, 1, takeover.DeclareWar())
    ann = await visit(site.url, SIDEWAYS)
    await ann.sit(table)
    for part in (".boards .playing-card", ".hand", ".choices"):
        await expect(ann.locator(part)).to_be_in_viewport(ratio=0.99)


class Finger:
    """Lands and lifts at stated times, so that a slow machine doesn't change the gesture."""

    def __init__(self, session):
        self.session, self.start = session, time.time()

    async def land(self, target, seconds):
        box = await target.bounding_box()
        await self._send("touchStart", [{"x": box["x"] + 20, "y": box["y"] + 20}], seconds)

    async def lift(self, seconds):
        await self._send("touchEnd", [], seconds)

    async def _send(self, kind, points, seconds):
        event = {"type": kind, "touchPoints": points, "timestamp": self.start + seconds}
        await self.session.send("Input.dispatchTouchEvent", event)


async def test_a_slap_counts_right_after_a_tap(site, wire, visit):
    seed, _ = way_to_a_coup(2, decisive=False)
    table = await wire.started(seed=seed, config=CONFIG)
    ann = await visit(site.url, PHONE)
    await ann.sit(table)
    finger = Finger(await ann.context.new_cdp_session(ann.page))
    await finger.land(ann.button("Declare war"), 0)
    await finger.lift(0.05)
    await finger.land(ann.locator(".racing"), 0.3)
    await expect(ann.locator(".log")).to_contain_text("slaps")


async def test_a_large_table_is_set_up_on_a_phone_in_a_players_words(site, visit):
    ann = await visit(site.url, PHONE)
    await ann.go("game/takeover")
    await ann.locator("summary").click()
    await ann.select_option("select[name=players]", "10")
    await ann.fill("input[name='option decks']", "4.5")
    await ann.press("Play with friends")
    await ann.sees("needs a whole number")
    await ann.fill("input[name='option decks']", "4")
    await ann.press("Play with friends")
    await expect(ann.button("Start")).to_be_in_viewport(ratio=0.99)


async def test_a_name_from_right_to_left_is_kept_apart_from_the_words_round_it(site, visit):
    ann = await visit(site.url)
    await ann.get_by_label("Your name").fill("محمد")
    await ann.set_up("takeover", "Play against bots")
    await expect(ann.locator(".log")).to_contain_text("\u2068محمد\u2069 takes seat")
