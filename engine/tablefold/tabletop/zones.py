"""Zones: the places where pieces lie, and who sees into them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, TypeAlias, TypeVar, get_args, overload

from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.engine import ALL, EVERYONE, NOBODY, SPECTATOR, listed, only
from tablefold.engine.kit import holds
from tablefold.tabletop.mistakes import mistake
from tablefold.tabletop.pieces import P, Piece, Seat
from tablefold.tabletop.state import State, place_of
from tablefold.tabletop.table import BySeat, Part, Table

T = TypeVar("T")

SeenBy: TypeAlias = Literal["nobody", "owner", "everyone"]

MOST_PIECES = 1_000


def checked_pieces(given: Iterable[P]) -> tuple[P, ...]:
    pieces = tuple(given) if isinstance(given, Iterable) else ()
    if not pieces or not all(isinstance(each, Piece) and each.name for each in pieces):
        raise mistake('Give it pieces that have names, such as CARDS or [Piece("Ace")].')
    if len(pieces) > MOST_PIECES:
        raise mistake(f"It may start with {MOST_PIECES:,} pieces, not {len(pieces):,}.")
    return pieces


class AnyZone(Part[T]):
    _facts = (pb.Moved, pb.Shuffled, pb.Shown, pb.Lacked)

    def __init__(self, pieces: type[Piece] | Iterable[Piece], seen_by: SeenBy, stacked: bool):
        super().__init__()
        if seen_by not in get_args(SeenBy):
            raise mistake(f'seen_by must be "nobody", "owner" or "everyone", not {seen_by!r}.')
        if seen_by == "owner" and not self._per_seat:
            raise mistake("A Zone has no owner. For one that each seat has, write SeatZone.")
        if isinstance(pieces, type) and not issubclass(pieces, Piece):
            raise mistake(f"A zone holds pieces, so make {pieces.__name__} a subclass of Piece.")
        self.initial = () if isinstance(pieces, type) else checked_pieces(pieces)
        kinds = [pieces] if isinstance(pieces, type) else map(type, self.initial)
        self.kinds = tuple(dict.fromkeys(kinds))
        self.seen_by, self.is_pile = seen_by, stacked or seen_by == "nobody"

    def shows(self, owner: int, viewer: int) -> bool:
        if self.seen_by == "everyone" or viewer == ALL:
            return True
        return self.seen_by == "owner" and viewer == owner

    def lay_out(self, state: State) -> None:
        names = [piece.name for piece in self.initial]
        for owner in self.owners(state.players):
            place = place_of(self.name, owner)
            state.pieces[place] = list(names)
            blind = [v for v in range(SPECTATOR, state.players + 1) if not self.shows(owner, v)]
            if names and blind:
                state.known[place] = {viewer: sorted(names) for viewer in blind}


class Pieces(Sequence[P]):
    """What is in one zone, with the top last. A zone that its owner sees is kept in order."""

    __slots__ = ("_names", "_owner", "_place", "_table", "_zone")

    def __init__(self, table: Table, zone: AnyZone[Any], owner: int) -> None:
        self._table, self._zone, self._owner = table, zone, owner
        self._place = place_of(zone.name, owner)
        self._names = table.state.pieces[self._place]
        """The state's own list, which is only ever changed in place."""

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[P]:
        # A copy, so that a loop may move them.
        pieces: Any = self._table.pieces
        return iter([pieces[name] for name in self._names])

    def __contains__(self, piece: object) -> bool:
        return isinstance(piece, Piece) and piece.name in self._names

    @overload
    def __getitem__(self, index: int) -> P: ...
    @overload
    def __getitem__(self, index: slice) -> list[P]: ...
    def __getitem__(self, index: int | slice) -> P | list[P]:
        pieces: Any = self._table.pieces
        found: P | list[P] = (
            pieces[self._names[index]] if isinstance(index, int) else [*self][index]
        )
        return found

    def __repr__(self) -> str:
        return f"<{self._place}: {' '.join(self._names)}>"

    @property
    def top(self) -> P:
        if not self:
            raise mistake(f"{self._zone.name} is empty, so it has no top. Check that first.")
        return self[-1]

    def move(self, *pieces: P, to: "Pieces[P]", under: bool = False) -> None:
        """Put these pieces on top of another zone, one by one, or else under it."""
        names, chosen = self._held(pieces), self._table.chosen
        choosers = list(chosen) if self._zone.seen_by == "everyone" else [self._owner]
        chooser = next((seat for seat in choosers if chosen.get(seat) == sorted(names)), 0)
        chosen.pop(chooser, None)
        self._move(names, to, under, bool(chooser))

    def move_all(self, *, to: "Pieces[P]", under: bool = False) -> None:
        """Move every piece, keeping their order."""
        self._move(list(self._names), to, under)

    def deal(self, count: int, *, to: "Pieces[P] | SeatPieces[P]") -> None:
        """Move `count` from the top, or as many as there are, to a zone or to each seat's."""
        for zone in to.values() if isinstance(to, SeatPieces) else [to]:
            self._move(self._names[::-1][: max(0, count)], zone)

    def shuffle(self) -> None:
        zone, table = self._zone, self._table
        if zone.seen_by == "owner":
            raise mistake(
                f"{zone.name} is kept in order for its owner. To take a piece at random,"
                " write `self.chance.choice(zone)`."
            )
        order = table.recorder.chance.shuffled(self._names)
        table.emit(
            pb.Shuffled(zone=zone.name, seat=self._owner, pieces=order),
            EVERYONE if zone.seen_by == "everyone" else NOBODY,
            pb.Shuffled(zone=zone.name, seat=self._owner),
        )

    def show(self, *pieces: P, to: Seat | None = None) -> None:
        """Show these pieces to everyone, or to one seat. They stay where they are."""
        if not (names := self._held(pieces)):
            return
        seat = 0 if to is None else self._table.checked(to)
        cover = pb.Shown(zone=self._zone.name, seat=self._owner, to_seat=seat, count=len(names))
        fact = pb.Shown(pieces=names)
        fact.MergeFrom(cover)
        self._table.emit(fact, only(*sorted({seat, *self._seers})) if seat else EVERYONE, cover)

    def show_lacking(self, pieces: Iterable[P]) -> None:
        """Let everyone know that it has none of these, as when a seat can't follow suit.

        Bots that search then don't imagine them there.
        """
        names = list(dict.fromkeys(piece.name for piece in pieces))
        if held := [name for name in names if name in self._names]:
            raise mistake(f"{self._place} doesn't lack {listed(held)}. Say only what is true.")
        self._table.emit(pb.Lacked(zone=self._zone.name, seat=self._owner, pieces=names))

    @property
    def _seers(self) -> tuple[int, ...]:
        return (self._owner,) if self._zone.seen_by == "owner" else ()

    def _held(self, pieces: Sequence[Piece]) -> list[str]:
        if not all(isinstance(piece, Piece) for piece in pieces):
            raise mistake("Give the pieces one by one. For a list of them, write `*pieces`.")
        names = [piece.name for piece in pieces]
        if not (names[0] in self._names if len(names) == 1 else holds(self._names, names)):
            missing = listed(Counter(names) - Counter(self._names))
            raise mistake(f"{self._place} doesn't have {missing}. Take it from where it is.")
        return names

    def _move(
        self, names: list[str], to: "Pieces[P]", under: bool = False, chosen: bool = False
    ) -> None:
        if not isinstance(to, Pieces):
            raise mistake("`to` must be one zone. For a seat's own, write as in `self.hand[seat]`.")
        if not names:
            return
        source, target, table = self._zone, to._zone, self._table
        for name in names:
            if not isinstance(piece := table.pieces[name], target.kinds):
                raise mistake(
                    f"{target.name} doesn't hold a {type(piece).__name__}, such as {name}."
                    " Declare it with a class that all its pieces have."
                )
        fact = pb.Moved(
            from_zone=source.name,
            from_seat=self._owner,
            to_zone=target.name,
            to_seat=to._owner,
            count=len(names),
            under=under,
            chosen=chosen,
        )
        if "everyone" in (source.seen_by, target.seen_by):
            audience, cover = EVERYONE, None
        else:
            audience, cover = only(*sorted({*self._seers, *to._seers})), pb.Moved()
            cover.CopyFrom(fact)
        fact.pieces.extend(names)
        table.emit(fact, audience, cover)


