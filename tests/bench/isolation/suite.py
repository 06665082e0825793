"""Runs a load beside the quiet match, each in a process of its own, on a server of their own."""

import multiprocessing
import re
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import uvloop

from tests.bench.isolation import client, quiet, report
from tests.bench.isolation.loads import LOADS
from tests.bench.served import server_process
from tests.support.processes import RedisProcess, free_port

# gRPC does not survive a plain fork, and a new interpreter for each would be slow to start.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload([__name__])


def _run(work, *arguments):
    uvloop.run(work(*arguments))


@contextmanager
def _in_a_process(work, *arguments):
    ours, theirs = _PROCESSES.Pipe()
    process = _PROCESSES.Process(target=_run, args=(work, theirs, *arguments))
    process.start()
    theirs.close()
    try:
        yield ours
    finally:
        process.kill()
        process.join()


def _peak_mib(pid):
    """A process that has ended has none."""
    with suppress(FileNotFoundError, ProcessLookupError):
        if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(peak[1]) / 1024
    return 0


def _kill(server):
    """A server that is far behind would be slow to stop by itself."""
    if server.is_running:
        children = psutil.Process(server.pid).children(recursive=True)
        server.kill()
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()


def measure(plan, python):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis, web_port = stack.enter_context(RedisProcess(folder)), free_port()
        server = stack.enter_context(
            server_process(python, folder, redis.url, "--web-port", web_port)
        )
        stack.callback(_kill, server)
        target = client.Target(server.pid, server.port, web_port, redis.url)
        try:
            player = stack.enter_context(_in_a_process(quiet.play, target, plan.patience))
            player.recv()
            memory = {"idle_mib": _peak_mib(server.pid)}
            load = stack.enter_context(_in_a_process(client.apply, target, plan, LOADS[plan.load]))
            phases, outcome = load.recv()
            player.send("stop")
            samples, errors = player.recv()
        except (EOFError, ConnectionError):
            ending = server.log()[-2000:]
            raise SystemExit(f"{plan.load} failed, as above. The server said:\n{ending}") from None
        children = psutil.Process(server.pid).children(recursive=True)
        memory["peak_mib"] = _peak_mib(server.pid)
        memory["children_peak_mib"] = sum(_peak_mib(child.pid) for child in children)
    return report.figures(plan, samples, errors, phases, outcome) | {"server_memory": memory}
