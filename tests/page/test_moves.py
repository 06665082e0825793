"""How a press or a key becomes a move, and only the move that was meant."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import event_pb2
from tests.page.visitor import DESKTOP, OFFERED, PHONE
from tests.support.coups import at_a_coup

pytestmark = pytest.mark.asyncio(loop_scope="session")

PIECES = "[data-pick=offered]"
GLIDES = """() => {
  const animate = Element.prototype.animate;
  window.glides = 0;
  Element.prototype.animate = function (frames, options) {
    glides += "transform" in frames;
    return animate.call(this, frames, options);
  };
}"""


async def in_battle(wire):
    """A match of Takeover in which seat 1 holds several cards that it can play."""
    table = await wire.started(seed=3)
    await wire.act(table, 1, takeover.DeclareWar())
    return table


async def moves_made(wire, table):
    return [each for each in await wire.events(table) if each.kind == event_pb2.EVENT_KIND_ACTION]


async def test_a_pick_can_be_taken_back(site, wire, visit):
    table = await wire.started("franchise", 3)
    ann = await visit(site.url)
    await ann.sit(table)
    picked = ann.locator("[data-pick=picked]")
    for target, key in ((ann.button("Back"), "Enter"), (picked.last, "Escape")):
        await ann.locator(f".felt {PIECES}").first.press("Enter")
        # The square, and the card in the hand that names it.
        await expect(picked).to_have_count(2)
        await target.press(key)
        await expect(picked).to_have_count(0)
    assert await moves_made(wire, table) == []


async def test_a_match_can_be_played_by_keyboard_and_keeps_the_focus(site, visit):
    ann = await visit(site.url)
    await ann.set_up("franchise", "Play against bots", pace="At once", rounds=3)
    await expect(ann.locator(PIECES).first).to_be_visible()
    while not await ann.locator(f":focus:is({OFFERED})").count():
        await ann.keyboard.press("Tab")
    while not await ann.locator(".ending").count():
        await expect(ann.locator(".table :focus")).to_have_count(1)
        await ann.keyboard.press("ArrowRight")
        await ann.keyboard.press("Enter")
        await ann.wait_for_selector(f"{OFFERED}, .ending")
    await expect(ann.locator(".ending")).to_be_focused()


@pytest.mark.parametrize(("motion", "does_glide"), [("no-preference", True), ("reduce", False)])
async def test_pieces_glide_unless_motion_is_reduced(site, wire, visit, motion, does_glide):
    ann = await visit(site.url, reduced_motion=motion)
    await ann.sit(await in_battle(wire))
    await ann.evaluate(GLIDES)
    lines = await ann.locator(".log p").count()
    await ann.locator(f".hand {PIECES}").first.press("Enter")
    await expect(ann.locator(".log p").nth(lines)).to_be_attached()
    assert (await ann.evaluate("glides") > 0) == does_glide


@pytest.mark.parametrize("way", ["tap", "key", "double click"])
async def test_one_gesture_plays_one_card(site, wire, visit, way):
    table = await in_battle(wire)
    ann = await visit(site.url, PHONE if way == "tap" else DESKTOP)
    await ann.sit(table)
    card, lines = ann.locator(f".hand {PIECES}").first, await ann.locator(".log p").count()
    if way == "tap":
        await card.tap()
    elif way == "key":
        await ann.keyboard.press(await card.get_attribute("aria-keyshortcuts"))
    else:
        await card.dblclick()
    await expect(ann.locator(".log p").nth(lines)).to_be_attached()
    await expect(ann.locator(".log p")).to_have_count(len(await wire.events(table)) - 1)
    await ann.menu("Resign", confirm="Resign")
    await expect(ann.locator(".ending")).to_be_visible()
    assert len(await moves_made(wire, table)) == 2


async def test_a_slap_goes_as_the_button_goes_down_and_the_loser_is_told(site, wire, visit):
    table, _ = await at_a_coup(wire, 2)
    ann, bo = await visit(site.url), await visit(site.url)
    is_flowing = asyncio.Event()
    is_flowing.set()

    def slow_line(socket):
        async def pass_on(message):
            await is_flowing.wait()
            socket.send(message)

        socket.connect_to_server().on_message(pass_on)

    await bo.route_web_socket("**", slow_line)
    await bo.reload()
    await ann.sit(table, 1)
    await bo.sit(table, 2)
    is_flowing.clear()
    await ann.locator(".racing").hover()
    await ann.mouse.down()
    await expect(ann.locator(".log")).to_contain_text("slaps")
    await bo.keyboard.press("s")
    is_flowing.set()
    margin = r"by [1-9][.0-9]* (ms|seconds)"
    await bo.sees(re.compile(f"beat you to it, {margin}"))

    await ann.go(f"replay/{table.id}")
    await ann.locator(".races").get_by_text(re.compile(margin)).press("Enter")
    await expect(ann.locator(".caption")).to_contain_text("slaps")


async def test_a_phone_is_scrolled_to_the_pieces_on_offer(site, visit):
    ann = await visit(site.url, PHONE)
    await ann.set_up("franchise", "Play against bots", pace="At once", invest_every=1)
    for role in (".hand .fan:first-child", ".felt"):
        await ann.locator(f"{role} {PIECES}").first.evaluate("piece => piece.click()")
    companies = ann.locator(f".counter{PIECES}")
    await expect(companies.last).to_be_in_viewport(ratio=0.99)
