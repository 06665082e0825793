"""Takeover!, a real-time card game by Kevin Saddi and Manuel Garcia."""

from tablefold.games.takeover.game import Takeover

__all__ = ["Takeover"]
