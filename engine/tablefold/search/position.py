"""What a simulator starts from, and the other positions that a seat can't tell from it."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any, TypeVar

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.engine import AnyGame, Chance, OptionError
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


def config_with(game: AnyGame, config: Message | None, options: Mapping[str, Any]) -> Message:
    """A copy of `config`, or an empty one, with the options merged into it."""
    kind = game.config_type
    if config is not None and not isinstance(config, kind):
        raise OptionError(f"config must be a {kind.DESCRIPTOR.full_name}.")
    whole: Message = kind() if config is None else copy(config)
    for name, value in options.items():
        if name not in (known := kind.DESCRIPTOR.fields_by_name):
            raise OptionError(f"{game.id} has no option {name}. It has: {', '.join(known)}.")
        try:
            whole.MergeFrom(kind(**{name: value}))
        except (TypeError, ValueError) as error:
            raise OptionError(f"The option {name} can't be {value!r:.100}: {error}") from None
    return whole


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
