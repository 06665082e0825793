"""A match for people to follow: a line for each event, and on a terminal the table below them."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.live import Live
from rich.panel import Panel
from rich.segment import Segment, SegmentLines
from rich.text import Text

from tablefold.api.v1.event_pb2 import Event
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.cli.terminal.drawing import draw, names_of
from tablefold.cli.terminal.output import console, say, say_columns
from tablefold.cli.terminal.room import HEIGHT, Room
from tablefold.client import AsyncSubscription
from tablefold.engine.rules.wording import plain


class Screen:
    def __init__(self, live: Live | None) -> None:
        self._live = live

    @property
    def draws(self) -> bool:
        return self._live is not None

    def tell(self, event: Event) -> None:
        if self._live is None:
            say(f"{event.seq:>4}  {event.text}")
        else:
            console.print(Text.assemble((f"{event.seq:>4}  ", "dim"), plain(event.text)))

    def redraw(self, watcher: AsyncSubscription) -> None:
        if self._live is None or watcher.backlog or (view := watcher.view) is None:
            return
        table = draw(
            watcher.match.game, view, watcher.seat, names_of(watcher.match), watcher.layout
        )
        # With no padding, a drawing of 78 columns fits in 80. The events keep some rows.
        room = Room(table, console.width - 2, max(HEIGHT, console.height * 2 // 3 - 2))
        lines = console.render_lines(room, pad=False)
        width = max(map(Segment.get_line_length, lines), default=0) + 2
        drawn = SegmentLines(lines, new_lines=True)
        self._live.update(Panel(drawn, padding=0, border_style="dim", width=width), refresh=True)


@contextmanager
def open_screen() -> Iterator[Screen]:
    if not (console.file.isatty() and console.is_interactive):
        yield Screen(None)
        return
    with Live(console=console, auto_refresh=False, redirect_stdout=False) as live:
        yield Screen(live)


def say_result(match: MatchInfo) -> None:
    """How a match ended, and its players from first to last."""
    if not match.HasField("outcome"):
        return
    say(f"Result: {match.outcome.text}")
    names = names_of(match)
    standings = sorted(match.outcome.standings, key=lambda each: (each.rank, each.seat))
    rows = (
        (f"{each.rank}.", names[each.seat], f"seat {each.seat}", f"score {each.score}")
        for each in standings
    )
    say_columns(rows, indent="  ")
