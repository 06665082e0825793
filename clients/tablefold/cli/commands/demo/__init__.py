"""`tablefold demo`: a whole match between bots, on a temporary server."""

from tablefold.cli.commands.demo.command import register

__all__ = ["register"]
