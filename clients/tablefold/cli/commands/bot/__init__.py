"""`tablefold bot`: bots that take seats in a match, and play them from here."""

from tablefold.cli.commands.bot.command import register

__all__ = ["register"]
