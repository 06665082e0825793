"""`tablefold game`: starting a game of your own."""

from tablefold.cli.commands.game.command import register

__all__ = ["register"]
