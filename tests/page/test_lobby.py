"""Finding a game, and somebody to play it with."""

import pytest
from playwright.async_api import expect

from tablefold.api.v1.match_pb2 import BOT_LEVEL_RANDOM
from tablefold.client import AsyncClient, Client
from tests.page.visitor import GAMES
from tests.support.login import LOGIN_FLAGS, token_of
from tests.support.wire import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_every_game_is_offered_with_its_rules_and_credit(site, visit):
    ann = await visit(site.url)
    await expect(ann.get_by_role("article")).to_have_count(len(GAMES))
    await ann.get_by_label("Takeover!").get_by_role("link", name="Rules").click()
    await ann.sees("Design: Kevin Saddi")
    await expect(ann.locator(".rule").first).to_contain_text("card")


async def test_a_double_click_starts_one_match_against_the_chosen_bots(site, visit):
    ann = await visit(site.url)
    await expect(ann.locator("option:checked")).to_have_text("Default bot")
    await ann.get_by_label("The kind of bot").select_option("Random bot")
    await ann.get_by_label("Franchise").get_by_text("Play against bots").dblclick()
    await expect(ann.locator(".mat")).to_have_count(3)
    with Client(site.address) as client:
        players = client.get_match(ann.url.rpartition("/")[2]).match.players
    assert [each.bot for each in players if each.bot] == [BOT_LEVEL_RANDOM] * 2
    await ann.get_by_label("All games").click()
    await expect(ann.get_by_label("My matches").get_by_role("link")).to_have_count(1)
    await expect(ann.get_by_label("My matches")).to_contain_text("your turn")


async def test_a_quick_match_of_signed_in_players_reaches_the_leaderboard(start_site, visit):
    site = start_site(*LOGIN_FLAGS, redis_url="")
    ann, bo = [await visit(site.url) for _ in range(2)]
    for each, name in ((ann, "Ann"), (bo, "Bo")):
        await each.go(f"?login={token_of(name.lower(), name=name)}")
        await each.sees(f"Signed in as {name}")
        assert "login" not in each.url
        await each.get_by_label("Domination").get_by_text("Quick match").click()
    await expect(bo.locator(".mat .mark.own")).to_be_visible()
    await bo.menu("Resign", confirm="Resign")
    await ann.sees("You win")

    async with AsyncClient(site.address) as client:

        async def ratings():
            return [each async for each in client.players.list_ratings("domination")]

        await eventually(ratings, "the ratings")
    names = ann.get_by_label("Leaderboard").locator("td:nth-child(2)")
    await ann.go("game/domination")
    await expect(names).to_have_text(["Ann", "Bo"])


async def test_a_login_is_kept_when_the_next_address_follows_at_once(site, visit):
    ann = await visit(site.url)
    routes = [f"#/?login={token_of('ann', name='Ann')}", "#/game/mad"]
    await ann.evaluate("(routes) => routes.forEach((each) => (location.hash = each))", routes)
    await ann.sees("Set up a table")
    await ann.sees("Signed in as Ann")


async def test_a_visitor_who_leaves_while_a_match_starts_is_not_pulled_back(site, visit):
    ann = await visit(site.url)
    async with ann.slow_answer("JoinMatch") as is_seated:
        await ann.press("Play against bots", ann.get_by_label("Franchise"))
        await is_seated.wait()
        await ann.go("game/mad")
    await ann.get_by_role("link", name="Tablefold").click()
    await expect(ann.get_by_label("My matches")).to_contain_text("Franchise")
    await ann.go_back()
    assert ann.url.endswith("#/game/mad")


async def test_a_player_can_stop_looking(site, visit):
    ann = await visit(site.url)
    await ann.go("queue/mad")
    await ann.sees("Looking for opponents")
    await ann.press("Stop looking")
    await ann.sees("You have no match in progress.")


async def test_a_bad_link_is_explained_in_a_players_words(site, visit):
    ann = await visit(site.url)
    for route, words in {
        "match/nonesuch": "There is no such match.",
        "game/chess": "This site doesn't have that game.",
        "replay/<b>": "There is no such match.",
        "game/%": "This site doesn't have that game.",
        "game/take%6Fver": "Set up a table",
        f"?login={token_of('ann', exp=1)}": "Your sign-in has run out.",
        "match/": "There is no such match.",
    }.items():
        await ann.go(route)
        await ann.sees(words)
