"""The table's map: a hundred squares, and what is on each."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import counted, layout
from tablefold.engine.layout import Color, Element, ElementState
from tablefold.games.franchise.pieces import SQUARES, square_message
from tablefold.games.franchise.text import letter, square_name


class _Tile(NamedTuple):
    name: str
    sign: str
    color: Color


COLORS: tuple[Color, ...] = ("", "red", "blue", "green", "yellow", "purple", "orange")
"""By company. No tile has one of these."""
TILES = {
    pb.RESOURCE_BEEF: _Tile("beef", "●", "brown"),
    pb.RESOURCE_POTATOES: _Tile("potatoes", "■", "gray"),
    pb.RESOURCE_SUGAR: _Tile("sugar", "◆", "white"),
    pb.RESOURCE_WHEAT: _Tile("wheat", "▲", "black"),
}
_CITY, _HQ = "#", "⌂"
_SIDE = 10

_SIGNS = {tile.sign: tile.name for tile in TILES.values()} | {_CITY: "city", _HQ: "HQ"}
KEY = layout.label(
    "key", " · ".join(f"{sign}\N{NO-BREAK SPACE}{name}" for sign, name in _SIGNS.items())
)


def square_id(square: pb.Square) -> str:
    return f"square {square_name(square)}"


def _index(square: pb.Square) -> int:
    return (square.row - 1) * _SIDE + square.column - 1


def draw(view: pb.View) -> Element:
    """The squares of the last plays are marked as active."""
    played = frozenset(_index(s.last_play.square) for s in view.seats[:] if s.HasField("last_play"))
    return _board(tuple([each.SerializeToString() for each in view.squares[:]]), played)


def contents(board: Element, square: pb.Square) -> str:
    return ", ".join(piece.face.label for piece in board.children[_index(square)].children)


# The map changes once a round, and is the same for every viewer.
@lru_cache(maxsize=256)
def _board(squares: tuple[bytes, ...], played: frozenset[int]) -> Element:
    there = dict(zip(map(_index_of, squares), squares, strict=True))
    places = [_place(at, there.get(at, b""), at in played) for at in range(len(SQUARES))]
    return layout.grid("map", *places, columns=_SIDE, label="Map")


@lru_cache(maxsize=4096)
def _index_of(packed: bytes) -> int:
    return _index(pb.SquareView.FromString(packed).square)


@lru_cache(maxsize=4096)
def _place(at: int, packed: bytes, was_played: bool) -> Element:
    there, square = pb.SquareView.FromString(packed), square_message(SQUARES[at])
    name = square_name(square)
    pieces = list(_pieces(there, name))
    words = [name, *(piece.face.label for piece in pieces)]
    states: list[ElementState] = []
    if there.controller:
        words.append(f"controlled by {letter(there.controller)}")
    elif there.cubes:
        words.append("contested")
        states.append("threatened")
    if was_played:
        words.append("just played on")
        states.append("active")
    return layout.place(
        square_id(square),
        *pieces,
        title=name,
        color=COLORS[there.controller],
        states=tuple(states),
        label=", ".join(words),
    )


def _pieces(there: pb.SquareView, name: str) -> Iterator[Element]:
    if there.resource:
        tile = TILES[there.resource]
        yield layout.token(f"tile {name}", tile.sign, color=tile.color, label=tile.name)
    if there.city:
        yield layout.token(f"city {name}", _CITY, label="city")
    if there.hq:
        owner = letter(there.hq)
        yield layout.token(
            f"hq {name}", _HQ + owner, color=COLORS[there.hq], label=f"HQ of {owner}"
        )
    for company, count in Counter(there.cubes).items():
        owner = letter(company)
        yield layout.token(
            f"cubes {name} {owner}",
            owner if count == 1 else f"{count}{owner}",
            color=COLORS[company],
            label=f"{counted(count, 'cube')} of {owner}",
        )
