"""Small tools for lines of plain text."""

import re
from collections.abc import Iterable

from google.protobuf import text_format
from google.protobuf.message import Message

# Controls, line separators and the marks that reorder text: a terminal or a log would obey them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """A user's text with whatever isn't printable written out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def listed(items: Iterable[object]) -> str:
    """As in "a, b and c"."""
    words = [str(item) for item in items]
    return " and ".join([", ".join(words[:-1]), words[-1]]) if len(words) > 1 else "".join(words)


def counted(count: int, noun: str, plural: str = "") -> str:
    """As in "1 card" or "3 cards"."""
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def spell_out(message: Message) -> str:
    """A message's name and fields, for a game that has no wording of its own."""
    name = re.sub(r"(?<!^)(?=[A-Z])", " ", message.DESCRIPTOR.name).capitalize()
    fields = text_format.MessageToString(message, as_one_line=True, as_utf8=True)
    return f"{name} ({fields})" if fields else name
