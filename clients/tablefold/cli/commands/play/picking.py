"""A game's legal actions as lists that follow their picks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import Any, TypeAlias

from tablefold.api.v1.layout_pb2 import ELEMENT_KIND_FAN, ELEMENT_KIND_GRID, Pick
from tablefold.cli.commands.play.menu import MORE, Entry, Offer, Spot, leaf, menu_of
from tablefold.cli.terminal.layouts import Elements, name_of
from tablefold.engine.rules.wording import plain

_Rest: TypeAlias = tuple[Offer, list[Pick]]
"""An action that still fits, and the picks that are left of it."""


def menu_for(offers: Sequence[Offer], layout: Elements) -> Sequence[Entry]:
    """A game that gives each action only a button is narrowed by its actions' fields instead."""
    if not layout or all(
        len(each.legal.picks) < 2 and not any(p.element for p in each.legal.picks)
        for each in offers
    ):
        return menu_of(offers)
    names = {each.pick_as or each.id: name_of(each) for each in layout.values()}
    return _Step([(offer, list(offer.legal.picks)) for offer in offers], names, _spots(layout))


def _spots(layout: Elements) -> dict[str, Spot]:
    """A piece on a square is where the square is. Of pieces that are alike, the first counts."""
    spots: dict[str, Spot] = {}
    for group in layout.values():
        if group.kind in (ELEMENT_KIND_GRID, ELEMENT_KIND_FAN):
            members = [layout[each] for each in group.children if each in layout]
            for at, member in enumerate(members):
                for piece in member, *(layout[each] for each in member.children if each in layout):
                    spots.setdefault(piece.pick_as or piece.id, Spot(group.id, at, len(members)))
    return spots


class _Step(Sequence[Entry]):
    """It is worked out only when it is entered, since a set can be picked in very many orders."""

    def __init__(self, fitting: list[_Rest], names: dict[str, str], spots: dict[str, Spot]) -> None:
        self._fitting, self._names, self._spots = fitting, names, spots

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: Any) -> Any:
        return self._entries[index]

    @cached_property
    def _entries(self) -> list[Entry]:
        after: dict[tuple[str, str], list[_Rest]] = {}
        for offer, picks in self._fitting:
            for key, rest in dict(_next_picks(picks)).items():
                after.setdefault(key, []).append((offer, rest))
        entries = (self._entry(key, fitting) for key, fitting in after.items())
        # Several picks of one set may each leave the same action.
        return list({entry.meaning: entry for entry in entries}.values())

    def _entry(self, key: tuple[str, str], fitting: list[_Rest]) -> Entry:
        element, choice = key
        spot = self._spots.get(element)
        # Where a pick leaves one action, its own text says more than the rest of its picks would.
        if len(fitting) == 1 or not fitting[0][1]:
            return replace(leaf(fitting[0][0]), element=element, spot=spot)
        name = plain(choice) or self._names.get(element, plain(element))
        inner = _Step(fitting, self._names, self._spots)
        return Entry(f"{name} {MORE}", key, inner=inner, element=element, spot=spot)


def _next_picks(picks: list[Pick]) -> Iterator[tuple[tuple[str, str], list[Pick]]]:
    """Each that may come next, with what is left after it."""
    for at, pick in enumerate(list(takewhile(lambda each: each.any_order, picks)) or picks[:1]):
        yield (pick.element, pick.choice), picks[:at] + picks[at + 1 :]
