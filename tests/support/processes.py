"""Real Redis and server processes on loopback, which a test starts and stops itself."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import redis

from tablefold.service.store.private import find_binary
from tests.support.forked import ForkedCommand
from tests.support.polling import pauses

TABLEFOLD = [sys.executable, "-m", "tablefold.cli"]
# A test may take several before it listens on any.
_GIVEN_PORTS = set()
# Each of pytest's workers has its own, or two could take one before either listened on it.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_WORKERS = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
_PORTS = range(10_000 + _WORKER % _WORKERS, 22_000, _WORKERS)


def free_port():
    """One below the range that the kernel hands out, so that it stays free across a restart."""
    while True:
        port = secrets.choice(_PORTS)
        if port not in _GIVEN_PORTS:
            with suppress(OSError), socket.create_server(("127.0.0.1", port)):
                _GIVEN_PORTS.add(port)
                return port


def wait_until(condition, what="a condition", seconds=60):
    deadline, pause = time.monotonic() + seconds, pauses()
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(next(pause))
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def refused_start(*flags, exit_code=1):
    command = [*TABLEFOLD, "serve", "--port", "0", *map(str, flags)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == exit_code, done.stderr
    assert "Traceback" not in done.stderr
    return " ".join(done.stderr.split())


class Process:
    def __init__(self, command, log, env=None):
        self.command, self.log_path, self.env = command, Path(log), env or {}
        self.popen = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def pid(self):
        return self.popen.pid

    @property
    def is_running(self):
        return self.popen is not None and self.popen.poll() is None

    def log(self):
        """All that it has printed, in every run."""
        return self.log_path.read_text(errors="replace")

    def start(self):
        """Start it, or start it again as before, and wait until it answers."""
        self.log_path.parent.mkdir(parents=True, exist_ok=True)
        with self.log_path.open("ab") as log:
            printed = log.tell()
            self.popen = self._launch(log)

        def is_ready():
            assert self.is_running, f"{self.command} stopped:\n{self.log()}"
            return self._is_ready(self.log_path.read_bytes()[printed:])

        wait_until(is_ready, f"{self.command} to start")
        return self

    def kill(self):
        self.popen.kill()
        self.popen.wait()

    def pause(self):
        self.popen.send_signal(signal.SIGSTOP)

    def resume(self):
        self.popen.send_signal(signal.SIGCONT)

    def stop(self):
        if self.is_running:
            self.resume()
            self.popen.terminate()
            try:
                self.popen.wait(20)
            except subprocess.TimeoutExpired:
                self.kill()

    def _launch(self, log):
        return subprocess.Popen(self.command, stdout=log, stderr=log, env=os.environ | self.env)


class RedisProcess(Process):
    """It keeps an append-only file, so it survives `kill`. Later flags override earlier ones."""

    def __init__(self, folder, *flags):
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        command = [find_binary(), "--bind", "127.0.0.1", "--port", str(self.port)]
        command += ["--dir", str(folder), "--save", "", "--appendonly", "yes", *flags]
        super().__init__(command, Path(folder) / "redis.log")

    def client(self):
        return redis.Redis.from_url(self.url)

    def _is_ready(self, printed):
        return b"Ready to accept connections" in printed


class ServerProcess(Process):
    """`tablefold serve`. With no `redis_url`, it runs its private Redis in `folder`."""

    def __init__(self, folder, redis_url, *flags, env=None):
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.redis_url = redis_url
        store = ["--redis-url", redis_url] if redis_url else ["--data-dir", f"{folder}/data"]
        command = [*TABLEFOLD, "serve", "--port", str(self.port), *store, *map(str, flags)]
        super().__init__(command, Path(folder) / f"server-{self.port}.log", env)

    def _is_ready(self, printed):
        return b"Serving gRPC on" in printed


class ForkedServer(ServerProcess):
    """It starts in a fraction of the time, unless it is given variables, which imports may read."""

    def _launch(self, log):
        if self.env:
            return super()._launch(log)
        return ForkedCommand(self.command[len(TABLEFOLD) :], self.log_path)


def with_web_port(start, *flags):
    """Starts a server by `start`, and gives it a `url` for its web port."""
    port = free_port()
    server = start("--web-port", port, *flags)
    server.web_port, server.url = port, f"http://127.0.0.1:{port}"
    wait_until(lambda: f"Connect on 127.0.0.1:{port}" in server.log())
    return server


@contextmanager
def shared_web_server(folder, redis_url, *flags, env=None):
    """A server with a web port, for many callers. At its end, it must have logged no traceback."""

    def start(*all_flags):
        return ServerProcess(folder, redis_url, *all_flags, env=env).start()

    server = with_web_port(start, *flags)
    try:
        yield server
    finally:
        server.stop()
    assert "Traceback" not in server.log()
