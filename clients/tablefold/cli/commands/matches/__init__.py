"""`tablefold matches`: the listed matches, or your own."""

from tablefold.cli.commands.matches.command import register

__all__ = ["register"]
