"""New archives of each kind, with the real schema, which a benchmark can also reach directly."""

import os
import secrets
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import NullPool, create_engine, text

from tablefold.service.archive import reading
from tablefold.service.archive.migrations import upgrade
from tests.support.postgres import PostgresProcess

KINDS = ("sqlite", "postgres")
_BYTES = {
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
    "postgres": "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables",
}
_FOLDER = (
    "SELECT current_setting('data_directory') || '/base/' || oid FROM pg_database"
    " WHERE datname = current_database()"
)


class Database:
    def __init__(self, kind, url):
        self.kind, self.url = kind, url
        dialect = url.replace("postgresql:", "postgresql+psycopg:")
        self.engine = create_engine(dialect, poolclass=NullPool)
        with self.engine.begin() as connection:
            upgrade(connection)

    def size(self):
        """In bytes, with its indexes and the free room in its pages."""
        with self.engine.connect() as connection:
            return int(connection.scalar(text(_BYTES[self.kind])))

    def read_into_cache(self):
        for path in self._files():
            with path.open("rb") as file:
                while file.read(1 << 20):
                    pass

    def drop_from_cache(self):
        """The kernel's, that is. The database's own stays."""
        for path in self._files():
            with path.open("rb") as file:
                os.fsync(file)
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def _files(self):
        if self.kind == "sqlite":
            return [Path(self.engine.url.database)]
        with self.engine.connect() as connection:
            return list(Path(connection.scalar(text(_FOLDER))).glob("[0-9]*"))

    def count_results(self):
        with self.engine.connect() as connection:
            return reading.last_number(connection)


@contextmanager
def databases(kept_in=None):
    """Gives a function that makes one of a kind. All are removed afterwards, unless they are
    `kept_in` a folder, where a later run finds them by name."""
    with ExitStack() as stack:
        folder = Path(kept_in or stack.enter_context(tempfile.TemporaryDirectory())).absolute()
        folder.mkdir(exist_ok=True)
        postgres = stack.enter_context(PostgresProcess(kept_in=kept_in and folder / "postgres"))

        def new(kind, name=None):
            if kind == "postgres":
                return Database(kind, postgres.new_database(name))
            return Database(kind, f"sqlite:///{folder}/{name or secrets.token_hex(4)}.sqlite")

        yield new
