"""A board of squares, which everyone sees. Each has one piece on it, or none."""

from collections.abc import Iterable
from typing import Any, Generic

from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.tabletop.mistakes import mistake
from tablefold.tabletop.pieces import P, Square
from tablefold.tabletop.table import Part, Table, require_fixed
from tablefold.tabletop.zones import checked_pieces

_LONGEST_SIDE = 26
_DIRECTIONS = ((1, 0), (0, 1), (1, 1), (1, -1))


class Board(Generic[P]):
    __slots__ = ("_grid", "_table")

    def __init__(self, table: Table, grid: "Grid[P]") -> None:
        self._table, self._grid = table, grid

    def __getitem__(self, square: Square) -> P | None:
        pieces: Any = self._table.pieces
        name = self._table.state.squares.get(self._name_of(square))
        return None if name is None else pieces[name]

    def __setitem__(self, square: Square, piece: P | None) -> None:
        if piece is not None and piece not in self._grid.initial:
            raise mistake(f"{piece!r} is not a piece of {self._grid.name}. Add it to that Grid's.")
        self._table.emit(pb.Placed(square=self._name_of(square), piece=piece.name if piece else ""))

    def __contains__(self, square: object) -> bool:
        return square in self._grid.names

    @property
    def squares(self) -> list[Square]:
        """Row by row, from the top left."""
        return list(self._grid.names)

    @property
    def empty(self) -> list[Square]:
        taken = self._table.state.squares
        return [square for square, name in self._grid.names.items() if name not in taken]

    def neighbors(self, square: Square, *, diagonal: bool = False) -> list[Square]:
        steps = _DIRECTIONS if diagonal else _DIRECTIONS[:2]
        near = (
            Square(square.column + way * across, square.row + way * up)
            for across, up in steps
            for way in (1, -1)
        )
        return [each for each in near if each in self]

    def longest_line(self, square: Square) -> int:
        """How many of this square's piece lie in a row through it, diagonals included."""
        taken, names = self._table.state.squares, self._grid.names
        if (piece := taken.get(self._name_of(square))) is None:
            return 0

        def run(across: int, up: int) -> int:
            length, at = 0, Square(square.column + across, square.row + up)
            while taken.get(names.get(at, "")) == piece:
                length, at = length + 1, Square(at.column + across, at.row + up)
            return length

        return 1 + max(run(across, up) + run(-across, -up) for across, up in _DIRECTIONS)

    def _name_of(self, square: Square) -> str:
        if (name := self._grid.names.get(square)) is None:
            raise mistake(f"{square!r} is off the grid. Check `square in self.{self._grid.name}`.")
        return name


class Grid(Part[Board[P]]):
    """It starts empty. `pieces` are those that may go on it, of which there is no end."""

    _facts = (pb.Placed,)

    def __init__(self, pieces: Iterable[P], *, columns: int, rows: int) -> None:
        super().__init__()
        require_fixed(columns, rows)
        if not (0 < columns <= _LONGEST_SIDE and 0 < rows <= _LONGEST_SIDE):
            raise mistake(f"A grid has 1 to {_LONGEST_SIDE} columns, and as many rows.")
        self.initial, self.columns = checked_pieces(pieces), columns
        squares = (Square(x, y) for y in range(rows, 0, -1) for x in range(1, columns + 1))
        self.names = {square: str(square) for square in squares}

    def _on(self, table: Table) -> Board[P]:
        return Board(table, self)
