"""`tablefold dry-run`: why an action would be refused."""

from tablefold.cli.commands.dry_run.command import register

__all__ = ["register"]
