import pytest

from tests.support.processes import ServerProcess, free_port, wait_until
from tests.support.wire import Wire


def _with_web_port(start, *flags):
    port = free_port()
    server = start("--web-port", port, *flags)
    server.web_port, server.url = port, f"http://127.0.0.1:{port}"
    wait_until(lambda: f"Connect on 127.0.0.1:{port}" in server.log())
    return server


@pytest.fixture
def start_web(start_server):
    """Starts a server of this test's own, with a `url` for its web port."""
    return lambda *flags: _with_web_port(start_server, *flags)


@pytest.fixture(scope="session")
def web(tmp_path_factory, shared_redis):
    """One that many tests share. Don't stop it."""

    def start(*flags):
        return ServerProcess(tmp_path_factory.mktemp("web"), shared_redis.url, *flags).start()

    origins = "https://Cards.Example:443/, http://localhost:8000"
    server = _with_web_port(start, "--cors-origins", origins, "--grace-seconds", "0.1")
    yield server
    server.stop()
    assert "Traceback" not in server.log()


@pytest.fixture
async def wire(web):
    async with Wire(web.address) as connection:
        yield connection
