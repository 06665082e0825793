"""All that one game declares, gathered from its class and checked."""

from collections.abc import Collection, Iterator
from typing import Any, TypeVar

from tablefold.tabletop.actions import Action, Timer, Unfinished
from tablefold.tabletop.dice import AnyDice
from tablefold.tabletop.grid import Grid
from tablefold.tabletop.mistakes import mistake
from tablefold.tabletop.options import Option
from tablefold.tabletop.pieces import Piece
from tablefold.tabletop.state import State, place_of
from tablefold.tabletop.table import Declaration, Part
from tablefold.tabletop.values import AnyValue, Score
from tablefold.tabletop.zones import AnyZone

D = TypeVar("D", bound=Declaration)


class Contents:
    def __init__(self, members: dict[str, object], taken: Collection[str]) -> None:
        self.declared = {n: each for n, each in members.items() if isinstance(each, Declaration)}
        for name, each in self.declared.items():
            _check(name, each, taken)
        self.parts: dict[str, Part[Any]] = self._all(Part)
        self.zones: dict[str, AnyZone[Any]] = self._all(AnyZone)
        self.values: dict[str, AnyValue[Any]] = self._all(AnyValue)
        self.dice: dict[str, AnyDice[Any]] = self._all(AnyDice)
        self.options: dict[str, Option[Any]] = self._all(Option)
        self.actions: dict[str, Action[Any]] = self._all(Action)
        self.timers = self._all(Timer)
        self.grid: Grid[Any] | None = self._only(Grid, "Make one that is large enough for both.")
        self.score = self._only(Score, "Make the other a SeatValue.")
        self.pieces = self._pieces()
        self.order = {name: place for place, name in enumerate(self.pieces)}
        hidden = (zone for zone in self.zones.values() if zone.seen_by != "everyone")
        self.secret_kinds = tuple(kind for zone in hidden for kind in zone.kinds)

    def places(self, state: State) -> Iterator[tuple[str, AnyZone[Any], int]]:
        """Each zone's key, with its declaration and its owner."""
        for zone in self.zones.values():
            for owner in zone.owners(state.players):
                yield place_of(zone.name, owner), zone, owner

    def _all(self, kind: type[D]) -> dict[str, D]:
        return {name: each for name, each in self.declared.items() if isinstance(each, kind)}

    def _only(self, kind: type[D], cure: str) -> D | None:
        found = list(self._all(kind).values())
        if len(found) > 1:
            raise mistake(f"A game has one {kind.__name__}. {cure}", found[1].where)
        return found[0] if found else None

    def _pieces(self) -> dict[str, Piece]:
        pieces: dict[str, Piece] = {}
        holders: list[AnyZone[Any] | Grid[Any]] = [*self.zones.values(), *self._all(Grid).values()]
        for part in holders:
            for piece in part.initial:
                if pieces.setdefault(piece.name, piece) != piece:
                    why = f"Two pieces that differ are named {piece.name}. Rename one."
                    raise mistake(why, part.where)
        for zone in self.zones.values():
            in_zones = (piece for each in self.zones.values() for piece in each.initial)
            if not any(isinstance(piece, zone.kinds) for piece in in_zones):
                raise mistake(
                    f"No zone starts with a {zone.kinds[0].__name__}, so {zone.name} can never have"
                    " one. Give a zone its pieces, as in `deck = Zone(CARDS)`.",
                    zone.where,
                )
        return pieces


def _check(name: str, declared: Declaration, taken: Collection[str]) -> None:
    if isinstance(declared, Unfinished):
        cure = "Write `@action()`, or with the method that lists its choices, `@action(choices)`."
        raise mistake(f"The decorator of {name} needs brackets. {cure}", declared.where)
    if name in taken:
        raise mistake(f"Every game already has a `{name}`. Choose another name.", declared.where)
    if declared.name != name:
        why = f"{declared.name} and {name} are one and the same. Declare each on its own line."
        raise mistake(why, declared.where)
