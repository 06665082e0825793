"""Testing a game, ours or yours, with no server. Only the names in `__all__` are public."""

from tablefold.testing.checker.peeking import check_bot
from tablefold.testing.checker.report import CheckFailed, CheckReport
from tablefold.testing.checker.run import check_game
from tablefold.testing.playthroughs import playthrough
from tablefold.testing.scene import Facts, Scene

__all__ = ["CheckFailed", "CheckReport", "Facts", "Scene", "check_bot", "check_game", "playthrough"]
