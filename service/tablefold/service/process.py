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

import uvloop

from tablefold.service.logging_setup import log_to_stderr
from tablefold.service.server import Server, running_server
from tablefold.service.settings import Settings

log = logging.getLogger(__name__)


def serve(settings: Settings, log_level: str, on_ready: Callable[[Server], None]) -> None:
    """Serve until SIGTERM or SIGINT, then drain."""
    log_to_stderr(log_level)
    # Each connection is a file, and the usual soft limit is 1,024.
    with suppress(ValueError, OSError):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    _let_threads_take_turns()
    uvloop.run(_serve(settings, on_ready))


def _let_threads_take_turns() -> None:
    """gRPC's threads otherwise interrupt the event loop for every message, at a sixth of its cost.

    Under this policy a thread that wakes takes an idle core, or waits for its turn.
    """
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


async def _serve(settings: Settings, on_ready: Callable[[Server], None]) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with running_server(settings) as server:
        # What is loaded by now lives for ever, and needn't be scanned at every collection.
        gc.freeze()
        # A move leaves almost no cycles, and the default looks for them many times in each batch.
        gc.set_threshold(20_000, 20, 20)
        log.info("Serving.", extra=vars(server))
        on_ready(server)
        await stopping.wait()
        log.info("Draining.")
    log.info("Stopped.")
