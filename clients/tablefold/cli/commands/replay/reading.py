"""`replay log` and `replay show`: the events in words, and the table at one of them."""

from collections.abc import Collection

from tablefold.api.v1.play_pb2 import Update
from tablefold.cli.commands.replay.source import Replay
from tablefold.cli.config.flag_values import event_kinds
from tablefold.cli.failure import WrongCall
from tablefold.cli.terminal.drawing import draw, elements_of, names_of, needs_layout
from tablefold.cli.terminal.output import console, say, say_json, to_dict
from tablefold.cli.terminal.room import Room
from tablefold.engine import listed
from tablefold.engine.rules.wording import plain


def print_log(
    replay: Replay,
    viewer: int,
    *,
    seats: Collection[int],
    kinds: Collection[str],
    first: int,
    last: int | None,
    as_json: bool,
) -> None:
    wanted = event_kinds(kinds)
    replay.require_event(first)
    if last is not None and last < first:
        raise WrongCall(f"--to {last} is before --from {first}.")
    if (highest := max(seats, default=0)) > replay.match.settings.players:
        raise WrongCall(f"This match has no seat {highest}.")
    width = len(str(replay.last_seq))
    for event in replay.events(viewer, first - 1):
        if last is not None and event.seq > last:
            break
        if (seats and event.seat not in seats) or (wanted and event.kind not in wanted):
            continue
        if as_json:
            say_json(event, replay.pool)
        else:
            since = _stopwatch(event.time_micros - replay.match.created_micros)
            say(f"{event.seq:>{width}}  {since}  {event.text}")


def _stopwatch(micros: int) -> str:
    minutes, millis = divmod(micros // 1000, 60_000)
    return f"{minutes:>2}:{millis / 1000:06.3f}"


def print_table(replay: Replay, viewer: int, seq: int, *, layout: bool, as_json: bool) -> None:
    layout = layout or (not as_json and needs_layout(replay.match.game))
    update = replay.update_at(seq, viewer, with_layout=layout)
    if as_json:
        say_update(replay, update)
        return
    match = replay.match
    say(
        f"{match.game} {match.match_id}, event {seq} of {replay.last_seq},"
        f" seen by {replay.viewer_name(viewer)}"
    )
    say(update.event.text)
    say()
    view = replay.view_in(update)
    if view is None:
        say("The match had not started, so there is no table.")
    else:
        table = draw(match.game, view, viewer, names_of(update.match), elements_of(update))
        console.print(Room(table))
    if waiting := _waiting_for(update):
        say(f"Waiting for {waiting}.")


def say_update(replay: Replay, update: Update) -> None:
    say_json({"seq": update.cursor.seq, **to_dict(update, replay.pool)})


def _waiting_for(update: Update) -> str:
    names = names_of(update.match)
    asked = (prompt for prompt in update.prompts if prompt.seat in names and not prompt.optional)
    return listed(f"{names[prompt.seat]} ({plain(prompt.text) or prompt.kind})" for prompt in asked)
