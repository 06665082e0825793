"""The table's cards. Their names are users' text, so each comes last in an id, after a colon."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import layout
from tablefold.engine.layout import Color, Element
from tablefold.games.domination.cards.vocabulary import UNITS
from tablefold.games.domination.cards.wording import KINDS, kind_text

_PILES_ACROSS = 4
_COLORS: dict[int, Color] = {
    cards.CARD_KIND_RESOURCE: "yellow",
    cards.CARD_KIND_MECH: "blue",
    cards.CARD_KIND_VEHICLE: "brown",
    cards.CARD_KIND_INFANTRY: "green",
    cards.CARD_KIND_SUPPORT: "gray",
    cards.CARD_KIND_SUPPORT_ATTACK: "red",
    cards.CARD_KIND_REACTION: "purple",
}


class Print(Struct, frozen=True, cache_hash=True):
    """What every copy of a card shows."""

    name: str
    text: str
    kind: str
    spoken: str
    color: Color


def pick_name(zone: int, seat: int, name: str) -> str:
    return f"zone {zone} {seat}:{name}"


class Supply(NamedTuple):
    grid: Element
    empty_piles: int
    prints: frozenset[Print]
    """What the cards of each pile show."""


def supply_of(view: pb.View) -> Supply:
    return _supply(*[pile.SerializeToString() for pile in view.supply[:]])


@lru_cache(maxsize=1024)
def _supply(*packed: bytes) -> Supply:
    piles, prints = zip(*map(_pile, packed), strict=True)
    grid = layout.grid("supply", *piles, columns=_PILES_ACROSS, title="Supply", role="board")
    return Supply(grid, sum(not pile.face.value for pile in piles), frozenset(prints))


class Cards:
    """One seat's cards. It numbers the copies of each in the order that they are asked for."""

    def __init__(self, prints: Iterable[Print]) -> None:
        self._prints = {each.name: each for each in prints}
        self._copies: dict[str, int] = {}

    def each(self, zone: int, seat: int, names: Sequence[str]) -> list[Element]:
        return [self._next(zone, seat, name, 1, 0) for name in names[:]]

    def stacks(
        self, zone: int, seat: int, names: Sequence[str], ready: Sequence[str] = ()
    ) -> list[Element]:
        """One card for all that are alike."""
        held, waiting = names[:], ready[:]
        return [
            self._next(zone, seat, n, held.count(n), waiting.count(n)) for n in dict.fromkeys(held)
        ]

    def _next(self, zone: int, seat: int, name: str, count: int, ready: int) -> Element:
        self._copies[name] = copy = self._copies.get(name, 0) + 1
        return _card(self._prints[name], zone, seat, copy, count, ready)


@lru_cache(maxsize=4096)
def _card(of: Print, zone: int, seat: int, copy: int, count: int, ready: int) -> Element:
    marks = [f"{ready} ready"] if ready else []
    return layout.card(
        f"card {seat} {copy}:{of.name}",
        of.name,
        of.text,
        color=of.color,
        badges=(of.kind, *([f"×{count}"] if count > 1 else []), *marks),
        states=("active",) if ready else (),
        pick_as=pick_name(zone, seat, of.name),
        label=" ".join([f"{count} copies of {of.spoken}" if count > 1 else of.spoken, *marks]),
    )


@lru_cache(maxsize=4096)
def _pile(packed: bytes) -> tuple[Element, Print]:
    """The count is the pile's, so that a purchase doesn't send the card's text again."""
    pile = pb.Pile.FromString(packed)
    card, name = pile.card, pile.card.name
    values = f", attack {card.attack}, defence {card.defence}" if card.kind in UNITS else ""
    spoken = f"{name}: {KINDS[card.kind]}{values}. {pile.text}".rstrip()
    printed = Print(name, pile.text, kind_text(card), spoken, _COLORS[card.kind])
    top = layout.card(
        pick_name(pb.ZONE_SUPPLY, 0, name),
        name,
        pile.text,
        color=printed.color,
        badges=(f"cost {card.cost}", printed.kind),
        states=() if pile.count else ("out",),
        label=f"{spoken} It costs {card.cost}.",
    )
    left = f"{name}: {pile.count} left"
    return layout.pile(f"pile:{name}", top, count=pile.count, label=left), printed
