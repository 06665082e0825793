"""Small tools for lines of plain text."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from google.protobuf.message import Message

from tablefold.api.v1.cards_pb2 import RANK_JOKER, PlayingCard

# Controls, line separators and the marks that reorder text: a terminal or a log would obey them.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_RANK_NAMES = ("", "A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "Joker")
_SUIT_NAMES = ("", "♣", "♦", "♥", "♠")


def plain(text: str) -> str:
    """A user's text with whatever isn't printable written out, as in `\\x1b`."""
    return UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def listed(items: Iterable[object]) -> str:
    """As in "a, b and c"."""
    words = list(map(str, items))
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str, plural: str = "") -> str:
    """As in "1 card" or "3 cards"."""
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    """As in "2.5 seconds" or "3 hours and 20 minutes"."""
    if round(seconds, 1) < 60:
        return "1 second" if round(seconds, 1) == 1 else f"{round(seconds, 1):g} seconds"
    left, parts = round(seconds), []
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1)):
        count, left = divmod(left, length)
        if count:
            parts.append(counted(count, unit))
    return listed(parts[:2])


def spell_out(message: Message) -> str:
    """A message's name and fields, for a game that has no wording of its own."""
    name = _in_words(message.DESCRIPTOR.name)
    fields = _fields(message)
    return f"{name} ({fields})" if fields else name


def rank_and_suit(rank: int, suit: int) -> str:
    return _RANK_NAMES[rank] + _SUIT_NAMES[suit]


def as_playing_card(message: Message) -> str:
    """As in "4♣", or nothing if it is no real card. Its class may come from a server's types."""
    if message.DESCRIPTOR.full_name != PlayingCard.DESCRIPTOR.full_name:
        return ""
    card = PlayingCard.FromString(message.SerializeToString())
    is_suited = 0 < card.rank < RANK_JOKER and 0 < card.suit < len(_SUIT_NAMES)
    is_joker = card.rank == RANK_JOKER and not card.suit
    return rank_and_suit(card.rank, card.suit) if is_suited or is_joker else ""


@cache
def _in_words(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", " ", name).capitalize()


def _fields(message: Message) -> str:
    given = {field.name for field, _ in message.ListFields()}
    # A plain field's zero is a value like any other, such as the first card of a hand.
    shown = (
        field
        for field in message.DESCRIPTOR.fields
        if field.name in given or not (field.has_presence or field.is_repeated)
    )
    return ", ".join(f"{f.name}: {_value(f, getattr(message, f.name))}" for f in shown)


def _value(field: Any, value: Any) -> str:
    if isinstance(value, (int, float, str, bytes)):
        named = field.enum_type and field.enum_type.values_by_number.get(value)
        return str(named.name if named else value)
    if isinstance(value, Message):
        return as_playing_card(value) or f"({_fields(value)})"
    if isinstance(value, Mapping):
        return " ".join(f"{key}={_value(field, value[key])}" for key in sorted(value))
    return " ".join([_value(field, each) for each in value])
