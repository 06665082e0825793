"""Results, matches, their logs, the terms that find them, and ratings."""

import secrets

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text

revision, down_revision = "1", None


def upgrade() -> None:
    identity = op.create_table("tablefold_identity", Column("name", Text, primary_key=True))
    op.bulk_insert(identity, [{"name": secrets.token_hex(8)}])
    op.create_table(
        "tablefold_results",
        Column("number", BigInteger, primary_key=True, autoincrement=False),
        Column("listing", LargeBinary, nullable=False, unique=True),
        Column("result", LargeBinary, nullable=False),
    )
    op.create_table(
        "tablefold_matches",
        Column("listing", LargeBinary, primary_key=True),
        Column("match_id", Text, nullable=False, index=True),
        Column("events", BigInteger, nullable=False),
        Column("mark", LargeBinary, nullable=False),
        Column("kept_from_micros", BigInteger, nullable=False, index=True),
        Column("is_imported", Boolean, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tablefold_pages",
        Column("listing", LargeBinary, primary_key=True),
        Column("page", Integer, primary_key=True),
        Column("events", LargeBinary, nullable=False),
    )
    op.create_table(
        "tablefold_terms",
        Column("term", BigInteger, primary_key=True),
        Column("listing", LargeBinary, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tablefold_ratings",
        Column("game", Text, primary_key=True),
        Column("player_id", LargeBinary, primary_key=True),
        Column("name", LargeBinary, nullable=False),
        Column("mean", Double, nullable=False),
        Column("deviation", Double, nullable=False),
        Column("rating", Double, nullable=False),
        Column("matches", BigInteger, nullable=False),
        Column("firsts", BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_tablefold_ratings_best", "tablefold_ratings", ["game", "rating", "player_id"]
    )
