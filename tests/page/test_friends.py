"""A private table: its link, its host's orders, and what its players can say."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.page.visitor import PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")

MARKUP = "<img src=x><b>Zoë 象</b>"


async def hosting(visit, site, game="soldier-spy", **chosen):
    """The host of a new table, and the link that they would send."""
    ann = await visit(site.url)
    await ann.get_by_label("Your name").fill("Ann")
    await ann.set_up(game, "Play with friends", **chosen)
    return ann, await ann.get_by_label("Send this link").input_value()


async def playing(visit, site, name="Bo", **chosen):
    ann, link = await hosting(visit, site, **chosen)
    bo = await visit(site.url, PHONE)
    await bo.take_seat(link, name)
    await ann.press("Start")
    for each in (ann, bo):
        await expect(each.locator(".felt")).to_be_visible()
    return ann, bo


@pytest.mark.timeout(600)
async def test_two_play_by_a_link_while_a_third_watches_through_a_restart(start_site, visit):
    site = start_site()
    ann, bo = await playing(visit, site, game="mad", health=1, max_turns=10)
    cy = await visit(site.url)
    await cy.goto(ann.url)
    await expect(cy.locator(".mark.here")).to_have_count(2)
    players = asyncio.gather(ann.play_out(), bo.play_out())
    await expect(cy.locator(".log p").nth(8)).to_be_attached()

    site.kill()
    await cy.sees("Reconnecting")
    assert await cy.locator(".ending").count() == 0
    site.start()
    await players

    standings = await cy.locator(".ending tbody").text_content()
    for each in (ann, bo):
        assert (await each.locator(".ending tbody").text_content()).replace("you", "") == standings
    await expect(cy.locator(".alerts")).to_be_empty()
    watched = await cy.locator(".log p").all_text_contents()
    await cy.reload()
    await expect(cy.locator(".log p")).to_have_text(watched)


async def test_a_table_is_listed_only_if_its_host_asks(start_site, visit):
    site = start_site()
    await hosting(visit, site, "mad")
    host, _ = await hosting(visit, site, "franchise", audience="Everyone: list it on this site")
    stranger = await visit(site.url)
    await expect(stranger.get_by_label("Open tables").locator("b")).to_have_text(["Franchise"])

    await stranger.get_by_label("Open tables").get_by_role("link").click()
    await stranger.press("Take a seat")
    await expect(host.locator(".seats b")).to_have_text(["Ann", "Guest"])
    async with host.slow_answer("ManageMatch"):
        await host.press("Add a bot")
        await expect(host.locator(".seats b")).to_have_count(3)
        await host.press("Start")
        await expect(host.locator(".felt")).to_be_visible()
    watcher = await visit(site.url)
    await watcher.get_by_label("Matches to watch").get_by_role("link").click()
    await expect(watcher.locator(".mat")).to_have_count(3)


async def test_a_table_without_spectators_can_be_joined_but_not_watched(site, visit):
    ann, _ = await playing(visit, site, audience="Nobody")
    stranger = await visit(site.url)
    await stranger.goto(ann.url)
    await stranger.sees("This match has no spectators")


async def test_the_host_removes_a_player_and_cancels_the_table(site, visit):
    ann, link = await hosting(visit, site, players=3)
    bo, cy = await visit(site.url), await visit(site.url)
    await cy.goto(link)
    await cy.get_by_label("Your name").fill("Cy ")
    await bo.take_seat(link, "Bo")
    await expect(cy.locator(".seats b")).to_have_count(2)
    await expect(cy.get_by_label("Your name"), "a redraw spares what is typed").to_have_value("Cy ")
    await cy.press("Take a seat")
    await expect(cy.locator(".mark.own")).to_be_visible()
    await ann.press("Remove Bo")
    await ann.press("Remove", ann.get_by_role("dialog"))
    await bo.sees("The host has removed you")
    await bo.get_by_role("link", name="All games").click()
    await bo.sees("You have no match in progress.")

    await cy.press("Leave the table")
    await cy.sees("Pick a game")
    await expect(ann.locator(".seats b")).to_have_text(["Ann"])
    await cy.take_seat(link, "Cy")
    await ann.press("Cancel the table")
    await ann.press("Cancel it")
    await cy.sees("No result")


async def test_a_seat_outlasts_its_tab_and_is_in_every_tab(site, visit):
    ann, bo = await playing(visit, site)
    await bo.close()
    await ann.sees("○ away")

    # A browser has six connections to a site, for all of its tabs.
    for _ in range(7):
        tab = await bo.context.new_page()
        await tab.goto(site.url)
        await tab.get_by_label("My matches").get_by_role("link").click()
        await expect(tab.locator(".mat:has(.mark.own)")).to_contain_text("Bo")
    await ann.sees("● here")


async def test_names_and_talk_stay_text(site, visit):
    ann, zoe = await playing(visit, site, name=MARKUP)
    await zoe.press("Talk")
    await zoe.get_by_label("Say something").fill(MARKUP)
    await zoe.press("Send")
    await expect(ann.locator(".talk bdi")).to_have_text([MARKUP, MARKUP])
    await expect(ann.locator(".mat > .heading > .title")).to_have_text(["Ann", MARKUP])
    assert await ann.locator("img").count() == 0

    await ann.menu(f"Mute {MARKUP}")
    await zoe.sees("The host has muted you.")


async def test_after_a_resignation_both_agree_to_a_rematch(site, visit):
    ann, bo = await playing(visit, site)
    first = ann.match_id
    async with bo.slow_answer("Rematch") as has_looked:
        await bo.menu("Resign", confirm="Resign")
        await expect(ann.locator(".ending h2")).to_have_text("You win")
        await expect(bo.locator(".ending h2")).to_have_text("Ann wins")
        await has_looked.wait()
        await bo.press("Rematch")
    await ann.sees("Bo would like a rematch.")
    await ann.press("Rematch")
    for each in (ann, bo):
        await each.wait_for_url(lambda url: first not in url)
        await expect(each.locator(".ending")).to_have_count(0)
        await expect(each.locator(".mat .mark.own")).to_be_visible()
    assert ann.match_id == bo.match_id


async def test_clocks_run_and_stand_still_in_a_pause(site, visit):
    ann, bo = await playing(visit, site, clock="10 minutes each, and 5 seconds a turn")
    running = bo.locator(".mat .clock[data-deadline]")
    await expect(running.first).to_contain_text("9:5")
    await ann.menu("Pause the match")
    await bo.sees("The host has paused the match.")
    await expect(running).to_have_count(0)
    await expect(bo.locator(".mat .clock")).to_have_count(2)
