"""`tablefold new`: creating a match."""

from tablefold.cli.commands.new.command import register

__all__ = ["register"]
