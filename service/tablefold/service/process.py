"""A server as a whole process: its log, its signals and its event loop."""

import asyncio
import gc
import logging
import os
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvloop

from tablefold.service.logging_setup import log_to_stderr
from tablefold.service.server import Server, running_server
from tablefold.service.settings import Settings

log = logging.getLogger(__name__)

# macOS reports no hard limit on open files, yet can refuse a soft one above this.
_MACOS_OPEN_MAX = 10_240


def serve(settings: Settings, log_level: str, on_ready: Callable[[Server], None]) -> None:
    """Serve until SIGTERM or SIGINT, then drain."""
    log_to_stderr(log_level)
    _allow_more_files()
    uvloop.run(_serve(settings, on_ready))


def _allow_more_files() -> None:
    """Each connection is a file, and the usual soft limit is 1,024, or on macOS 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = _MACOS_OPEN_MAX if hard == resource.RLIM_INFINITY else hard
    if soft != resource.RLIM_INFINITY and soft < most:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


def _let_other_threads_wait() -> None:
    """gRPC's threads wake for every message, and would push the event loop off its core each time.

    Under Linux's batch policy, a thread that wakes takes an idle core or waits for its turn.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            others = {int(task.name) for task in Path("/proc/self/task").iterdir()} - {os.getpid()}
            for thread in others:
                with suppress(ProcessLookupError):
                    os.sched_setscheduler(thread, os.SCHED_BATCH, os.sched_param(0))


async def _serve(settings: Settings, on_ready: Callable[[Server], None]) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with running_server(settings) as server:
        # What is loaded by now lives for ever, and needn't be scanned at every collection.
        gc.freeze()
        # A move leaves almost no cycles, and the default looks for them many times in each batch.
        # A collection stops the loop, so the young generations stay small and the old one is seldom
        # scanned.
        gc.set_threshold(6_000, 0, 200)
        _let_other_threads_wait()
        log.info("Serving.", extra=vars(server))
        on_ready(server)
        await stopping.wait()
        log.info("Draining.")
    log.info("Stopped.")
