"""`tablefold cards`: exporting, checking and measuring Domination's card sets."""

from tablefold.cli.commands.cards.command import register

__all__ = ["register"]
