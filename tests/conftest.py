import os
from contextlib import ExitStack

import pytest

from tests.support.processes import RedisProcess, ServerProcess

# Bots that never pause outrun the limit for people, and no test needs a long wait after the end.
QUICK = ("--max-actions-per-second", "100000", "--grace-seconds", "0.3")


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    """Keeps remembered tokens and private Redis data out of the user's real folders."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("TABLEFOLD_")]:
            patch.delenv(name)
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
    with ServerProcess(tmp_path_factory.mktemp("server"), shared_redis.url, *QUICK) as process:
        yield process


@pytest.fixture
def start_redis(tmp_path_factory):
    with ExitStack() as stack:
        yield lambda *flags: stack.enter_context(
            RedisProcess(tmp_path_factory.mktemp("redis"), *flags)
        )


@pytest.fixture
def start_server(tmp_path, start_redis):
    """Starts servers of this test's own, which share a Redis of its own unless given another.

    `redis_url=""` asks for the server's private Redis.
    """
    ours = []

    def start(*flags, redis_url=None, env=None):
        if redis_url is None:
            ours[:] = ours or [start_redis()]
            redis_url = ours[0].url
        return stack.enter_context(ServerProcess(tmp_path, redis_url, *QUICK, *flags, env=env))

    with ExitStack() as stack:
        yield start
