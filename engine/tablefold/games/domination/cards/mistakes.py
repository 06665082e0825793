"""Saying where a mistake in a card set is, and what was probably meant."""

import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

from google.protobuf.descriptor import EnumDescriptor
from msgspec import Struct

from tablefold.engine import OptionError

_LONGEST_QUOTE = 40
# Normalizing a run of accents takes quadratic time, and no valid name is anywhere near this long.
_LONGEST_TO_NORMALIZE = 256


class Spot(Struct, frozen=True):
    """A place in a card set: its file or option, its card, and the path to a field."""

    source: str
    card: str = ""
    path: str = ""

    def on_card(self, name: object) -> "Spot":
        """The card that stands here, by its name if it has one."""
        has_name = isinstance(name, str) and name.strip()
        return Spot(self.source, f"card {quoted(name)}" if has_name else self.path)

    def field(self, name: str) -> "Spot":
        return Spot(self.source, self.card, f"{self.path}.{name}" if self.path else name)

    def item(self, number: int) -> "Spot":
        return Spot(self.source, self.card, f"{self.path}[{number}]")

    def mistake(self, what: str) -> OptionError:
        return OptionError(": ".join(filter(None, (self.source, self.card, self.path, what))))


def tidied(name: str) -> str:
    """With single spaces, and its accents in their composed form."""
    name = " ".join(name.split())
    return name if len(name) > _LONGEST_TO_NORMALIZE else unicodedata.normalize("NFC", name)


def quoted(value: object) -> str:
    """A user's value, cut short, and with nothing in it that a terminal would obey."""
    shown = repr(tidied(value) if isinstance(value, str) else value)
    return shown if len(shown) <= _LONGEST_QUOTE else f"{shown[:_LONGEST_QUOTE]}…"


def folded(name: str) -> str:
    """The same for names that differ only in letter case, spacing or the form of their accents."""
    return tidied(name.casefold())


def nearest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the valid name most like this one."""
    by_folded = {folded(each): each for each in valid}
    [match] = get_close_matches(folded(name[:_LONGEST_QUOTE]), by_folded, n=1, cutoff=0)
    return f"The nearest is {quoted(by_folded[match])}."


def short_names(enum: EnumDescriptor) -> dict[int, str]:
    """An enum's values as a file gives them, such as "mech" for CARD_KIND_MECH."""
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    return {v.number: v.name.removeprefix(prefix).lower() for v in enum.values if v.number}
