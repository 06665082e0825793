"""`tablefold admin`: what a server's operator can do."""

from tablefold.cli.commands.admin.command import register

__all__ = ["register"]
