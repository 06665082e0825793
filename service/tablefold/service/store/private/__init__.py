"""The Redis that `serve` starts for itself when it is given no URL."""

import asyncio
import fcntl
import logging
import os
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from tablefold.service.settings import StartError
from tablefold.service.store.private import snapshots
from tablefold.service.store.private.binaries import Binary, find_binaries
from tablefold.service.store.private.redis_process import POLL_SECONDS, RedisProcess

log = logging.getLogger(__name__)

_LONGEST_SOCKET_PATH = 100
_PREDECESSOR_SECONDS = 30
_WATCH_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 16
# A Redis that stayed up this long is started again at once.
_STEADY_SECONDS = 60


def find_binary() -> str:
    """The path of the program that a new data folder gets."""
    return find_binaries()[0].path


@asynccontextmanager
async def private_redis(folder: Path) -> AsyncIterator[str]:
    """Runs Redis on a unix socket, with every write synced to `folder`, and gives its URL."""
    folder = folder.expanduser().absolute()
    with ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            ours = stack.enter_context(_lock_file(folder / "server.lock"))
            redis_lock = stack.enter_context(_lock_file(folder / "redis.lock"))
        except OSError as error:
            raise StartError(f"Can't use the data folder {folder}: {error.strerror}.") from error
        # Redis inherits the second lock, so that of a killed server holds it until it has stopped.
        if not _try_lock(ours) or not await _wait_for_lock(redis_lock):
            raise StartError(
                f"The data folder {folder} is in use by another server. Stop that one, or give"
                " another --data-dir."
            )
        socket = folder / "redis.sock"
        if len(os.fsencode(socket)) > _LONGEST_SOCKET_PATH:
            socket = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))) / "r.sock"
        url = f"unix://{quote(str(socket))}"
        redis = _Supervisor(folder, socket, redis_lock)
        watcher = None
        try:
            await redis.start()
            await snapshots.rewrite_as_commands(folder, url)
            watcher = asyncio.create_task(redis.keep_running())
            yield url
        finally:
            if watcher is not None:
                watcher.cancel()
            redis.stop()


@contextmanager
def _lock_file(path: Path) -> Iterator[int]:
    with path.open("a") as file:
        yield file.fileno()


def _try_lock(descriptor: int) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


async def _wait_for_lock(descriptor: int) -> bool:
    for _ in range(round(_PREDECESSOR_SECONDS / POLL_SECONDS)):
        if _try_lock(descriptor):
            return True
        await asyncio.sleep(POLL_SECONDS)
    return False


class _Supervisor:
    def __init__(self, folder: Path, socket: Path, lock: int) -> None:
        self._folder, self._socket, self._lock = folder, socket, lock
        self._process: RedisProcess | None = None

    async def start(self) -> None:
        """With the first program that reads the folder's format. One that can't writes nothing."""
        binaries = find_binaries()
        for binary in binaries:
            process = self._launch(binary)
            if await process.comes_up():
                log.info("The private Redis is %s.", binary)
                return
            if not snapshots.is_refusal_of_format(process.last_words):
                break
        else:
            if writer := snapshots.writer_of_snapshot(self._folder):
                raise StartError(
                    f"The data folder {self._folder} was written by {writer}, in a format that"
                    f" can't be read by {' or '.join(map(str, binaries))}. The folder is unharmed."
                    f" Put {writer} or later on PATH for one start. After that, any of them can"
                    " open it."
                )
        raise StartError(f"The private Redis did not start. {process.why_it_stopped()}")

    async def keep_running(self) -> None:
        assert self._process is not None
        process, pause = self._process, 0
        while True:
            started = time.monotonic()
            while process.is_running:
                await asyncio.sleep(_WATCH_SECONDS)
            process.stop()
            if time.monotonic() - started > _STEADY_SECONDS:
                pause = 0
            when = f"in {pause} s" if pause else "at once"
            why = process.why_it_stopped()
            log.error("The private Redis has stopped, and starts again %s. %s", when, why)
            await asyncio.sleep(pause)
            pause = min(2 * pause or 1, _LONGEST_PAUSE_SECONDS)
            try:
                process = self._launch(process.binary)
            except OSError as error:
                log.error("Can't start the private Redis: %s.", error.strerror)

    def stop(self) -> None:
        if self._process is not None:
            self._process.stop()

    def _launch(self, binary: Binary) -> RedisProcess:
        self._process = RedisProcess(binary, self._folder, self._socket, self._lock)
        return self._process
