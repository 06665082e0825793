"""The `tablefold` command. Nothing in this package is public but `main`."""

from tablefold.cli.app import main

__all__ = ["main"]
