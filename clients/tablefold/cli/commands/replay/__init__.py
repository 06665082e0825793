"""`tablefold replay`: a match's past, from a server or from an exported file."""

from tablefold.cli.commands.replay.command import register

__all__ = ["register"]
