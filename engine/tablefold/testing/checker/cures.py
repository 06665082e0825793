"""What the author of a game in one file can do about a broken law, in that library's words."""

from tablefold.engine import AnyGame
from tablefold.tabletop import Tabletop
from tablefold.testing.checker.report import Law

_LEAK = (
    "Your rules give away something hidden. If they mean to, say so before anything depends on it:"
    " `show` the pieces or dice, call `lacks` for those that a zone doesn't have, or"
    " `say(text, reveals=True)`. Do that on every branch."
)
_CURES: dict[str, str] = {
    Law.FACT_LEAK: _LEAK,
    Law.VIEW_LEAK: _LEAK,
    Law.PROMPT_LEAK: _LEAK,
    Law.LEGAL_LEAK: "List a seat's choices only from what that seat can see.",
    Law.REFUSAL_LEAK: "List a seat's choices only from what that seat can see.",
    Law.SEALED_LEAK: _LEAK,
    Law.RESAMPLING: "If play could never lead to that deal, rule it out with `is_possible(self)`.",
}


def cure_for(game: AnyGame, law: str) -> str:
    """A line, or nothing."""
    return f"{_CURES[law]}\n" if isinstance(game, Tabletop) and law in _CURES else ""
