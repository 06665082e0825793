"""The games that ship with Tablefold, a package each."""
