"""`tablefold simulate`: from its flags to plans, and from findings to tables and charts."""

from tablefold.cli.commands.simulate.command import register

__all__ = ["register"]
