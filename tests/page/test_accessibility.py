"""axe-core, on each screen and each game's table."""

import fcntl
import subprocess

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.page.visitor import GAMES, OFFERED, SIZES
from tests.support.tools import require

pytestmark = pytest.mark.asyncio(loop_scope="session")

_GRAVE = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => impact === "serious" || impact === "critical")
  .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))"""


@pytest.fixture(scope="session")
def axe(pytestconfig):
    folder = pytestconfig.rootpath / "clients/web"
    script = folder / "node_modules/axe-core/axe.min.js"
    with (folder / "package.json").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not script.exists():
            command = [require("npm"), "ci", "--no-audit", "--no-fund", "--ignore-scripts"]
            subprocess.run(command, cwd=folder, check=True)
    return script.read_text()


@pytest_asyncio.fixture(loop_scope="session")
async def ann(site, visit, axe):
    visitor = await visit(site.url)
    await visitor.evaluate(axe)
    return visitor


async def faults(visitor):
    found = []
    for size in SIZES.values():
        await visitor.set_viewport_size(size["viewport"])
        await visitor.evaluate("new Promise(requestAnimationFrame)")
        found += await visitor.evaluate(_GRAVE)
    return found


async def check(visitor):
    found = await faults(visitor)
    assert not found, "\n".join(found)


async def test_the_lobby(ann):
    await expect(ann.get_by_role("article").first).to_be_visible()
    await check(ann)
    await ann.go("game/soldier-spy")
    await ann.locator("summary").click()
    await check(ann)
    await ann.press("Play with friends")
    await ann.press("Add a bot")
    await expect(ann.locator(".seats b")).to_have_count(2)
    await check(ann)

    await ann.evaluate("document.body.append(document.createElement('button'))")
    assert {each.split(":")[0] for each in await faults(ann)} == {"button-name"}


@pytest.mark.parametrize("game", GAMES)
async def test_a_table(ann, game):
    await ann.set_up(game, "Play against bots", pace="At once", clock="2 minutes a move")
    for _ in range(8):
        await ann.pick()
    await ann.wait_for_selector(f"{OFFERED}, .ending")
    await check(ann)


async def test_the_menu_the_result_and_the_replay(ann):
    await ann.set_up("soldier-spy", "Play against bots")
    await ann.press("Menu")
    await check(ann)
    await ann.press("Resign")
    await ann.press("Resign", ann.get_by_role("dialog", name="?"))
    await expect(ann.button("Rematch")).to_be_visible()
    await check(ann)
    await ann.get_by_role("link", name="Replay").press("Enter")
    await expect(ann.get_by_role("slider")).to_be_visible()
    await check(ann)
