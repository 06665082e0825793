"""`tablefold games`: the games, with their rules and options."""

from tablefold.cli.commands.games.command import register

__all__ = ["register"]
