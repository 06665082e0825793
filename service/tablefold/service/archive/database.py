"""Calling the database: its threads, its time limits, and what becomes of a failure."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeAlias, TypeVar

from sqlalchemy import Connection, NullPool, create_engine, inspect, text
from sqlalchemy.exc import SQLAlchemyError

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.service.archive import schema
from tablefold.service.archive.drivers import Driver

log = logging.getLogger(__name__)

T = TypeVar("T")
Work: TypeAlias = Callable[[Connection], T]
Step: TypeAlias = Callable[[Work[Any]], Awaitable[Any]]

_READERS = 4
_READ_SECONDS, _WRITE_SECONDS, _MIGRATION_SECONDS = 3, 15, 3600
_IDLE_SECONDS, _LONG_IDLE_SECONDS = 10, 120
_ANSWERS_LATE_SECONDS = 1


class _Line:
    """One connection, and the thread that uses it."""

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1, "tablefold-database")
        self.connection: Connection | None = None
        self.raw: Any = None
        self.generation = 0
        self.last_call: asyncio.Future[Any] | None = None

    def disconnect(self) -> None:
        if self.connection is not None:
            self.connection.invalidate()
            self.connection.close()
        self.connection = self.raw = None


class Database:
    """Every failure comes out as a `MatchError`. While there is a `problem`, calls fail at once."""

    def __init__(self, driver: Driver) -> None:
        self.problem: MatchError | None = _away()
        self._driver, self._generation, self._logged = driver, 0, ""
        self._here = threading.local()
        self._engine = create_engine(
            driver.dialect, creator=self._connect, poolclass=NullPool, hide_parameters=True
        )
        self._prober, self._writer = _Line(), _Line()
        self._readers = [_Line() for _ in range(_READERS)]
        self._free_readers: asyncio.Queue[_Line] = asyncio.Queue()
        for line in self._readers:
            self._free_readers.put_nowait(line)
        self._writing = asyncio.Lock()

    async def read(self, work: Work[T]) -> T:
        self._require_up()
        line = await self._free_readers.get()
        try:
            self._require_up()
            return await self._run(line, _READ_SECONDS, work, Connection.rollback)
        finally:
            self._free_readers.put_nowait(line)

    async def write(self, work: Work[T]) -> T:
        """One transaction, which is on disk when this returns."""

        def locked(connection: Connection) -> T:
            self._begin_writing(connection, _IDLE_SECONDS)
            return work(connection)

        self._require_up()
        async with self._writing:
            self._require_up()
            answer = await self._run(self._writer, _WRITE_SECONDS, locked, Connection.commit)
        self._logged = ""
        return answer

    @asynccontextmanager
    async def long_write(self) -> AsyncIterator[Step]:
        """One transaction of any number of steps. Other writers wait meanwhile."""

        async def step(work: Work[T]) -> T:
            return await self._run(line, _LONG_IDLE_SECONDS, work, None)

        self._require_up()
        line = self._writer
        async with self._writing:
            try:
                await self._run(line, _WRITE_SECONDS, lambda _: None, Connection.rollback)
                await step(lambda each: self._begin_writing(each, _LONG_IDLE_SECONDS))
                yield step
                await step(Connection.commit)
            finally:
                line.thread.submit(line.disconnect)

    async def probe(self, work: Work[T]) -> T:
        """Read, whatever the `problem`. A new or older database is migrated first."""

        def checked(connection: Connection) -> tuple[T] | None:
            is_current = _version_of(connection, may_be_new=bool(self.problem)) == schema.VERSION
            return (work(connection),) if is_current else None

        line = self._prober
        while not (found := await self._run(line, _READ_SECONDS, checked, Connection.rollback)):
            await self._run(line, _MIGRATION_SECONDS, self._migrate, Connection.commit)
        return found[0]

    def note_problem(self, problem: MatchError | None) -> None:
        if problem is not None:
            self._generation += 1
            if problem.__cause__ is None:
                self._log(problem.message)
        elif self.problem is not None and self._logged:
            log.info("The database is back.")
            self._logged = ""
        self.problem = problem

    async def close(self) -> None:
        self.problem = _away()
        for line in (self._prober, self._writer, *self._readers):
            # An interrupted SQLite connection would close without moving its log into the file.
            if line.last_call is not None and not line.last_call.done():
                self._interrupt(line)
            with suppress(SQLAlchemyError):
                await asyncio.wrap_future(line.thread.submit(line.disconnect))
            line.thread.shutdown(wait=False)

    def _require_up(self) -> None:
        if self.problem is not None:
            raise MatchError(self.problem.reason, self.problem.message)

    async def _run(self, line: _Line, seconds: float, work: Work[T], end: Work[None] | None) -> T:
        """With no `end`, it is a step within a transaction, and so keeps its connection."""
        generation = self._generation

        def in_thread() -> T:
            try:
                if end is not None and (line.connection is None or line.generation != generation):
                    line.disconnect()
                    self._here.line, line.generation = line, generation
                    line.connection = self._engine.connect()
                assert line.connection is not None
                answer = work(line.connection)
                if end is not None:
                    end(line.connection)
            except BaseException:
                line.disconnect()
                raise
            return answer

        loop = asyncio.get_running_loop()
        line.last_call = call = loop.run_in_executor(line.thread, in_thread)
        # The limit holds even if the caller goes away, or its thread would be stuck for good.
        limit = loop.call_later(seconds, self._interrupt, line)
        call.add_done_callback(lambda _: limit.cancel())
        # Or a failure that comes after the caller has gone is logged as one that nobody handled.
        call.add_done_callback(lambda _: call.cancelled() or call.exception())
        try:
            async with asyncio.timeout(seconds + _ANSWERS_LATE_SECONDS):
                await asyncio.wait([call])
            return call.result()
        except (SQLAlchemyError, OSError) as error:
            cause = getattr(error, "orig", None) or error
            is_late = loop.time() >= limit.when()
            self._log(f"No answer in {seconds} s." if is_late else " ".join(str(cause).split()))
            is_full = line is self._writer and self._driver.is_full(cause)
            raise (_full() if is_full else _away()) from error

    def _connect(self) -> Any:
        self._here.line.raw = raw = self._driver.connect()
        return raw

    def _interrupt(self, line: _Line) -> None:
        # The work may have just ended, and then it is the next that would find the connection cut.
        line.generation = -1
        if (raw := line.raw) is not None:
            self._driver.interrupt(raw)

    def _begin_writing(self, connection: Connection, idle_seconds: int) -> None:
        self._driver.begin_writing(connection, idle_seconds)
        _version_of(connection, may_be_new=False)

    def _migrate(self, connection: Connection) -> None:
        # Alembic is slow to import, and seldom needed.
        from tablefold.service.archive.migrations import upgrade

        self._driver.begin_writing(connection, _LONG_IDLE_SECONDS)
        _version_of(connection, may_be_new=True)
        upgrade(connection)

    def _log(self, words: str) -> None:
        """Once, since the probe repeats a failure several times a second."""
        if words != self._logged:
            self._logged = words
            log.error("The database can't be used, and closed matches wait in Redis: %s", words)


def _version_of(connection: Connection, *, may_be_new: bool) -> int:
    if may_be_new and not inspect(connection).has_table("tablefold_version"):
        return 0
    version = connection.scalar(text("SELECT version_num FROM tablefold_version")) or "0"
    if not version.isdecimal() or int(version) > schema.VERSION:
        raise MatchError(
            errors_pb2.ERROR_REASON_NEWER_FORMAT,
            f"The database is from a later release: its schema is version {version}, and this"
            f" server knows up to {schema.VERSION}. Upgrade the server.",
        )
    return int(version)


def _away() -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_STORE_UNAVAILABLE,
        "The server can't use its database, which holds past matches. Try again shortly.",
    )


def _full() -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_STORE_FULL,
        "The server's database is full. Tell the server's operator, then try again.",
    )
