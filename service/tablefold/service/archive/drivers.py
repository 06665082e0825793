"""What differs between SQLite and PostgreSQL."""

import os
import socket
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import unquote

from sqlalchemy import Connection

from tablefold.service.settings import Settings, StartError, data_folder

_WAIT_SECONDS = 3
_WRITERS_LOCK = int.from_bytes(b"tablefld")
_FORMS = "postgresql://USER:PASSWORD@HOST:5432/NAME or sqlite:///PATH"


class Driver(Protocol):
    dialect: str

    def connect(self) -> Any: ...

    def begin_writing(self, connection: Connection, idle_seconds: int) -> None:
        """Take the one lock that all writers share, so that results commit in their order."""

    def interrupt(self, raw: Any) -> None:
        """From another thread, make a call on this connection fail."""

    def is_full(self, failure: BaseException) -> bool: ...


class Sqlite:
    dialect = "sqlite://"

    def __init__(self, path: Path) -> None:
        self._path = path.expanduser().absolute()

    def connect(self) -> sqlite3.Connection:
        # It holds every secret of its matches. Opening and closing an existing file would drop
        # this process's locks on it.
        with suppress(FileExistsError):
            self._path.touch(mode=0o600, exist_ok=False)
        raw = sqlite3.connect(self._path, timeout=_WAIT_SECONDS)
        raw.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
            " PRAGMA journal_size_limit = 67108864"
        )
        return raw

    def begin_writing(self, connection: Connection, idle_seconds: int) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def interrupt(self, raw: sqlite3.Connection) -> None:
        with suppress(sqlite3.Error):
            raw.interrupt()

    def is_full(self, failure: BaseException) -> bool:
        return getattr(failure, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL


class Postgres:
    dialect = "postgresql+psycopg://"

    def __init__(self, url: str) -> None:
        try:
            import psycopg
        except ImportError:
            raise StartError(
                "PostgreSQL needs its driver. Install Tablefold with the extra `postgres`, as in"
                " `pip install '.[postgres]'`."
            ) from None
        self._psycopg = psycopg
        try:
            given = psycopg.conninfo.conninfo_to_dict(url)
        except psycopg.Error:
            raise _malformed() from None
        # An unescaped password spills into other parts, which an error would then print.
        if "@" in f"{given.get('host')}{given.get('port')}{given.get('dbname')}":
            raise _malformed()
        defaults = {"connect_timeout": _WAIT_SECONDS, "application_name": "tablefold"}
        self._options: dict[str, Any] = defaults | given

    def connect(self) -> Any:
        return self._psycopg.connect(**self._options, prepare_threshold=None)

    def begin_writing(self, connection: Connection, idle_seconds: int) -> None:
        # A frozen server must not keep the lock, and a commit must be on disk.
        connection.exec_driver_sql(
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
            f" SET LOCAL idle_in_transaction_session_timeout = '{idle_seconds}s';"
            " SET LOCAL lock_timeout = '12s';"
            " SELECT set_config('synchronous_commit', 'on', true)"
            " WHERE current_setting('synchronous_commit') = 'off';"
            f" SELECT pg_advisory_xact_lock({_WRITERS_LOCK})"
        )

    def interrupt(self, raw: Any) -> None:
        # A request to cancel would wait for the very server that isn't answering.
        with suppress(OSError, self._psycopg.Error):
            twin = socket.socket(fileno=os.dup(raw.fileno()))
            with twin:
                twin.shutdown(socket.SHUT_RDWR)

    def is_full(self, failure: BaseException) -> bool:
        return isinstance(failure, self._psycopg.errors.DiskFull)


def driver_for(settings: Settings) -> Driver:
    if not settings.database_url:
        return Sqlite(data_folder(settings) / "archive.sqlite")
    scheme, _, rest = settings.database_url.strip().partition("://")
    match scheme.lower():
        case "postgresql" | "postgres" | "postgresql+psycopg":
            return Postgres(f"postgresql://{rest}")
        case "sqlite" if rest.startswith("/") and rest not in ("/", "/:memory:"):
            path = Path(unquote(rest[1:])).expanduser()
            if not path.parent.is_dir():
                raise StartError(f"--database-url needs the folder {path.parent.absolute()}.")
            return Sqlite(path)
    raise _malformed()


def _malformed() -> StartError:
    return StartError(
        f"--database-url must be {_FORMS}. Percent-encode a password's punctuation, such as / as"
        " %2F and @ as %40."
    )
