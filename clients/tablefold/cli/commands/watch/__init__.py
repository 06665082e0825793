"""`tablefold watch`: following one match, or all of them."""

from tablefold.cli.commands.watch.command import register

__all__ = ["register"]
