"""From a TOML or JSON file's data to a `CardSet`: forgiving in spelling, exact about mistakes."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any

from google.protobuf.descriptor import EnumDescriptor
from google.protobuf.message import Message

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.games.domination.cards.mistakes import Spot, nearest, quoted, short_names
from tablefold.games.domination.cards.vocabulary import UNITS

# Deeper than any valid set, so that the checks can name the card's real mistake.
_DEEPEST = 12
_LONGEST_KEY = 100


def built_in_toml() -> str:
    return files(__package__).joinpath("built_in.toml").read_text(encoding="utf-8")


@cache
def built_in_set() -> cards.CardSet:
    """It is shared: copy from it, and don't change it."""
    return read_set(tomllib.loads(built_in_toml()), "the built-in set")


def read_set(data: object, source: str) -> cards.CardSet:
    """Only names and types are checked here."""
    card_set = cards.CardSet()
    _fill(card_set, data, Spot(source), depth=0)
    return card_set


def _key(name: object) -> str:
    """The same for "Support-Attack", "support_attack" and "supportAttack", in any width."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", str(name)[:_LONGEST_KEY])).casefold()


def _fill(message: Message, data: object, spot: Spot, depth: int) -> None:
    if not isinstance(data, dict):
        raise spot.mistake(f"must be a table of fields, not {quoted(data)}.")
    if depth > _DEEPEST:
        raise spot.mistake("is nested too deeply.")
    if isinstance(message, cards.Card):
        spot = spot.on_card(next((v for k, v in data.items() if _key(k) == "name"), None))
    message.SetInParent()
    fields = {_key(field.name): field for field in message.DESCRIPTOR.fields}
    given, nulls = set(), []
    for name, value in data.items():
        if (field := fields.get(_key(name))) is None:
            hint = nearest(str(name), message.DESCRIPTOR.fields_by_name)
            raise spot.mistake(f"there is no field {quoted(name)}. {hint}")
        if field.name in given:
            raise spot.field(field.name).mistake("is given twice.")
        given.add(field.name)
        if value is None:
            nulls.append(field.name)
        else:
            _set(message, field, value, spot.field(field.name), depth)
    for name in nulls:
        if _would_count_as_zero(message, name):
            raise spot.field(name).mistake("is null. Give a whole number, or 0 for none.")


def _would_count_as_zero(message: Message, name: str) -> bool:
    """A spreadsheet's empty cell becomes null, which is right only where the field has no use."""
    if isinstance(message, cards.Card):
        return name == "cost" or (name in ("attack", "defence") and message.kind in UNITS)
    is_gain = isinstance(message, cards.Effect) and message.kind == cards.EFFECT_KIND_GAIN
    return is_gain and name == "max_cost"


def _set(message: Message, field: Any, value: object, spot: Spot, depth: int) -> None:
    if field.is_repeated:
        if not isinstance(value, list):
            raise spot.mistake(f"must be a list, in square brackets, not {quoted(value)}.")
        for number, item in enumerate(value, start=1):
            _fill(getattr(message, field.name).add(), item, spot.item(number), depth + 1)
    elif field.message_type is not None:
        _fill(getattr(message, field.name), value, spot, depth + 1)
    elif field.enum_type is not None:
        setattr(message, field.name, _enum_value(field.enum_type, value, spot))
    elif field.type == field.TYPE_STRING:
        setattr(message, field.name, _text(value, spot))
    elif field.type == field.TYPE_BOOL:
        setattr(message, field.name, _flag(value, spot))
    else:
        setattr(message, field.name, _number(value, spot))


def _enum_value(enum: EnumDescriptor, value: object, spot: Spot) -> int:
    names = short_names(enum)
    for known in enum.values:
        if _key(value) in (_key(known.name), _key(names.get(known.number, ""))):
            return int(known.number)
    hint = nearest(str(value), names.values())
    raise spot.mistake(f"{quoted(value)} is not known. {hint} Use: {', '.join(names.values())}.")


def _text(value: object, spot: Spot) -> str:
    # JSON can spell half of a surrogate pair, which is not text.
    if not isinstance(value, str) or re.search("[\ud800-\udfff]", value):
        raise spot.mistake(f"must be text in quotes, not {quoted(value)}.")
    return value


def _flag(value: object, spot: Spot) -> bool:
    if _key(value) not in ("true", "false"):
        raise spot.mistake(f"must be true or false, not {quoted(value)}.")
    return _key(value) == "true"


def _number(value: object, spot: Spot) -> int:
    if not (digits := re.fullmatch(r"\s*([0-9]{1,9})(\.0)?\s*", str(value))):
        raise spot.mistake(f"must be a small whole number, 0 or more, not {quoted(value)}.")
    return int(digits[1])
