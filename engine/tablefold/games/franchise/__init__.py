"""Franchise, a game of area control and secret investment."""

from tablefold.games.franchise.game import Franchise

__all__ = ["Franchise"]
