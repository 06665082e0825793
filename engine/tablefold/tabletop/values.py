"""Values that everyone sees: counters, flags, words and scores."""

from typing import Any, Generic, TypeVar

from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.tabletop.mistakes import mistake
from tablefold.tabletop.pieces import Seat
from tablefold.tabletop.state import State, place_of
from tablefold.tabletop.table import BySeat, Part, Table, require_fixed

T = TypeVar("T")
V = TypeVar("V", bound=int | str)


class AnyValue(Part[T]):
    _facts = (pb.Valued,)

    def __init__(self, initial: int | str, logged: bool) -> None:
        super().__init__()
        require_fixed(initial)
        if not isinstance(initial, int | str):
            raise mistake(
                f"A value is an int, a bool, a Seat, a str or a StrEnum, not {initial!r}."
                " Keep pieces in a zone, and the parts of a tuple in a value each."
            )
        self.initial, self.kind, self.is_word = initial, type(initial), isinstance(initial, str)
        self.is_logged = logged

    def lay_out(self, state: State) -> None:
        for owner in self.owners(state.players):
            if self.is_word:
                state.words[place_of(self.name, owner)] = str(self.initial)
            else:
                state.numbers[place_of(self.name, owner)] = int(self.initial)

    def read(self, state: State, owner: int) -> Any:
        return self.kind(
            (state.words if self.is_word else state.numbers)[place_of(self.name, owner)]
        )

    def write(self, table: Table, owner: int, value: int | str) -> None:
        if not isinstance(value, self.kind):
            cure = " Nobody is `Seat(0)`." if self.kind is Seat else ""
            raise mistake(
                f"{self.name} keeps the type that it starts with, so give it another"
                f" {self.kind.__name__}, not {value!r}.{cure}"
            )
        if value != self.read(table.state, owner):
            table.emit(self.stated(owner, value))

    def stated(self, owner: int, value: int | str) -> pb.Valued:
        if isinstance(value, str):
            return pb.Valued(name=self.name, seat=owner, word=str(value))
        return pb.Valued(name=self.name, seat=owner, number=int(value))

    def in_words(self, stated: pb.Valued) -> str:
        if self.kind is bool:
            return "yes" if stated.number else "no"
        if self.kind is Seat:
            return str(Seat(stated.number)) if stated.number else "nobody"
        return (stated.word or "none") if self.is_word else str(stated.number)


class Value(AnyValue[V]):
    """One value for the whole table, which rules read and assign like any attribute."""

    def __init__(self, initial: V, *, logged: bool = True) -> None:
        super().__init__(initial, logged)

    def _on(self, table: Table) -> V:
        value: V = self.read(table.state, 0)
        return value

    def __set__(self, game: Any, value: V) -> None:
        self.write(game._table, 0, value)


class SeatValues(BySeat[V], Generic[V]):
    def __init__(self, table: Table, value: AnyValue[Any]) -> None:
        super().__init__(table)
        self._value = value

    def __getitem__(self, seat: Seat) -> V:
        value: V = self._value.read(self._table.state, self._table.checked(seat))
        return value

    def __setitem__(self, seat: Seat, value: V) -> None:
        self._value.write(self._table, self._table.checked(seat), value)

    def reset(self) -> None:
        """Give every seat the value that it started with."""
        for seat in self._value.owners(self._table.state.players):
            self._value.write(self._table, seat, self._value.initial)


class SeatValue(AnyValue[SeatValues[V]]):
    """A value that each seat has."""

    _per_seat = True

    def __init__(self, initial: V, *, logged: bool = True) -> None:
        super().__init__(initial, logged)

    def _on(self, table: Table) -> SeatValues[V]:
        return SeatValues(table, self)


class Score(SeatValue[int]):
    """The value by which seats are ranked at the end."""

    def __init__(self, initial: int = 0, *, lowest_wins: bool = False) -> None:
        if isinstance(initial, str):
            raise mistake(f"A score starts as a number, not {initial!r}.")
        super().__init__(initial)
        self.sign = -1 if lowest_wins else 1
