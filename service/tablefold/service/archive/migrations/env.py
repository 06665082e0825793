"""Alembic runs this file to begin a migration."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table="tablefold_version"
)
context.run_migrations()
