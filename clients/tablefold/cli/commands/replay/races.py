"""`replay races`: each event that somebody lost a race to, read from the events alone."""

from collections.abc import Iterable, Mapping

import msgspec
from msgspec import Struct

from tablefold.api.v1.event_pb2 import Event
from tablefold.api.v1.move_pb2 import RaceLost
from tablefold.cli.commands.replay.source import Replay
from tablefold.cli.terminal.drawing import names_of
from tablefold.cli.terminal.output import note, say, say_columns, say_json


class Racer(Struct, omit_defaults=True):
    """What came with the move is `None` unless the viewer may see that move."""

    seat: int
    name: str
    seq: int
    arrived_micros: int
    action: str | None = None
    seen_seq: int | None = None
    delay_micros: int | None = None
    """From the event that it saw to its arrival, by the server's clock."""
    reaction_micros: int | None = None
    margin_micros: int | None = None
    reaction_micros_text: str | None = None
    """A client may report any 64-bit number, and JavaScript rounds one above 2**53."""


class Race(Struct):
    seq: int
    text: str
    winner: Racer
    losers: list[Racer]


def races_in(events: Iterable[Event], names: Mapping[int, str]) -> list[Race]:
    by_seq = {event.seq: event for event in events}

    def racer(event: Event) -> Racer:
        # Under reaction arbitration a move arrives as a claim, and is decided later.
        arrived = by_seq.get(event.claim_seq, event).time_micros
        found = Racer(event.seat, names.get(event.seat, "the table"), event.seq, arrived)
        move = event.move
        if seen := by_seq.get(move.seen.seq):
            found.action = move.action.type_url.rpartition(".")[2] or None
            found.seen_seq, found.delay_micros = seen.seq, arrived - seen.time_micros
            if move.HasField("reaction_micros"):
                found.reaction_micros = move.reaction_micros
                found.reaction_micros_text = str(move.reaction_micros)
        return found

    races: dict[int, Race] = {}
    for event in by_seq.values():
        for fact in event.facts:
            lost = RaceLost()
            if fact.Unpack(lost) and (won := by_seq.get(lost.winning_seq)):
                race = races.setdefault(won.seq, Race(won.seq, won.text, racer(won), []))
                race.losers.append(racer(event))
                race.losers[-1].margin_micros = lost.margin_micros
    return [races[seq] for seq in sorted(races)]


def print_races(replay: Replay, viewer: int, *, as_json: bool) -> None:
    races = races_in(replay.events(viewer), names_of(replay.match))
    if not races and not as_json:
        note("Nobody has lost a race in this match.")
    for race in races:
        if as_json:
            say_json(msgspec.to_builtins(race))
            continue
        say(f"Event {race.seq}: {race.text}")
        heading = ("", "seat", "move", "saw", "reported", "arrived after", "lost by")
        rows = [_row("won", race.winner), *(_row("lost", loser) for loser in race.losers)]
        say_columns([heading, *rows], indent="  ")
        say()


def _row(verdict: str, racer: Racer) -> tuple[str, ...]:
    times = (racer.reaction_micros, racer.delay_micros, racer.margin_micros)
    return (
        verdict,
        f"{racer.seat} {racer.name}",
        racer.action or "-",
        f"event {racer.seen_seq}" if racer.seen_seq else "-",
        *("-" if micros is None else f"{micros / 1000:,.1f} ms" for micros in times),
    )
