"""`tablefold matches`: the listed matches."""

from tablefold.cli.commands.matches.command import register

__all__ = ["register"]
