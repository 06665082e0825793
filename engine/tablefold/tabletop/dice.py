"""Dice, on the table or under each seat's cup."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeVar, overload

from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.engine import Chance, only
from tablefold.engine.kit import holds
from tablefold.tabletop.mistakes import mistake
from tablefold.tabletop.pieces import Seat
from tablefold.tabletop.state import place_of
from tablefold.tabletop.table import BySeat, Part, Table, require_fixed

T = TypeVar("T")

_MOST = 100


class AnyDice(Part[T]):
    _facts = (pb.Rolled,)

    def __init__(self, count: int, sides: int, is_secret: bool) -> None:
        super().__init__()
        require_fixed(count, sides)
        if not (0 < count <= _MOST and 1 < sides <= _MOST):
            raise mistake(f"There may be 1 to {_MOST} dice, with 2 to {_MOST} sides.")
        self.count, self.sides, self.is_secret = count, sides, is_secret

    def rolled(self, count: int, chance: Chance) -> list[int]:
        # A `Scene` can load `die`.
        is_usual = self.sides == 6
        return [chance.die() if is_usual else chance.between(1, self.sides) for _ in range(count)]


class Faces(Sequence[int]):
    """What some dice show. It is empty until they are rolled."""

    def __init__(self, table: Table, dice: AnyDice[Any], owner: int) -> None:
        self._table, self._dice, self._owner = table, dice, owner

    @property
    def _faces(self) -> list[int]:
        return self._table.state.dice.get(place_of(self._dice.name, self._owner), [])

    def __len__(self) -> int:
        return len(self._faces)

    @overload
    def __getitem__(self, index: int) -> int: ...
    @overload
    def __getitem__(self, index: slice) -> list[int]: ...
    def __getitem__(self, index: int | slice) -> int | list[int]:
        return self._faces[index]

    def roll(self, count: int | None = None, *, keep: Iterable[int] = ()) -> int:
        """Roll them all, or have only `count`, leaving those that show `keep`. Gives the total."""
        dice, table, faces = self._dice, self._table, list(keep)
        count = dice.count if count is None else count
        if not len(faces) <= count <= _MOST or not holds(self._faces, faces):
            raise mistake(f"Can't keep {faces} of {self._faces} and have {count} dice.")
        faces += dice.rolled(count - len(faces), table.recorder.chance)
        self._put_down(faces, turned=False)
        return sum(faces)

    def turn_to(self, *faces: int) -> None:
        """Have one die for each of these faces, showing it."""
        sides = self._dice.sides
        if len(faces) > _MOST or not all(face in range(1, sides + 1) for face in faces):
            raise mistake(f"Give up to {_MOST} faces from 1 to {sides}, as in `turn_to(1, 2)`.")
        self._put_down(faces, turned=True)

    def show(self) -> None:
        """Let everyone see them, until they are rolled again."""
        name, owner = self._dice.name, self._owner
        self._table.emit(pb.Rolled(dice=name, seat=owner, faces=self._faces, shown=True))

    def _put_down(self, faces: Sequence[int], turned: bool) -> None:
        def showing(faces: Sequence[int]) -> pb.Rolled:
            return pb.Rolled(dice=self._dice.name, seat=self._owner, faces=faces, turned=turned)

        if self._dice.is_secret:
            self._table.emit(showing(faces), only(self._owner), showing([0] * len(faces)))
        else:
            self._table.emit(showing(faces))


class SeatFaces(BySeat[Faces]):
    def __init__(self, table: Table, dice: AnyDice[Any]) -> None:
        super().__init__(table)
        self._dice = dice

    def __getitem__(self, seat: Seat) -> Faces:
        return Faces(self._table, self._dice, self._table.checked(seat))

    def show(self) -> None:
        """Show the dice of every seat that is still in."""
        for faces in self.values():
            faces.show()


class Dice(AnyDice[Faces]):
    """Dice that everyone sees."""

    def __init__(self, count: int = 1, *, sides: int = 6) -> None:
        super().__init__(count, sides, is_secret=False)

    def _on(self, table: Table) -> Faces:
        return Faces(table, self, 0)


class SeatDice(AnyDice[SeatFaces]):
    """Dice that each seat has."""

    _per_seat = True

    def __init__(
        self, count: int = 1, *, sides: int = 6, seen_by: Literal["owner", "everyone"] = "owner"
    ) -> None:
        if seen_by not in ("owner", "everyone"):
            raise mistake(f'seen_by must be "owner" or "everyone", not {seen_by!r}.')
        super().__init__(count, sides, is_secret=seen_by == "owner")

    def _on(self, table: Table) -> SeatFaces:
        return SeatFaces(table, self)
