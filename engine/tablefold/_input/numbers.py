"""Numbers, as people write them."""

import re


class WrittenFloat(float):
    """A number from a file, which remembers its digits: as text, 1.10 is not 1.1."""

    def __init__(self, written: str) -> None:
        self.written = written


def comma_advice(text: str, *, whole: bool) -> str:
    """How to write a number that has a comma. It is never guessed, as 1,000 may mean 1."""
    text, meanings = text.strip(), []
    if re.fullmatch(r"-?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?", text):
        meanings.append(text.replace(",", ""))
    if not whole and re.fullmatch(r"-?[0-9]*,[0-9]+", text):
        meanings.append(text.replace(",", "."))
    return f" Write it with no comma: {' or '.join(meanings)}." if meanings else ""
