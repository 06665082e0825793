"""A scene as a replay: a match that starts from its position, and has its moves made again."""

from collections.abc import Mapping
from warnings import warn

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.log_pb2 import Command, PositionGiven, Record
from tablefold.api.v1.match_pb2 import Origin
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import MatchError
from tablefold.engine.log.export_file import write_archive
from tablefold.engine.present.vetting import vet
from tablefold.engine.referee import lobby
from tablefold.engine.referee.commands import execute
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.given import position_of
from tablefold.engine.referee.requests import SCENE_ENDS
from tablefold.engine.referee.timers import next_due, tick
from tablefold.search.headless import send


def scene_file(given: FoldedMatch, played: FoldedMatch, rolled: Mapping[int, list[int]]) -> bytes:
    """`played` is `given` some events later, in which the `rolled` dice were loaded."""
    try:
        match = _started(
            given, {seq: rolled.get(seq) for seq in range(given.seq + 1, played.seq + 1)}
        )
    except MatchError as error:
        raise ValueError(error.message) from error
    for entry in played.entries_after(given.seq):
        _repeat(match, Record.FromString(entry.data))
    if match.table.state != played.table.state:
        raise ValueError("The scene can't be played again. Change its state only inside `given()`.")
    if match.table.outcome is None:
        order = HostOrder(request_id=SCENE_ENDS, abort=HostOrder.Abort())
        execute(match, 0, Command(order=order), match.last.time_micros)
    while (due := next_due(match)) is not None:
        tick(match, due)
    return write_archive(match.entries_after(0))


def _started(given: FoldedMatch, rolled: Mapping[int, list[int] | None]) -> FoldedMatch:
    game, charter, now = given.game, given.charter, given.last.time_micros
    position = position_of(given)
    position.draws = given.last.draws
    position.dice.extend(
        PositionGiven.LoadedDice(seq=seq, rolls=rolls) for seq, rolls in rolled.items() if rolls
    )
    for each in given.open_prompts:
        if due := each.due_clock_micros:
            position.prompts.add(
                seat=each.seat,
                kind=each.kind,
                key=each.key,
                due_clock_micros=due,
                optional=each.optional,
            )
    try:
        vet(game, charter.config, charter.settings.players, position)
    except MatchError as error:
        # It may be the very fault that is to be reported.
        warn(f"{error.message} Its replay won't verify, and can't be forked.", stacklevel=4)
    start_from = Origin(loaded_dice=bool(position.dice)), position
    match_id = f"{charter.match_id}-scene"
    match = lobby.create(
        game, match_id, charter.settings, charter.config, given.keyed, now, None, start_from
    )
    for _ in given.table.seats:
        lobby.join(match, Command(join=Command.Join()), now)
    tick(match, now)
    return match


def _repeat(match: FoldedMatch, record: Record) -> None:
    if not record.command.HasField("move"):
        if record.kind != event_pb2.EVENT_KIND_CLOSED:
            tick(match, record.time_micros)
        return
    move = record.command.move
    action = match.codec.action(move.action) if move.HasField("action") else None
    send(match, record.seat, action, record.time_micros, max(1, move.seen.seq - match.seq_offset))
