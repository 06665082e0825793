"""What a simulator starts from, and the other positions that a seat can't tell from it."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any, TypeVar

from google.protobuf.message import Message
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


def config_with(game: AnyGame, config: Message | None, options: Mapping[str, Any]) -> Message:
    """A copy of `config`, or an empty one, with the options merged into it."""
    whole: Message = game.config_type() if config is None else copy(config)
    whole.MergeFrom(game.config_type(**options))
    return whole


def position_of(match: FoldedMatch) -> Position:
    """It shares the match's state."""
    table, seq = match.table, match.seq + match.seq_offset
    return Position(match.game, table.state, seq, len(table.seats), table.resigned)


class _Forgetful(Chance):
    """Its shuffles don't depend on the order that they start from, which is the secret."""

    __slots__ = ()

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return super().shuffled(sorted(items, key=repr))


def resample(game: AnyGame, state: Any, viewer: int, seed: int | str) -> None:
    """Draw again, in place, what the viewer doesn't know."""
    require_resampling(game)
    game.resample_hidden(state, viewer, _Forgetful.from_seed("another deal", seed))
