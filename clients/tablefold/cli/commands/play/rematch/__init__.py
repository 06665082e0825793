"""`tablefold rematch`: playing a finished match again."""

from tablefold.cli.commands.play.rematch.command import register

__all__ = ["register"]
