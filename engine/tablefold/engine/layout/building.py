"""A function for each kind of element. A child that is None is left out."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any, TypedDict, Unpack

from tablefold.api.v1.cards_pb2 import PlayingCard
from tablefold.engine.kit import Card, cards_from
from tablefold.engine.rules.elements import (
    ROOT_ID,
    AnyOrder,
    Choice,
    Color,
    Element,
    ElementState,
    Face,
    Role,
)

_ID_OF = attrgetter("face.id")


class Look(TypedDict, total=False):
    """What any element may have. Without a `label`, a piece gets one from the rest."""

    role: Role
    seat: int
    badges: tuple[str, ...]
    label: str
    color: Color
    states: tuple[ElementState, ...]
    pick_as: str
    step: int


class Titled(Look, total=False):
    title: str


class Ids:
    """Tells apart pieces that are alike: "5♠", and then "5♠ 2". Use one for a whole layout."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def next(self, name: str) -> str:
        self._counts[name] = count = self._counts.get(name, 0) + 1
        return name if count == 1 else f"{name} {count}"


def _holding(id: str, kind: str, children: Iterable[Element | None], **fields: Any) -> Element:
    held = tuple(filter(None, children))
    return Element(Face(id, kind, tuple(map(_ID_OF, held)), **fields), held)


def table(*children: Element | None) -> Element:
    """The whole layout. Give each of its parts a `role`."""
    return _holding(ROOT_ID, "column", children)


def row(id: str, *children: Element | None, **look: Unpack[Titled]) -> Element:
    return _holding(id, "row", children, **look)


def column(id: str, *children: Element | None, **look: Unpack[Titled]) -> Element:
    return _holding(id, "column", children, **look)


def grid(id: str, *children: Element | None, columns: int, **look: Unpack[Titled]) -> Element:
    return _holding(id, "grid", children, columns=columns, **look)


def fan(id: str, *children: Element | None, **look: Unpack[Titled]) -> Element:
    return _holding(id, "fan", children, **look)


def pile(id: str, *shown: Element | None, count: int, **look: Unpack[Titled]) -> Element:
    """A stack of `count` cards, of which `shown` can be seen, with the top last."""
    return _holding(id, "pile", shown, value=count, **look)


def map_of(id: str, *places_and_routes: Element | None, **look: Unpack[Titled]) -> Element:
    return _holding(id, "map", places_and_routes, **look)


def place(
    id: str, *children: Element | None, x: int = 0, y: int = 0, **look: Unpack[Titled]
) -> Element:
    """A square of a grid, or a place on a map, where `x` and `y` are from 0 to 100."""
    return _holding(id, "place", children, x=x, y=y, **look)


def route(
    id: str, *children: Element | None, start: str, end: str, steps: int, **look: Unpack[Titled]
) -> Element:
    """A line between two places of a map. Give each child its `step`."""
    return _holding(id, "route", children, start=start, end=end, max=steps, **look)


def playing_card(id: str, card: Card | PlayingCard | None = None, **look: Unpack[Look]) -> Element:
    """With no card, its back."""
    known = cards_from([card])[0] if isinstance(card, PlayingCard) else card or 0
    return Element(Face(id, "playing_card", card=known, **look))


def card(id: str, title: str, text: str = "", **look: Unpack[Look]) -> Element:
    return Element(Face(id, "card", title=title, text=text, **look))


def token(id: str, title: str, **look: Unpack[Look]) -> Element:
    return Element(Face(id, "token", title=title, **look))


def die(id: str, value: int, **look: Unpack[Titled]) -> Element:
    return Element(Face(id, "die", value=value, **look))


def counter(id: str, title: str, figure: int | str, **look: Unpack[Look]) -> Element:
    return Element(Face(id, "counter", title=title, text=str(figure), **look))


def bar(id: str, title: str, value: int, most: int, **look: Unpack[Look]) -> Element:
    return Element(Face(id, "bar", title=title, value=value, max=most, **look))


def label(id: str, text: str, **look: Unpack[Look]) -> Element:
    return Element(Face(id, "label", text=text, **look))


def any_order(picks: Iterable[str | Choice]) -> AnyOrder:
    """If sets of several sizes are legal, pick the size first, or end with a `Choice`."""
    return AnyOrder(tuple(picks))
