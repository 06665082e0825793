"""The tests here share one Chromium, which belongs to the session's event loop.

So each file has a mark for that loop, and each async fixture asks for it too.
"""

from functools import partial

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.page.visitor import DESKTOP, Visitor
from tests.support.browser import open_chromium
from tests.support.login import LOGIN_FLAGS
from tests.support.processes import shared_web_server, with_web_port
from tests.support.wire import Wire

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def start_site(start_server):
    def start(*flags, **options):
        return with_web_port(partial(start_server, **options), "--web-app", *flags)

    return start


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One that many tests share, with guests and a login. Don't stop it."""
    flags = "--web-app", *LOGIN_FLAGS, "--guests", "--grace-seconds", "0.1"
    with shared_web_server(tmp_path_factory.mktemp("site"), "", *flags) as server:
        yield server


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def shared_chromium():
    async with open_chromium() as browser:
        yield browser


@pytest_asyncio.fixture(loop_scope="session")
async def chromium(shared_chromium):
    yield shared_chromium
    for context in shared_chromium.contexts:
        await context.close()


@pytest_asyncio.fixture(loop_scope="session")
async def wire(site):
    async with Wire(site.address) as connection:
        yield connection


@pytest.fixture
def visit(chromium):
    """Opens a site in a browser with storage of its own.

    The test fails if the page throws, breaks its content security policy, or asks another host.
    """
    faults = []

    # With no graphics card, most of a test's time would go on drawing motion.
    async def visit(url, size=DESKTOP, reduced_motion="reduce", **options):
        context = await chromium.new_context(**size, reduced_motion=reduced_motion, **options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda each: faults.append(each.error.stack))
        context.on("console", lambda each: "Policy" in each.text and faults.append(each.text))
        context.on("request", lambda each: url in each.url or faults.append(each.url))
        visitor = Visitor(await context.new_page(), url, size.get("has_touch"))
        await visitor.page.goto(f"{url}/#/")
        return visitor

    yield visit
    assert faults == []
