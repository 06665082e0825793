"""The tables. A change here needs a migration, and a test checks that the two agree."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

VERSION = 1
"""The last migration's. A database with a higher one is a later release's."""

metadata = MetaData()

# A listing is a match's time of creation and its id. It is the key, since an id can be used again
# once its match is deleted.

identity = Table("tablefold_identity", metadata, Column("name", Text, primary_key=True))
"""One row, with a random name that tells this database from any other."""

results = Table(
    "tablefold_results",
    metadata,
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("listing", LargeBinary, nullable=False, unique=True),
    Column("result", LargeBinary, nullable=False),
)
"""A row is never changed or deleted. It also keeps a deleted match from being archived again."""

matches = Table(
    "tablefold_matches",
    metadata,
    Column("listing", LargeBinary, primary_key=True),
    Column("match_id", Text, nullable=False, index=True),
    Column("events", BigInteger, nullable=False),
    Column("mark", LargeBinary, nullable=False),
    Column("kept_from_micros", BigInteger, nullable=False, index=True),
    Column("is_imported", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

pages = Table(
    "tablefold_pages",
    metadata,
    Column("listing", LargeBinary, primary_key=True),
    Column("page", Integer, primary_key=True),
    Column("events", LargeBinary, nullable=False),
)

terms = Table(
    "tablefold_terms",
    metadata,
    Column("term", BigInteger, primary_key=True),
    Column("listing", LargeBinary, primary_key=True),
    sqlite_with_rowid=False,
)
"""What a match can be found by: its game, each of its labels and the player in each seat."""

ratings = Table(
    "tablefold_ratings",
    metadata,
    Column("game", Text, primary_key=True),
    # As bytes, since PostgreSQL's text can't hold every string.
    Column("player_id", LargeBinary, primary_key=True),
    Column("name", LargeBinary, nullable=False),
    Column("mean", Double, nullable=False),
    Column("deviation", Double, nullable=False),
    Column("rating", Double, nullable=False),
    Column("matches", BigInteger, nullable=False),
    Column("firsts", BigInteger, nullable=False),
    Index("ix_tablefold_ratings_best", "game", "rating", "player_id"),
    sqlite_with_rowid=False,
)
"""A fold over the results."""
