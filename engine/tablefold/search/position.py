"""What a simulator starts from, and the other positions that a seat can't tell from it."""

from collections.abc import Iterable
from typing import Any, TypeVar

from msgspec import Struct

from tablefold.engine import AnyGame, Chance
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.game import require_resampling

T = TypeVar("T")


class Position(Struct):
    game: AnyGame
    state: Any
    seq: int
    """The last event's number, as the game knows it."""
    players: int
    resigned: tuple[int, ...] = ()
    clock_micros: int = 0
    """The match clock then, as the game knows it."""


def position_of(match: FoldedMatch) -> Position:
    """It shares the match's state."""
    table, seq = match.table, match.seq + match.seq_offset
    clock_micros = match.last.clock_micros + match.clock_offset
    return Position(match.game, table.state, seq, len(table.seats), table.resigned, clock_micros)


class _Forgetful(Chance):
    """Its shuffles don't depend on the order that they start from, which is the secret."""

    __slots__ = ()

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return super().shuffled(sorted(items, key=repr))


def resample(game: AnyGame, state: Any, viewer: int, seed: int | str) -> None:
    """Draw again, in place, what the viewer doesn't know."""
    require_resampling(game)
    game.resample_hidden(state, viewer, _Forgetful.from_seed("another deal", seed))
