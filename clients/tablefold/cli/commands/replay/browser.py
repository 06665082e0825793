"""`replay browse`: stepping through a match on the full screen."""

from collections.abc import Iterable
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.event_pb2 import Event
from tablefold.cli.commands.replay import seating
from tablefold.cli.commands.replay.races import races_in
from tablefold.cli.commands.replay.source import Replay
from tablefold.cli.terminal.drawing import draw, elements_of, names_of, needs_layout
from tablefold.cli.terminal.widgets import Ask, Frame, event_line, key_hints

_LINES_IN_THE_FEED = 200
_HINTS = {
    "← →": "step",
    "PgUp PgDn": "by 10",
    "Home End": "ends",
    "g": "go to",
    "p n": "races",
    "v": "viewer",
    "f": "fork",
}


class Browser(Frame):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,down,space,l", "step(1)"),
        Binding("left,up,backspace,h", "step(-1)"),
        Binding("pagedown", "step(10)"),
        Binding("pageup", "step(-10)"),
        Binding("home", "first"),
        Binding("end", "last"),
        Binding("g", "ask"),
        Binding("n", "race(1)"),
        Binding("p", "race(-1)"),
        Binding("v", "viewer(1)"),
        Binding("V", "viewer(-1)"),
        Binding("f", "fork"),
        Binding("q,x", "quit"),
    ]

    def __init__(
        self,
        replay: Replay,
        viewer: int,
        seq: int | None,
        *,
        layout: bool = False,
        has_server: bool = True,
    ) -> None:
        super().__init__()
        self._replay, self._viewer = replay, viewer
        self._has_server = has_server
        self.seating: seating.Seating | None = None
        """Once it has quit: the fork that was asked for, if any."""
        self._with_layout = layout or needs_layout(replay.match.game)
        self._events_by_viewer: dict[int, list[Event]] = {}
        events = self._events()
        self._losers = {race.seq: race.losers for race in races_in(events, {})}
        self._races = list(self._losers)
        starts = (event.seq for event in events if event.kind == event_pb2.EVENT_KIND_STARTED)
        self._seq = seq or next(starts, 1)

    def on_mount(self) -> None:
        match = self._replay.match
        self.show_title(f"Replay of {match.game} {match.match_id}", {"q": "quit"})
        self._go(self._seq)

    def action_step(self, events: int) -> None:
        self._go(min(max(self._seq + events, 1), self._replay.last_seq))

    def action_first(self) -> None:
        self._go(1)

    def action_last(self) -> None:
        self._go(self._replay.last_seq)

    def action_ask(self) -> None:
        last = self._replay.last_seq

        def check(text: str) -> None:
            if not (text.strip().isdecimal() and 1 <= int(text[:20]) <= last):
                raise ValueError(f"Give a whole number, 1 to {last}.")

        ask = Ask(f"Go to event, 1 to {last}:", check)
        self.push_screen(ask, lambda answer: self._go(int(answer or self._seq)))

    def action_race(self, direction: int) -> None:
        ahead = [seq for seq in self._races[::direction] if (seq - self._seq) * direction > 0]
        if ahead:
            self._go(ahead[0])
        else:
            side = "after" if direction > 0 else "before"
            self.hint.show(Text(f"Nobody lost a race {side} this event.", "bold yellow"))

    def action_viewer(self, direction: int) -> None:
        viewers = self._replay.viewers
        self._viewer = viewers[(viewers.index(self._viewer) + direction) % len(viewers)]
        self._go(self._seq)

    def action_fork(self) -> None:
        replay, seq = self._replay, self._seq
        update = replay.update_at(seq, self._viewer)
        if replay.match.status != match_pb2.MATCH_STATUS_CLOSED:
            self.hint.show(Text("Only a closed match can be played from here.", "bold yellow"))
            return
        if not update.HasField("view") or update.match.outcome.standings:
            self.hint.show(Text("Go to an event between the start and the result.", "bold yellow"))
            return

        def read(text: str) -> seating.Seating:
            seats = len(update.match.players)
            return seating.read_seating(text, seq, seats, friends_can_join=self._has_server)

        def play(answer: str | None) -> None:
            if answer:
                self.seating = read(answer)
                self.exit()

        ask = Ask(seating.question(seq), read, seating.suggestion(update, self._viewer))
        self.push_screen(ask, play)

    def _events(self) -> list[Event]:
        if self._viewer not in self._events_by_viewer:
            self._events_by_viewer[self._viewer] = list(self._replay.events(self._viewer))
        return self._events_by_viewer[self._viewer]

    def _go(self, seq: int) -> None:
        self._seq = seq
        try:
            self._show()
        except Exception as error:
            self.fail(error)

    def _show(self) -> None:
        replay, seq, viewer = self._replay, self._seq, self._viewer
        update = replay.update_at(seq, viewer, with_layout=self._with_layout)
        if (view := replay.view_in(update)) is None:
            self.show_drawing(Text("\nThe match had not started, so there is no table.\n"))
        else:
            names, layout = names_of(update.match), elements_of(update)
            self.show_drawing(draw(replay.match.game, view, viewer, names, layout))
        race = ""
        if seq in self._races:
            race = f" Race {self._races.index(seq) + 1} of {len(self._races)}."
        seen_by = replay.viewer_name(viewer)
        self.status.show(Text(f"Event {seq} of {replay.last_seq}, seen by {seen_by}.{race}"))
        self.show_feed(list(self._lines(self._events()[max(0, seq - _LINES_IN_THE_FEED) : seq])))
        self.hint.show(key_hints(_HINTS))

    def _lines(self, events: list[Event]) -> Iterable[Text]:
        for event in events:
            line = Text.assemble((f"{event.seq} ", "dim"), event_line(event, self._viewer))
            line.stylize("bold" if event is events[-1] else "dim")
            yield line
        # The losers of a race come later in the log, but are best read with its winner.
        for loser in self._losers.get(self._seq, ()):
            lost = event_line(self._events()[loser.seq - 1], self._viewer)
            yield Text.assemble((f"{loser.seq} ", "dim"), lost)
