"""Any number of games, each of which offers a seat as many actions as its config says."""

from pathlib import Path

from tablefold.engine import Option
from tests.support.snatch import Peek, Snatch


class Wide(Snatch):
    options = (Option("rounds", "How many actions.", 3, 1, 10_000),)

    def legal_actions(self, state, seat):
        return [Peek(number=number) for number in range(state.rounds)]


def __getattr__(name):
    if not name.startswith("wide"):
        raise AttributeError(name)
    game, _, letters = name.partition("_")
    return type(name, (Wide,), {"id": game, "rules": "x" * int(letters)})


def install(folder, count, rules_letters=None):
    """The environment of a server that has the games wide0, wide1 and so on."""
    about = folder / "wide-1.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text("Name: wide\nVersion: 1\n")
    letters = rules_letters or [0] * count
    entries = (f"wide{n} = {__name__}:wide{n}_{letters[n]}\n" for n in range(count))
    (about / "entry_points.txt").write_text("[tablefold.games]\n" + "".join(entries))
    return {"PYTHONPATH": f"{folder}:{Path(__file__).parents[2]}"}
