"""Looking back over a match."""

import re
from dataclasses import replace

import pytest
from playwright.async_api import expect

from tablefold.api.v1.match_pb2 import BOT_LEVEL_RANDOM
from tests.page.visitor import PHONE
from tests.support.playing import finished

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def table_of(visitor):
    """Each thing that is drawn, with its words."""
    return await visitor.locator("[data-id]").evaluate_all(
        "all => all.map(each => [each.dataset.id, each.ariaLabel])"
    )


async def test_a_replay_is_scrubbed_stepped_and_played(site, wire, visit):
    table = await finished(wire, "franchise", 6, seed=1)
    ann = await visit(site.url)
    await ann.go(f"replay/{table.id}")
    scrubber, position = ann.get_by_role("slider"), ann.locator(".position")
    last = int(await scrubber.get_attribute("max"))
    assert last > 100, "the page fetches a hundred events at a time"
    opening = await table_of(ann)

    box = await scrubber.bounding_box()
    await ann.mouse.move(box["x"] + 5, middle := box["y"] + box["height"] / 2)
    await ann.mouse.down()
    await ann.mouse.move(box["x"] + box["width"], middle, steps=10)
    await ann.mouse.up()
    await expect(ann.locator(".ending")).to_contain_text((await wire.closed(table)).outcome.text)
    await ann.press("Step back")
    await expect(position).to_have_text(f"{last} of {last + 1}")
    await expect(ann.locator(".ending")).to_have_count(0)

    await scrubber.fill("0")
    await expect(ann.locator(".caption")).to_contain_text("The match starts.")
    assert await table_of(ann) == opening
    await ann.press("Play")
    await expect(position).not_to_contain_text(re.compile("^[12] of"))


async def test_a_link_opens_the_same_moment_through_the_same_eyes(site, wire, visit):
    table = await finished(wire, "franchise", 3, seed=2)
    ann, bo = await visit(site.url), await visit(site.url)
    await ann.go(f"replay/{table.id}?at=40")
    await expect(ann.locator(".caption")).not_to_be_empty()
    await expect(ann.locator(".hand")).to_have_count(0)
    async with ann.slow_answer("ListEvents") as is_asked:
        await ann.get_by_label("Eyes").select_option("1")
        await is_asked.wait()
        await ann.get_by_label("Eyes").select_option("2")
        await expect(ann.locator(".hand .piece").first).to_be_visible()

    await ann.press("Share")
    link = await ann.get_by_label("A link to this moment").input_value()
    assert link.endswith("eyes=2"), "the last choice wins, though the first is answered later"
    await bo.goto(link)
    await expect(bo.locator(".position")).to_have_text(await ann.locator(".position").inner_text())
    assert await table_of(bo) == await table_of(ann)


async def test_a_running_match_is_shown_only_through_a_spectators_eyes(site, wire, visit):
    table = await wire.started("franchise", 3)
    ann = await visit(site.url, PHONE)
    await ann.go(f"replay/{table.id}?eyes=all")
    await expect(ann.get_by_label("Eyes").locator("option")).to_have_text(["A spectator"])
    await expect(ann.locator(".hand")).to_have_count(0)


async def test_a_replay_opens_its_secrets_when_the_match_closes(start_site, visit):
    site = start_site("--grace-seconds", "4")
    ann = await visit(site.url)
    await ann.set_up("soldier-spy", "Play against bots")
    await ann.menu("Resign", confirm="Resign")
    await ann.get_by_role("link", name="Replay").press("Enter")
    await ann.get_by_label("Eyes").select_option("all")
    await expect(ann.locator(".playing-card > .face:not(.back)")).to_have_count(32)


async def test_the_download_is_the_export(site, wire, visit):
    table = await finished(wire, "soldier-spy", seed=1)
    await wire.closed(table)
    ann = await visit(site.url)
    await ann.go(f"replay/{table.id}")
    await ann.press("Share")
    async with ann.expect_download() as saving:
        await ann.press("Download the match")
    download = await saving.value
    assert download.suggested_filename == f"soldier-spy-{table.id}.tfm"
    assert (await download.path()).read_bytes() == await wire.export(table)


async def test_play_from_here_seats_the_visitor_at_the_same_table(site, wire, visit):
    table = await finished(wire, "franchise", 3, seed=2)
    ann = await visit(site.url)
    await ann.go(f"replay/{table.id}?at=8&eyes=2")
    await expect(ann.locator(".hand .piece").first).to_be_visible()
    hand = await ann.locator(".hand .piece").all_inner_texts()
    await ann.press("Play from here")
    await expect(ann.get_by_label("Seat 2")).to_have_value("me")
    await ann.get_by_label("Seat 1").select_option("BOT_LEVEL_RANDOM")
    await ann.get_by_label("Seat 3").select_option("friend")
    await ann.press("Start")

    await expect(ann.locator(".mark.own")).to_be_visible()
    await expect(ann.button("Start")).to_be_disabled()
    await ann.get_by_label("The kind of bot").select_option("BOT_LEVEL_RANDOM")
    await ann.press("Add a bot")
    await expect(ann.locator(".hand .piece")).to_contain_text(hand, use_inner_text=True)
    fork = (await wire.get(replace(table, id=ann.match_id))).match
    assert [player.bot for player in fork.players] == [BOT_LEVEL_RANDOM, 0, BOT_LEVEL_RANDOM]
    await ann.get_by_role("link", name="an earlier match, at event 8").click()
    await ann.wait_for_url(f"**/replay/{table.id}?at=8")
