"""The processes in which a server's bots think."""

import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tablefold.api.v1 import event_pb2
from tablefold.engine import audit, read_archive
from tablefold.service import Settings, running_server, workers
from tests.service import unruly_bots
from tests.support import snatch
from tests.support.playing import QUICK_BOT, finished
from tests.support.processes import has_ended, wait_until
from tests.support.wire import Wire, eventually, unpack

UNGUARDED_SCRIPT = """
import asyncio, sys
from tablefold.service import Settings, running_server
from tests.support.playing import finished
from tests.support.wire import Wire

async def main():
    settings = Settings(port=0, redis_url=sys.argv[1], grace_seconds=0)
    async with running_server(settings) as server, Wire(server.address) as wire:
        await finished(wire)

print("began", flush=True)
asyncio.run(main())
print("ended")
"""

INTERRUPTED_SCRIPT = """
import os, signal
from tablefold.service.workers import _start_pool

with _start_pool(1, 0) as pool:
    [worker] = pool._processes
    os.kill(worker, signal.SIGINT)
    assert pool.submit(os.getpid).result() == worker
"""


@pytest.fixture
def unruly(start_server, tmp_path, pytestconfig):
    return start_server(env=unruly_bots.install(tmp_path, pytestconfig.rootpath))


def worker_of(server):
    children = psutil.Process(server.pid).children()
    [worker] = [child for child in children if "popen_loky" in " ".join(child.cmdline())]
    return worker


async def while_its_bot_thinks(wire, folder):
    table = await wire.started("slow", bots=[QUICK_BOT])
    wait_until((folder / "thinking").exists)
    return table


async def test_a_killed_worker_is_replaced_and_the_bots_play_on(unruly, tmp_path):
    async with Wire(unruly.address) as wire:
        table = await wire.create("slow", snatch.Config(rounds=1), bots=[QUICK_BOT] * 2)
        wait_until((tmp_path / "thinking").exists)
        (busy := worker_of(unruly)).kill()
        wait_until(lambda: has_ended(busy))
        (tmp_path / "go").touch()
        await eventually(lambda: wire.events(table, after_seq=4), "a bot's move")
        await wire.order(table, abort={})
        assert "A worker process died" in unruly.log()

        await finished(wire)
        (idle := worker_of(unruly)).kill()
        assert audit(read_archive(await wire.export(await finished(wire)))).passed
        assert len({busy, idle, worker_of(unruly)}) == 3


@pytest.mark.parametrize(("game", "said"), [("raising", "a bot's bug"), ("cheating", "NO_PRIZE")])
async def test_a_bot_that_fails_is_logged_and_moves_at_random(unruly, game, said):
    async with Wire(unruly.address) as wire:
        table = await finished(wire, game, config=snatch.Config(rounds=1), seed=1)
        assert (await wire.get(table)).match.outcome.reason == "OVER"
        assert event_pb2.EVENT_KIND_ACTION in {event.kind for event in await wire.events(table)}
    assert any(table.id in line and said in line for line in unruly.log().splitlines())


async def test_a_bots_late_answer_is_dropped_when_play_has_moved_on(unruly, tmp_path):
    async with Wire(unruly.address) as wire:
        table = await while_its_bot_thinks(wire, tmp_path)
        moved_on = await wire.act(table, 1, snatch.Peek(number=7))
        (tmp_path / "go").touch()
        [answer] = await eventually(lambda: wire.events(table, after_seq=moved_on.seq))
        assert answer.seat == 2
        assert unpack((await wire.update_at(table)).view).peeked == 107


async def test_a_killed_server_leaves_no_worker_behind(unruly, tmp_path):
    async with Wire(unruly.address) as wire:
        await while_its_bot_thinks(wire, tmp_path)
    children = psutil.Process(unruly.pid).children(recursive=True)
    assert worker_of(unruly) in children
    unruly.kill()
    try:
        wait_until(lambda: all(map(has_ended, children)), "the workers to end", 20)
    finally:
        for child in children:
            if not has_ended(child):
                child.kill()


def test_a_script_that_embeds_a_server_needs_no_main_guard(start_redis, tmp_path, pytestconfig):
    (script := tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    done = subprocess.run(
        [sys.executable, script, start_redis().url],
        env=os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stdout) == (0, "began\nended\n"), done.stderr
    assert "Traceback" not in done.stderr


def test_bots_play_in_a_process_that_may_have_no_children(start_redis, tmp_path, pytestconfig):
    daemon = "import multiprocessing\nmultiprocessing.current_process().daemon = True\n"
    (script := tmp_path / "script.py").write_text(daemon + UNGUARDED_SCRIPT)
    env = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)}
    command = [sys.executable, script, start_redis().url]
    assert subprocess.check_output(command, env=env, timeout=60) == b"began\nended\n"


def test_a_worker_that_is_still_starting_ignores_ctrl_c():
    """In a new process, since the first pool also starts the resource trackers."""
    command = [sys.executable, "-c", INTERRUPTED_SCRIPT]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")


async def test_bots_play_once_a_pool_that_could_not_start_can(start_redis, monkeypatch):
    start_pool, failures = workers._start_pool, [OSError("Too many open files")] * 5

    def flaky(*arguments):
        if failures:
            raise failures.pop()
        return start_pool(*arguments)

    monkeypatch.setattr(workers, "_start_pool", flaky)
    settings = Settings(port=0, redis_url=start_redis().url, grace_seconds=0)
    async with running_server(settings) as server, Wire(server.address) as wire:
        assert (await wire.get(await finished(wire))).match.outcome.standings
    assert not failures


async def test_a_task_that_finds_its_worker_dead_gets_another():
    pool = workers.Workers(1)
    try:
        first = psutil.Process(await pool.run(os.getpid))
        first.kill()
        assert await pool.run(os.getpid) != first.pid
    finally:
        await pool.close()


async def test_a_task_that_catches_everything_is_still_held_to_its_cpu_time():
    def spin():
        while True:
            with suppress(Exception):
                while True:
                    pass

    pool = workers.Workers(1)
    with pytest.raises(TimeoutError, match=r"over 0\.05 seconds of CPU"):
        await pool.run(spin, cpu_seconds=0.05)
    assert await pool.run(abs, -1) == 1
    await pool.close()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the limit")
async def test_a_task_is_held_to_its_memory_and_the_next_is_not():
    def allocate(size):
        return len(bytes(size))

    pool = workers.Workers(1)
    with pytest.raises(MemoryError):
        await pool.run(allocate, 200 << 20, memory_bytes=100 << 20)
    assert await pool.run(allocate, 50 << 20, memory_bytes=100 << 20) == 50 << 20
    assert await pool.run(allocate, 200 << 20) == 200 << 20
    await pool.close()
