"""Technician, Magician, Soldier, Spy: a wargame for an ordinary deck."""

from tablefold.games.soldier_spy.game import SoldierSpy

__all__ = ["SoldierSpy"]
