"""What the full-screen table shows. `table.py` adds what its keys do."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from rich.console import Group, RenderableType
from rich.text import Text
from textual.widget import Widget
from textual.widgets import Static

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.event_pb2 import Event
from tablefold.cli.commands.play import wording
from tablefold.cli.commands.play.choices import Choices
from tablefold.cli.commands.play.extras import card_texts, fast_keys
from tablefold.cli.commands.play.menu import MORE, leaf
from tablefold.cli.commands.play.offering import Offering
from tablefold.cli.commands.play.rematch_offer import RematchOffer
from tablefold.cli.commands.play.seat import Moment, Seat
from tablefold.cli.terminal.drawing import draw, names_of
from tablefold.cli.terminal.layouts import Marks, draw_layout
from tablefold.cli.terminal.widgets import Frame, Line, event_line, key_hints
from tablefold.engine.rules.wording import plain

NOTICE_SECONDS = 5
_TICK_SECONDS = 0.25
_PAUSES = event_pb2.EVENT_KIND_PAUSED, event_pb2.EVENT_KIND_RESUMED
_FAST_HINTS = {"space": "slap", "d": "deploy", "j q k o": "capture", "f": "turn", "p": "treaty"}


class Display(Frame):
    def __init__(self, seat: Seat) -> None:
        super().__init__()
        self.seat = seat
        self.fast_keys = fast_keys(seat.game.game)
        self.choices = Choices(self.fast_keys)
        self.on_screen = Moment()
        """What was last painted, which can be a little older than `seat.now`."""
        self.lines: list[Text] = []
        self.rematch = RematchOffer(seat)
        self.is_ready = not seat.pause.is_ours
        """False until a player against bots has said that play may go on."""
        self._offering, self._offered = Offering(), Moment()
        self._events_told, self._is_result_shown = 0, False
        self._marks = Marks()
        self._result = Static(id="result")
        self._clocks, self._presence = Line(id="clocks"), Line(id="presence")
        self._notice, self._notice_until = "", 0.0

    def panel(self) -> Iterable[Widget]:
        return self.choices, self._result

    def on_mount(self) -> None:
        self.title = f"tablefold play {plain(self.seat.game.game)}"
        self.choices.focus()
        self.mount(self._clocks, after=self.status)
        self.mount(self._presence, after=self._clocks)
        self.start(partial(self.seat.follow, self._show))
        self.set_interval(_TICK_SECONDS, self._show_bars)

    def on_option_list_option_highlighted(self) -> None:
        self._show_bars()

    def tell(self, notice: str, seconds: float = NOTICE_SECONDS) -> None:
        self._notice = notice
        self._notice_until = time.monotonic() + seconds if notice else 0
        self._show_bars()

    @property
    def awaits_enter(self) -> bool:
        return self.seat.now.is_paused and self.seat.pause.is_ours

    def _show(self) -> None:
        now, news = self.seat.now, self.seat.events[self._events_told :]
        self._events_told += len(news)
        if self.seat.pause.is_ours:
            news = [event for event in news if event.kind not in _PAUSES]
            self.is_ready |= not now.is_paused
        self.lines += (event_line(event, now.seat) for event in news)
        self.show_feed(self.lines)
        keys = {"c": "cards"} if any(card_texts(now.view)) else {}
        keys |= {"?": "rules", "t": "talk", "e": "events", "^R": "resign", "x": "leave"}
        self.show_title(self.seat.game.title, keys)
        # Nothing is legal in a pause, but the player comes back to the step that they were at.
        if not now.is_paused:
            self._offer(now, news)
        self._show_panel(now)
        self._draw(now)
        self._show_bars()
        self.call_after_refresh(setattr, self, "on_screen", now)

    def _offer(self, now: Moment, news: Sequence[Event]) -> None:
        before, self._offered = self._offered, now
        own = [event.HasField("move") for event in news]
        has_answered = any(
            is_own and event.kind == event_pb2.EVENT_KIND_ACTION
            for is_own, event in zip(own, news, strict=True)
        )
        if has_answered:
            self.choices.settling.clear()
        # A second press after an answer must not land on an optional move that takes its key.
        leaves_optional_moves = bool(before.asked and not now.asked and now.offers)
        has_closed = self.choices.offer(
            self._offering.menu(now),
            [leaf(offer) for offer in now.offers],
            keeps_step=now.asked == before.asked and not has_answered,
            is_surprise=not all(own) or leaves_optional_moves,
            has_answered=has_answered,
            is_cut_short=bool(before.asked - now.asked),
        )
        if has_closed and not now.is_over:
            self.tell("That menu has closed, as play has moved on.")

    def _show_panel(self, now: Moment) -> None:
        if now.is_over:
            if not self._is_result_shown:
                self._is_result_shown = True
                self.start(self.rematch.watch)
            self._result.update(Text("\n").join(_standings(now)))
        elif now.is_paused:
            self._result.update(Text(plain(self.seat.game.summary) if not self.is_ready else ""))
        has_choices = not (now.is_over or now.is_paused)
        if has_choices and not self.choices.display:
            self.choices.ignore_enter()
        self.choices.display, self._result.display = has_choices, not has_choices
        if has_choices:
            self.choices.focus()

    def _draw(self, now: Moment) -> None:
        self._marks = self.choices.marks
        if now.view is None:
            self.show_drawing(Group(*self._lobby(now)))
        elif "table" in now.layout:
            self.show_drawing(draw_layout(now.layout, self._marks))
        else:
            self.show_drawing(draw(now.match.game, now.view, now.seat, names_of(now.match)))

    def _lobby(self, now: Moment) -> Iterator[RenderableType]:
        yield Text.assemble("\nMatch ", (plain(self.seat.match_id), "bold cyan"))
        if now.is_lobby and self.seat.rematch_of:
            command = f"tablefold rematch {self.seat.rematch_of}{self.seat.server_flag}"
            yield Text.assemble("Others press r, or run: ", (plain(command), "bold"))
        elif now.is_lobby:
            code = " --invitation CODE" if now.match.settings.invitation_only else ""
            command = f"{plain(self.seat.command)} --name NAME{code}"
            yield Text.assemble("Others join with: ", (command, "bold"))
        yield Text("\n" + "\n".join(wording.seating(now.match, now.seat)) + "\n")

    def _show_bars(self) -> None:
        now = self.seat.now
        if self.choices.marks != self._marks:
            self._draw(now)
        self.set_class(self.choices.display and not self.choices.is_narrow, "broad")
        is_lost = not self.seat.is_connected and not now.is_over
        is_asked = bool(now.offers and now.asked) or not self.is_ready
        self.status.set_classes(
            "lost" if is_lost else "over" if now.is_over else "yours" if is_asked else ""
        )
        lost = "Reconnecting… The server does not answer, and your seat is kept."
        self.status.show(Text(lost if is_lost else self._status(now)))
        for line, words in (
            (self._presence, wording.presence(now, self.seat.present_seats)),
            (self._clocks, wording.clocks(now, self.seat.seconds_until)),
        ):
            line.display = bool(words)
            line.show(Text(words))
        self.hint.show(self._hint(now))

    def _status(self, now: Moment) -> str:
        if not now.seat:
            return "Sitting down…"
        if self.awaits_enter:
            return "Paused." if self.is_ready else "The bots wait for you. Press Enter to play."
        status = wording.status(now, self.seat.seconds_until)
        if (path := self.choices.path) and not now.is_paused:
            # A step by picks names only its own pick, and one by fields all that came before it.
            steps = [step.label.removesuffix(f" {MORE}") for step in path[:-1] if now.layout]
            status += f"  ▸ {', '.join([*steps, path[-1].label])}"
        return status

    def _hint(self, now: Moment) -> Text:
        choices = self.choices
        if time.monotonic() < self._notice_until:
            return Text(plain(self._notice), "bold bright_red")
        if now.is_over:
            return self.rematch.hint({"e": "read the events", "x": "leave"})
        if now.is_paused:
            go_on = {"Enter": "play"} if self.awaits_enter else {}
            return key_hints(go_on | {"?": "read the rules and the keys"})
        if now.is_stood_in:
            return key_hints({"b": "come back, and take over from the bot"})
        if choices.sought is not None:
            rest = key_hints({"Enter": "pick this line"}) if choices.entries else "Nothing fits."
            return Text.assemble("Find: ", (f"{plain(choices.sought)}▏", "bold"), "  ", rest)
        if self.fast_keys and now.view is not None and not choices.path:
            return key_hints(_FAST_HINTS)
        if now.asked and len(now.offers) == 1 and not now.offers[0].legal.ranges:
            return Text("You have no other move.  ") + key_hints({"Enter": "make it"})
        hints = {"0-9": "pick", "↑↓": "move", "Enter": "pick this line", "/": "find"}
        hint = key_hints(
            (hints if choices.current else {}) | ({"Esc": "back"} if choices.path else {})
        )
        is_scrolled = choices.virtual_size.height > choices.size.height > 0
        return hint + Text(f"  ↓ {len(choices.entries)} choices" if is_scrolled else "", "bold")


def _standings(now: Moment) -> Iterator[Text]:
    names = names_of(now.match)
    for each in sorted(now.match.outcome.standings, key=lambda each: (each.rank, each.seat)):
        name = Text(names[each.seat])
        name.truncate(19, overflow="ellipsis", pad=True)
        style = "bold cyan" if each.seat == now.seat else ""
        yield Text.assemble(f"{each.rank:>2}. ", name, f"{each.score:>14,}", style=style)
