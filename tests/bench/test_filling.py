"""The archive's benchmark searches the rows that a server would have written."""

from sqlalchemy import select

from tablefold.api.v1.result_pb2 import MatchResult
from tablefold.service.archive import schema, writing
from tests.bench.archive.databases import Database
from tests.bench.archive.filling import fill, made_up

SIZE = 600


def rows_in(database):
    with database.engine.connect() as connection:
        *others, results = (
            sorted(map(tuple, connection.execute(select(table))))
            for table in (schema.matches, schema.pages, schema.terms, schema.results)
        )
    return others, [(*keys, MatchResult.FromString(stored)) for *keys, stored in results]


def test_the_bulk_fill_writes_what_the_archiver_does(tmp_path):
    filled, stored = (Database("sqlite", f"sqlite:///{tmp_path}/{name}") for name in "ab")
    fill([filled], SIZE)
    with stored.engine.begin() as connection:
        writing.store(connection, [made_up(number, SIZE) for number in range(1, SIZE + 1)])
    assert filled.count_results() == SIZE
    assert rows_in(filled) == rows_in(stored)
