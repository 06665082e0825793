"""Playing on from a given position, whose state holds the numbers and times of earlier events."""

from tablefold.api.v1.log_pb2 import PositionGiven
from tablefold.engine.log.states import encode_state
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.chance import Chance, LoadedChance
from tablefold.engine.rules.context import Context
from tablefold.engine.rules.prompts import OpenPrompt


def position_of(match: FoldedMatch) -> PositionGiven:
    """A started match as it stands. Claims that await their window are no part of it."""
    table, config = match.table, match.game.config_type.FromString(match.charter.config.value)
    return PositionGiven(
        state=encode_state(match.game, config, len(table.seats), table.state),
        seq=match.seq + match.seq_offset,
        clock_micros=match.last.clock_micros + match.clock_offset,
        resigned_seats=[number for number, seat in table.seats.items() if seat.resigned],
    )


def count_on(context: Context, match: FoldedMatch) -> None:
    """Turn a context's numbers and clock from the log's into the game's."""
    context._seq_offset = offset = match.seq_offset
    context.seq += offset
    context.seen += offset
    context.clock_micros += match.clock_offset


def chance_of(match: FoldedMatch, games_seq: int) -> Chance:
    assert match.given is not None
    rolls = next((each.rolls for each in match.given.dice if each.seq == games_seq), ())
    return LoadedChance(match.table.chance_key, match.last.draws, list(rolls))


def running_prompts(position: PositionGiven, seq: int, clock_micros: int) -> list[OpenPrompt]:
    """Those of a scene, with the time that they had left, for a start at that event and time."""
    shift = clock_micros - position.clock_micros
    return [
        OpenPrompt(p.seat, p.kind, p.key, seq, max(1, p.due_clock_micros + shift), p.optional)
        for p in position.prompts
    ]
