"""The lines that fit what the player has typed."""

import re
from collections.abc import Sequence

from tablefold.cli.commands.play.menu import Entry

LONGEST_SOUGHT = 40
_SUIT_LETTERS = str.maketrans("♣♦♥♠", "cdhs")


def found(sought: str, *lists: Sequence[Entry]) -> Sequence[Entry]:
    """From the first list that has any. Whole words come first, so "#1" is ahead of "#12"."""
    words = _as_typed(sought).split()

    def parts_of_words(entry: Entry) -> int:
        label = _as_typed(entry.label)
        return sum(not re.search(rf"(?<!\w){re.escape(word)}(?!\w)", label) for word in words)

    for entries in lists:
        if fitting := [e for e in entries if all(word in _as_typed(e.label) for word in words)]:
            return sorted(fitting, key=parts_of_words)
    return ()


def _as_typed(text: str) -> str:
    return text.casefold().translate(_SUIT_LETTERS)
