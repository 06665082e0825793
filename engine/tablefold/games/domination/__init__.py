"""Domination, a two-player deck-builder with combat, after a design by SerEdvard."""

from tablefold.games.domination.game import Domination

__all__ = ["Domination"]
