"""`tablefold play`: a seat at the table. It holds no rules: it draws views and offers actions."""

from tablefold.cli.commands.play.command import register

__all__ = ["register"]
