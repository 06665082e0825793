"""The SQL database that keeps closed matches and their results. docs/archive.md describes it."""
