"""What a game's parts work on: one position, and the way to change it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from google.protobuf.message import Message

from tablefold.engine import EVERYONE, Audience, Chance
from tablefold.tabletop.mistakes import authors_line, mistake
from tablefold.tabletop.pieces import Piece, Seat
from tablefold.tabletop.state import State

T = TypeVar("T")

MOST_PLAYERS = 20
_SEATS = [Seat(number) for number in range(1, MOST_PLAYERS + 1)]


class Recorder(Protocol):
    """The part of the engine's `Context` that rules need."""

    seq: int
    chance: Chance

    def emit(self, fact: Message, *, to: Audience, cover: Message | None = None) -> None: ...


class Table:
    __slots__ = ("_recorder", "chosen", "pieces", "state")

    def __init__(
        self, state: State, pieces: Mapping[str, Piece], recorder: Recorder | None
    ) -> None:
        self.state, self.pieces, self._recorder = state, pieces, recorder
        self.chosen: dict[int, list[str]] = {}
        """The pieces that each seat chose in this event, until they are moved."""

    @property
    def recorder(self) -> Recorder:
        if self._recorder is None:
            raise mistake(
                "This may only look at the table. Make changes and use chance in `setup`,"
                " an action or a timer."
            )
        return self._recorder

    def emit(self, fact: Message, to: Audience = EVERYONE, cover: Message | None = None) -> None:
        self.recorder.emit(fact, to=to, cover=cover)

    @property
    def seats(self) -> list[Seat]:
        """Those that are still in the game."""
        seats, out = _SEATS[: self.state.players], self.state.out
        return [seat for seat in seats if seat not in out] if out else seats

    def checked(self, seat: int) -> int:
        if not (isinstance(seat, int) and 0 < seat <= self.state.players):
            raise mistake(f"{seat!r} is not a seat. They are 1 to {self.state.players}.")
        return int(seat)


class Declaration:
    """Something that a game's class declares. It remembers where, for its mistakes.

    Its attributes are the library's own: authors only construct it.
    """

    _facts: ClassVar[tuple[type[Message], ...]] = ()
    """The kinds that it can give rise to."""

    def __init__(self) -> None:
        self.name, self.where = "", authors_line()

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = self.name or name


def require_fixed(*given: object) -> None:
    """For the arguments of a declaration."""
    if any(isinstance(each, Declaration) for each in given):
        raise mistake(
            "An option has no value until a match starts. Declare this with a fixed one, and use"
            " the option in `setup`, as in `self.dice.roll(self.count)`."
        )


class Part(Declaration, Generic[T]):
    """A part of the table. In a game's rules, it reads as a `T` in the present position."""

    _per_seat: ClassVar[bool] = False

    def __get__(self, game: Any, owner: type | None = None) -> T:
        if game is None:
            return self  # type: ignore[return-value]
        # The next look finds it there, unless this has a `__set__`.
        seen = game.__dict__[self.name] = self._on(game._table)
        return seen

    def _on(self, table: Table) -> T:
        raise NotImplementedError

    def lay_out(self, state: State) -> None:
        """Put what it starts with into a new state."""

    def owners(self, players: int) -> Iterable[int]:
        return range(1, players + 1) if self._per_seat else (0,)


class BySeat(Mapping[Seat, T]):
    """One of something for each seat. Going through it gives the seats that are still in."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def __iter__(self) -> Iterator[Seat]:
        return iter(self._table.seats)

    def __len__(self) -> int:
        return len(self._table.seats)
