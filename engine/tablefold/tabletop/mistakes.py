"""Telling an author where a game is wrong, and how to put it right."""

import inspect
from pathlib import Path

_LIBRARY = str(Path(__file__).parent)


def authors_line() -> str:
    """As in "hearts.py:12": the innermost call that is not the library's, or Python's own."""
    frame = inspect.currentframe()
    while frame is not None:
        file, module = frame.f_code.co_filename, frame.f_globals.get("__name__")
        if not file.startswith(_LIBRARY) and module not in ("abc", "typing", "collections.abc"):
            return f"{file}:{frame.f_lineno}"
        frame = frame.f_back
    return "?"


class RulesError(Exception):
    """A game's declarations or rules are wrong. The message has the file, the line and the cure."""


def mistake(message: str, where: str = "") -> RulesError:
    return RulesError(f"{where or authors_line()}: {message}")


_LEAK = (
    "Your rules give away something hidden. If they mean to, say so before anything depends on it:"
    " `show` the pieces or dice, call `show_lacking` for those that a zone doesn't have, or"
    " `say(text, reveals=True)`. Do that on every branch."
)
CURES = {
    **dict.fromkeys(("fact-leak", "view-leak", "prompt-leak", "sealed-leak"), _LEAK),
    **dict.fromkeys(("legal-leak", "refusal-leak"), "List choices only from what their seat sees."),
    "resampling": "If play could never lead to that deal, rule it out with `is_possible(self)`.",
}
"""For each law of the checker that an author's rules can break by a secret."""
