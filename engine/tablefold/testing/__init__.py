"""Testing a game, ours or yours, with no server. Only the names in `__all__` are public."""

from tablefold.testing.scene import Facts, Scene

__all__ = ["Facts", "Scene"]
