"""What the checks go by, kept in a SQLite file so that a run of any length fits in memory."""

import pickle
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import hiredis

from tablefold.engine import Entry

NEVER_REWRITTEN = ("--auto-aof-rewrite-percentage", "0")
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS played (match_id TEXT, pickled BLOB);
CREATE TABLE IF NOT EXISTS held (match_id TEXT, record BLOB, mark BLOB);
CREATE INDEX IF NOT EXISTS played_by_match ON played (match_id);
CREATE INDEX IF NOT EXISTS held_by_match ON held (match_id);
"""


class Evidence:
    def __init__(self, folder):
        self._folder = Path(folder)

    def keep(self, played):
        self._execute("INSERT INTO played VALUES (?, ?)", played.id, pickle.dumps(played))

    def played(self, match_id):
        [[pickled]] = self._execute("SELECT pickled FROM played WHERE match_id = ?", match_id)
        return pickle.loads(pickled)

    def read_append_only_file(self):
        """Takes in all that Redis ever held of each log, without asking a server."""
        [file] = self._folder.glob("appendonlydir/*.incr.aof")
        with self._opened() as database:
            database.execute("DELETE FROM held")
            database.executemany("INSERT INTO held VALUES (?, ?, ?)", _appends_in(file))

    def held(self, match_id):
        """A log that was written twice has each of its events twice."""
        query = "SELECT record, mark FROM held WHERE match_id = ? ORDER BY rowid"
        return [Entry(*row) for row in self._execute(query, match_id)]

    def last_events_held(self):
        """By match id, how many events it had, and the mark of the last."""
        rows = self._execute("SELECT match_id, count(*), mark, max(rowid) FROM held GROUP BY 1")
        return {match_id: (count, mark) for match_id, count, mark, _ in rows}

    def _execute(self, statement, *values):
        with self._opened() as database:
            return database.execute(statement, values).fetchall()

    @contextmanager
    def _opened(self):
        with closing(sqlite3.connect(self._folder / "evidence.sqlite")) as database, database:
            database.executescript(_SCHEMA)
            yield database


def _appends_in(file):
    commands = hiredis.Reader()
    with file.open("rb") as stream:
        # In pieces, since the reader keeps moving all that it has yet to parse.
        while piece := stream.read(1 << 16):
            commands.feed(piece)
            while command := commands.gets():
                match command:
                    case [b"XADD", key, _, b"e", record, b"m", mark]:
                        yield key.rpartition(b":")[2].decode(), record, mark
