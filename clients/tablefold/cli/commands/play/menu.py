"""Any game's legal actions as short lists, narrowed by their types and then by their fields."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from google.protobuf.message import Message

from tablefold.api.v1.match_pb2 import LegalAction, NumberRange
from tablefold.engine.rules.wording import plain

# As many as the smallest screen shows at once.
SHORT_LIST = 7
MORE = "…"
_MOST_VERBS = 3


class Offer(NamedTuple):
    legal: LegalAction
    action: Message

    @property
    def label(self) -> str:
        return plain(self.legal.text)

    @property
    def meaning(self) -> Hashable:
        return self.legal.action.type_url, self.legal.action.value

    def with_numbers(self, numbers: Sequence[int]) -> Message:
        """The action, with a number for each of its ranges."""
        action = copy(self.action)
        for span, number in zip(self.legal.ranges, numbers, strict=True):
            setattr(action, span.field, number)
        return action


class Spot(NamedTuple):
    """Where a piece lies in a grid or a fan."""

    group: str
    at: int
    of: int


@dataclass(frozen=True)
class Entry:
    """A line of a list: an action, or a step towards several."""

    label: str
    meaning: Hashable
    """The same from one update to the next, wherever the line then stands."""
    offer: Offer | None = None
    inner: Sequence["Entry"] = ()
    key: str = ""
    """Set for a fast play, which has a key of its own."""
    element: str = ""
    """What a pick calls the piece of the layout that the line selects, if any."""
    spot: Spot | None = None


def menu_of(offers: Sequence[Offer]) -> list[Entry]:
    if len(offers) <= SHORT_LIST:
        return [leaf(offer) for offer in offers]
    by_type = menu_by_type(offers)
    return list(by_type[0].inner) if len(by_type) == 1 else by_type


def menu_by_type(offers: Sequence[Offer]) -> list[Entry]:
    by_type = _grouped(offers, (offer.action.DESCRIPTOR.name for offer in offers))
    return _steps(by_type, lambda name, _: re.sub(r"(?<!^)(?=[A-Z])", " ", str(name)).capitalize())


def descend(menu: Sequence[Entry], path: Sequence[Entry]) -> tuple[list[Entry], Sequence[Entry]]:
    """As much of an earlier path as this menu still has, and the list that it leads to."""
    kept = []
    for step in path:
        found = next((each for each in menu if each.meaning == step.meaning and each.inner), None)
        if found is None:
            break
        kept.append(found)
        menu = found.inner
    return kept, menu


def question_for(offer: Offer, span: NumberRange) -> str:
    return f"{offer.label}. {plain(span.field).replace('_', ' ').capitalize()}, {_bounds(span)}:"


def number_in(text: str, span: NumberRange) -> int:
    """A `ValueError` says what was wanted."""
    if not re.fullmatch(r"-?[0-9]{1,19}", text.strip()) or not span.min <= int(text) <= span.max:
        raise ValueError(f"Give a whole number, {_bounds(span)}.")
    return int(text)


def shared_start(labels: Sequence[str]) -> list[str]:
    return _shared([label.split(" ") for label in labels])


def _bounds(span: NumberRange) -> str:
    return f"{span.min} to {span.max}"


def leaf(offer: Offer) -> Entry:
    return Entry(offer.label + (MORE if offer.legal.ranges else ""), offer.meaning, offer)


def _by_fields(offers: Sequence[Offer]) -> list[Entry]:
    """Split actions of one type by the first field that shortens their list."""
    if len(offers) > SHORT_LIST:
        parts = [dict(_parts(offer.action)) for offer in offers]
        for place in dict.fromkeys(place for each in parts for place in each):
            groups = _grouped(offers, ((place, each.get(place)) for each in parts))
            if 1 < len(groups) <= len(offers) * 2 / 3:
                return _steps(groups, lambda _, group: f"{group[0].label}, or the like")
    return [leaf(offer) for offer in offers]


def _parts(action: Message) -> Iterator[tuple[Hashable, str]]:
    """Each field's value, and each item of a list as if it were a field."""
    for field in action.DESCRIPTOR.fields:
        value = getattr(action, field.name)
        for index, item in enumerate(value if field.is_repeated else [value]):
            yield (field.name, index), str(item)


def _grouped(offers: Sequence[Offer], keys: Iterable[Hashable]) -> dict[Hashable, list[Offer]]:
    groups: dict[Hashable, list[Offer]] = {}
    for offer, key in zip(offers, keys, strict=True):
        groups.setdefault(key, []).append(offer)
    return groups


def _steps(
    groups: dict[Hashable, list[Offer]], otherwise: Callable[[Hashable, list[Offer]], str]
) -> list[Entry]:
    """A step is named by the words that its actions share, where those tell it from the rest."""
    labels = {key: _common_words(group) for key, group in groups.items()}
    taken = list(labels.values())
    entries = []
    for key, group in groups.items():
        if len(group) == 1:
            entries.append(leaf(group[0]))
            continue
        label = labels[key]
        if label == MORE or taken.count(label) > 1:
            label = f"{otherwise(key, group)} {MORE}"
        entries.append(Entry(label, key, inner=_by_fields(group)))
    return entries


def _common_words(offers: Sequence[Offer]) -> str:
    labels = [offer.label.split(" ") for offer in offers]
    start = _shared(labels)
    end = _shared([words[len(start) :][::-1] for words in labels])[::-1]
    # What stands in brackets describes the part that differs, and can't stand without it.
    start = list(takewhile(lambda word: not word.startswith("("), start))
    if end and end[-1].endswith(")"):
        end = []
    verbs = dict.fromkeys(words[0] for words in labels)
    if not start and len(verbs) <= _MOST_VERBS:
        start = [" / ".join(verbs)]
    return " ".join([*start, MORE, *end])


def _shared(labels: Sequence[Sequence[str]]) -> list[str]:
    columns = zip(*labels, strict=False)
    return [words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns)]
