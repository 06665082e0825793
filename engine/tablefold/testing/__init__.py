"""Testing a game, ours or yours, with no server. Only the names in `__all__` are public."""

from tablefold.testing.checker import check_game
from tablefold.testing.recording import playthrough
from tablefold.testing.report import CheckFailed, CheckReport
from tablefold.testing.scene import Facts, Scene

__all__ = ["CheckFailed", "CheckReport", "Facts", "Scene", "check_game", "playthrough"]
