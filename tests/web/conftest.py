import pytest

from tests.support.login import LOGIN_FLAGS
from tests.support.processes import shared_web_server, wait_until, with_web_port
from tests.support.toy import install_toy
from tests.support.wire import ADMIN_KEY, Wire


@pytest.fixture
def start_web(start_server):
    """Starts a server of this test's own, with a `url` for its web port."""
    return lambda *flags: with_web_port(start_server, *flags)


@pytest.fixture(scope="session")
def web(tmp_path_factory, shared_redis):
    """One that many tests share. Don't stop it."""
    origins = "https://Cards.Example:443/, http://localhost:8000"
    flags = "--cors-origins", origins, "--grace-seconds", "0.1"
    with shared_web_server(tmp_path_factory.mktemp("web"), shared_redis.url, *flags) as server:
        yield server


@pytest.fixture(scope="session")
def web_app(tmp_path_factory, shared_redis):
    """A shared one that serves the page."""
    flags = "--web-app", "--cors-origins", "http://listed.example", "--grace-seconds", "0.1"
    with shared_web_server(tmp_path_factory.mktemp("app"), shared_redis.url, *flags) as server:
        wait_until(lambda: "Serving the page" in server.log())
        yield server


@pytest.fixture
async def wire(web):
    async with Wire(web.address) as connection:
        yield connection


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A shared server for frontends, with the tutorial's game, an archive, a login and guests."""
    folder = tmp_path_factory.mktemp("site")
    env = {"PYTHONPATH": str(install_toy(folder))}
    access = (*LOGIN_FLAGS, "--guests", "--admin-key", ADMIN_KEY, "--cors-origins", "*")
    flags = "--max-actions-per-second", "100000", *access
    with shared_web_server(folder, "", *flags, env=env) as server:
        yield server
