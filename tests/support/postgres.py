"""A real PostgreSQL on loopback, which a test starts and stops itself."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

from tests.support.processes import Process, free_port, has_ended, wait_until
from tests.support.tools import require

# Debian keeps the server's programs off PATH.
_DEBIANS = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
# It refuses to run as root.
_USER = "nobody" if os.geteuid() == 0 else None


class PostgresProcess(Process):
    """`kill`, `pause` and `resume` reach all of its processes. `settings` are NAME=VALUE.

    Its data is removed afterwards, unless it is `kept_in` a folder.
    """

    def __init__(self, *settings, kept_in=None):
        initdb = Path(require("initdb", *(folder / "initdb" for folder in _DEBIANS))).resolve()
        postgres = initdb.with_name("postgres")
        # With `user=`, subprocess would fork in earnest, and gRPC's threads can abort the child.
        as_user = [require("setpriv"), "--reuid", _USER] if _USER else []
        # Not under pytest's folder, which only its owner may enter.
        self.folder = Path(kept_in or tempfile.mkdtemp(prefix="tablefold-postgres-"))
        self.folder.mkdir(exist_ok=True)
        self._is_kept = bool(kept_in)
        if _USER:
            shutil.chown(self.folder, _USER)
        data, self.port = self.folder / "data", free_port()
        setup = [initdb, "-D", data, "-U", "tablefold", "-A", "trust", "--no-sync", "--no-locale"]
        setup += "-E", "UTF8"
        if not data.exists():
            subprocess.run([*as_user, *setup], check=True, capture_output=True, cwd="/")
        command = [postgres, "-D", str(data), "-p", str(self.port), "-h", "127.0.0.1", "-k", ""]
        command += (f"--{each}" for each in settings)
        super().__init__([*as_user, *command], self.folder / "log")

    def __exit__(self, *_):
        self.stop()
        if not self._is_kept:
            shutil.rmtree(self.folder)

    def url_of(self, name):
        return f"postgresql://tablefold@127.0.0.1:{self.port}/{name}"

    def new_database(self, name=None):
        """Gives its URL. One that has this name already is left as it is."""
        name = name or f"test_{secrets.token_hex(6)}"
        connection = psycopg.connect(self.url_of("postgres"), autocommit=True)
        with suppress(psycopg.errors.DuplicateDatabase), connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url_of(name)

    def kill(self):
        family = self._signal(signal.SIGSTOP)
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.popen.wait()
        wait_until(lambda: all(map(has_ended, family)), "PostgreSQL's processes to end")

    def pause(self):
        self._signal(signal.SIGSTOP)

    def resume(self):
        self._signal(signal.SIGCONT)

    def stop(self):
        if self.is_running:
            self.resume()
            # SIGTERM would wait for its clients to leave.
            self.popen.send_signal(signal.SIGINT)
            self.popen.wait(60)

    def _signal(self, number):
        self.popen.send_signal(number)
        parent = psutil.Process(self.pid)
        children = parent.children()
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.send_signal(number)
        return [parent, *children]

    def _is_ready(self, printed):
        return b"ready to accept connections" in printed
