"""`tablefold web`: a local server, and its page in the browser."""

from tablefold.cli.commands.web.command import register

__all__ = ["register"]
