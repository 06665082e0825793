"""`tablefold results`: following the results of closed matches."""

from tablefold.cli.commands.results.command import register

__all__ = ["register"]
