"""A Redis whose clock is stepped, by libfaketime."""

import asyncio
import subprocess
import time

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import play_pb2
from tests.support.processes import wait_until
from tests.support.redis_setups import ask, valkey_process
from tests.support.tools import require
from tests.support.wire import Wire, talk


@pytest.fixture
def stepped(tmp_path):
    """A Redis, and a function that sets its clock so many seconds from the true time."""
    command = [require("faketime"), "-m", "-f", "+0", "printenv", "LD_PRELOAD"]
    library = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    # The allocator of Debian's Redis asks the time before libfaketime is ready.
    offset, redis = tmp_path / "offset", valkey_process(tmp_path / "redis")
    redis.env = {
        "LD_PRELOAD": library,
        "FAKETIME_TIMESTAMP_FILE": str(offset),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }

    def probes():
        return ask(redis, "INFO", "commandstats")["cmdstat_time"]["calls"]

    def step(seconds):
        (tmp_path / "next").write_text(f"{seconds:+}")
        (tmp_path / "next").replace(offset)
        assert ask(redis, "TIME")[0] == pytest.approx(time.time() + seconds, abs=5)
        before = probes()
        wait_until(lambda: probes() > before + 6, "the servers to read the clock")

    offset.write_text("+0")
    with redis:
        yield redis, step


async def seconds_ahead(server):
    async with Wire(server.address) as wire:
        frame = await wire.play.WatchMatches(play_pb2.WatchMatchesRequest()).read()
    return frame.server_time_micros / 1e6 - time.time()


async def test_a_step_back_has_no_effect_on_play(stepped, start_server):
    redis, step = stepped
    server = start_server("--max-actions-per-second", 200, redis_url=redis.url)
    async with Wire(server.address) as wire:
        table = await wire.started()
        await wire.submit(table, 1, talk())
        timed = await wire.started(config=takeover.Config(idle_seconds=2))
        bots = await wire.create(bots=[{"reaction_seconds": 0.03}] * 2, seed=1)
        step(-600)
        assert (await wire.submit(table, 1, talk())).HasField("accepted")
        async with asyncio.timeout(60):
            await wire.closed(timed), await wire.closed(bots)
    assert "clock has stepped by -600.0 s" in server.log()

    later = start_server(redis_url=redis.url)
    assert await seconds_ahead(later) == pytest.approx(0, abs=5)
    step(0)
    for each in (server, later):
        assert await seconds_ahead(each) == pytest.approx(0, abs=5)


async def test_a_step_of_over_an_hour_is_followed_and_limits_no_seat(stepped, start_server):
    redis, step = stepped
    server = start_server(redis_url=redis.url)
    async with Wire(server.address) as wire:
        table = await wire.started()
        await wire.submit(table, 1, talk())
        step(-7200)
        assert (await wire.submit(table, 1, talk())).HasField("accepted")
    assert await seconds_ahead(server) == pytest.approx(-7200, abs=5)
