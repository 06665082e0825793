"""One run of the private Redis: starting it, keeping what it prints, and stopping it."""

import asyncio
import re
import shutil
import subprocess
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import IO

from tablefold.service.store.private.binaries import Binary

POLL_SECONDS = 0.01

_LARGEST_LOG_BYTES = 1 << 20
# Redis takes back a write that didn't fit, so a full disk can show a little room.
_FULL_DISK_BYTES = 4 << 20
_LINE_PREFIX = re.compile(r"^\d+:\w \d.*? [-.*#] ")

# Runs Redis, and stops it when our end of the pipe closes, as it does even if we are killed.
_TETHER = """
exec 3<&0
"$@" </dev/null &
redis=$!
(read _ <&3; kill $redis) >/dev/null 2>&1 &
wait $redis
status=$?
kill $! 2>/dev/null
exit $status
"""


class RedisProcess:
    def __init__(self, binary: Binary, folder: Path, socket: Path, lock: int) -> None:
        self.binary = binary
        self._folder, self._socket = folder, socket
        self._log = folder / "redis.log"
        self._last_lines: deque[str] = deque(maxlen=3)
        command = [
            *("/bin/sh", "-c", _TETHER, "tablefold-redis", binary.path),
            *("--port", "0", "--unixsocket", str(socket), "--unixsocketperm", "700"),
            *("--dir", str(folder), "--save", "", "--maxmemory-policy", "noeviction"),
            *("--appendonly", "yes", "--appendfsync", "always"),
            # Every version reads commands, but each has a snapshot format of its own.
            *("--aof-use-rdb-preamble", "no"),
        ]
        # In a session of its own, so that Ctrl-C reaches us first and we can drain. Its output
        # comes through us, because a full disk has no room for the line that says so.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[lock],
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._keep, args=[self._process.stdout], daemon=True)
        self._reader.start()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    @property
    def last_words(self) -> str:
        return " ".join(line.removesuffix(".") + "." for line in list(self._last_lines))

    async def comes_up(self) -> bool:
        """Waits until it has loaded the folder and answers, or has given up."""
        while not await self._answers():
            if not self.is_running:
                self.stop()
                return False
            await asyncio.sleep(POLL_SECONDS)
        return True

    def stop(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()
        self._process.wait()
        # A child that was rewriting the files can outlive it, and keep the pipe open.
        self._reader.join(timeout=1)

    def why_it_stopped(self) -> str:
        sentences = []
        with suppress(OSError):
            if (free := shutil.disk_usage(self._folder).free) < _FULL_DISK_BYTES:
                sentences.append(f"The disk of {self._folder} is full: {free:,} bytes are free.")
        status = self._process.returncode
        ending = f"got signal {status - 128}" if status > 128 else f"exited with status {status}"
        saying = f", saying: {self.last_words}" if self._last_lines else "."
        return " ".join([*sentences, f"{self.binary} {ending}{saying}", f"See {self._log}."])

    def _keep(self, output: IO[bytes]) -> None:
        with output:
            for line in output:
                with suppress(OSError):
                    self._append_to_log(line)
                if b"ready to accept connections" in line.lower():
                    self._last_lines.clear()
                elif b" * " not in line and line.strip():  # A star marks routine news.
                    text = line.decode(errors="replace").strip()
                    self._last_lines.append(_LINE_PREFIX.sub("", text))

    def _append_to_log(self, line: bytes) -> None:
        with self._log.open("ab") as file:
            file.write(line)
            if file.tell() > _LARGEST_LOG_BYTES:
                self._log.replace(self._log.with_suffix(".log.1"))

    async def _answers(self) -> bool:
        with suppress(OSError):
            reader, writer = await asyncio.open_unix_connection(str(self._socket))
            try:
                writer.write(b"PING\r\n")
                return await reader.readline() == b"+PONG\r\n"
            finally:
                writer.close()
        return False
