"""Bots that misbehave, each with a game of its own, for a server to install."""

import os
from pathlib import Path

from tablefold.bots import Bot, Choice
from tests.support import snatch
from tests.support.processes import wait_until

NAMES = ("Raising", "Cheating", "Slow")


def install(folder, root):
    """Gives the environment of a server that has them."""
    (installed := folder / "unruly-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: unruly\nVersion: 1\n")
    lines = []
    for group, kind in (("games", "Game"), ("bots", "Bot")):
        lines.append(f"[tablefold.{group}]")
        lines += (f"{name.lower()} = {__name__}:{name}{kind}" for name in NAMES)
    (installed / "entry_points.txt").write_text("\n".join(lines))
    return {"PYTHONPATH": f"{folder}:{root}", "SLOW_BOTS_FOLDER": str(folder)}


class RaisingGame(snatch.Snatch):
    id = "raising"


class RaisingBot(Bot):
    def choose(self, seat, view, legal, is_asked, chance):
        raise ZeroDivisionError("a bot's bug")


class CheatingGame(snatch.Snatch):
    id = "cheating"


class CheatingBot(Bot):
    def choose(self, seat, view, legal, is_asked, chance):
        """It grabs even when there is no prize."""
        return Choice(snatch.Grab())


class SlowGame(snatch.Snatch):
    id = "slow"

    def view(self, state, viewer):
        """What seats 1 and 2 last peeked at."""
        return snatch.View(prize=state.peeked.get(1, 0), peeked=state.peeked.get(2, 0))


class SlowBot(Bot):
    def choose(self, seat, view, legal, is_asked, chance):
        """For seat 2. Once the test lets it, it peeks at 100 more than seat 1 did."""
        folder = Path(os.environ["SLOW_BOTS_FOLDER"])
        (folder / "thinking").touch()
        wait_until((folder / "go").exists)
        return None if view.peeked else Choice(snatch.Peek(number=100 + view.prize))
