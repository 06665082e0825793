import gc
import os
from contextlib import AsyncExitStack, ExitStack

import pytest

from tablefold.service import Settings
from tablefold.service.server import serving
from tests.support.browser import open_chromium
from tests.support.clock import ManualClock
from tests.support.postgres import PostgresProcess
from tests.support.processes import ForkedServer, RedisProcess, ServerProcess
from tests.support.typescript import installed_project
from tests.support.wire import ADMIN_KEY, Wire

# Bots that never pause outrun the limit for people, and no test needs a long wait after the end.
QUICK = ("--max-actions-per-second", "100000", "--grace-seconds", "0.3")
# A server that shares the test's event loop must not take a busy test for a silent Redis.
PATIENT = {"redis_timeout_seconds": 60}


def pytest_configure():
    # As the command does. At the default, collections take a twelfth of the time in Python.
    gc.set_threshold(20_000)


def pytest_collection_finish():
    # Or each full collection would walk every module and test again.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    """Keeps remembered tokens and private Redis data out of the user's real folders."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("TABLEFOLD_")]:
            patch.delenv(name)
        # The tests start hundreds of processes, which would each compile all that they import.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        for name in ("XDG_STATE_HOME", "XDG_DATA_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def shared_redis(tmp_path_factory):
    with RedisProcess(tmp_path_factory.mktemp("redis")) as process:
        yield process


@pytest.fixture(scope="session")
def server(tmp_path_factory, shared_redis):
    """A server that many tests share. Don't stop it."""
    folder, flags = tmp_path_factory.mktemp("server"), (*QUICK, "--admin-key", ADMIN_KEY)
    with ServerProcess(folder, shared_redis.url, *flags) as process:
        yield process


@pytest.fixture(scope="session")
def shared_postgres():
    """Don't stop it. `new_database()` gives the URL of an empty database."""
    with PostgresProcess("fsync=off") as process:
        yield process


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/archive.sqlite"
    return request.getfixturevalue("shared_postgres").new_database()


@pytest.fixture
def start_redis(tmp_path_factory):
    with ExitStack() as stack:
        yield lambda *flags: stack.enter_context(
            RedisProcess(tmp_path_factory.mktemp("redis"), *flags)
        )


@pytest.fixture
def start_server(request, tmp_path, start_redis):
    """Starts servers of this test's own, which share a Redis of its own unless given another.

    `redis_url=""` asks for the server's private Redis.
    """
    ours = []
    kind = ServerProcess if request.node.get_closest_marker("unforked") else ForkedServer

    def start(*flags, redis_url=None, env=None):
        if redis_url is None:
            ours[:] = ours or [start_redis()]
            redis_url = ours[0].url
        return stack.enter_context(kind(tmp_path, redis_url, *QUICK, *flags, env=env))

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="session")
def project(tmp_path_factory, worker_id):
    """A folder with the packed TypeScript client installed. All workers share it."""
    ours = tmp_path_factory.getbasetemp()
    return installed_project((ours if worker_id == "master" else ours.parent) / "typescript")


@pytest.fixture
async def chromium():
    async with open_chromium() as browser:
        yield browser


@pytest.fixture
def clock():
    return ManualClock()


@pytest.fixture
def clocked_redis(start_redis):
    """The Redis of the servers on `clock`. In a shared one, they would fire others' deadlines."""
    return start_redis()


@pytest.fixture
async def start_clocked(clock, clocked_redis):
    """Starts servers on `clock`, given `Settings`. Gives a `Wire` to each, with its `server`.

    They run in the test's own event loop, so the test must not block it while it waits for them.
    """

    async def start(**settings):
        settings = Settings(port=0, redis_url=clocked_redis.url, **PATIENT | settings)
        server = await stack.enter_async_context(serving(settings, clock))
        wire = await stack.enter_async_context(Wire(server.address))
        wire.server = server
        return wire

    async with AsyncExitStack() as stack:
        yield start


@pytest.fixture
async def clocked(start_clocked):
    """A `Wire` to a server on `clock`, with the usual settings."""
    return await start_clocked()