class SeatPieces(BySeat[Pieces[P]]):
    def __init__(self, table: Table, zone: AnyZone[Any]) -> None:
        super().__init__(table)
        self._zone = zone

    def __getitem__(self, seat: Seat) -> Pieces[P]:
        return Pieces(self._table, self._zone, self._table.checked(seat))


class Zone(AnyZone[Pieces[P]]):
    """A place on the table. Give it the pieces that it starts with, or if none, their class.

    It is face down unless it is `seen_by` everyone. If `stacked`, only its top piece is drawn.
    """

    def __init__(
        self,
        pieces: type[P] | Iterable[P],
        *,
        seen_by: Literal["nobody", "everyone"] = "nobody",
        stacked: bool = False,
    ) -> None:
        super().__init__(pieces, seen_by, stacked)

    def _on(self, table: Table) -> Pieces[P]:
        return Pieces(table, self, 0)


class SeatZone(AnyZone[SeatPieces[P]]):
    """A zone that each seat has, such as a hand. Each starts with its own copies of the pieces."""

    _per_seat = True

    def __init__(
        self, pieces: type[P] | Iterable[P], *, seen_by: SeenBy = "nobody", stacked: bool = False
    ) -> None:
        super().__init__(pieces, seen_by, stacked)

    def _on(self, table: Table) -> SeatPieces[P]:
        return SeatPieces(table, self)
