"""An author's own words: the names of parts, and phrases such as "ask {player} for {rank}"."""

import re
from collections.abc import Sequence

from tablefold.engine import listed
from tablefold.tabletop.mistakes import mistake

_BLANK = re.compile(r"\{(\w+)\}")


def spaced(name: str) -> str:
    return name.strip("_").replace("_", " ")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def title_of(name: str) -> str:
    return capital(spaced(name))


class Phrase:
    """It has a blank for each step of a choice. The last takes all the words that are left."""

    def __init__(self, text: str) -> None:
        if not text[:1].isalpha() or re.search("[{}]", _BLANK.sub("", text)):
            raise mistake(
                "Start with the verb, and name each step of the choice in braces,"
                ' as in `wording="ask {player} for {rank}"`.'
            )
        self._text = text
        self.blanks: list[str] = _BLANK.findall(text)

    def steps(self, words: Sequence[str]) -> list[Sequence[str]]:
        """The words for each blank."""
        last = len(self.blanks) - 1
        return [words[at : None if at == last else at + 1] for at in range(last + 1)]

    def filled(self, steps: Sequence[Sequence[str]]) -> str:
        left = iter(steps)
        return _BLANK.sub(lambda _: listed(next(left)) or "nothing", self._text)

    def label(self, at: int, word: str) -> str:
        """For the button of one step. A bare number would not say what it counts."""
        is_number = word.lstrip("-").isdecimal() and at < len(self.blanks)
        return f"{self.blanks[at].replace('_', ' ')} {word}" if is_number else word
