"""`tablefold queue`: quick match."""

from tablefold.cli.commands.play.queue.command import register

__all__ = ["register"]
