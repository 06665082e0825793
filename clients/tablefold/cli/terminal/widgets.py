"""What the table and the replay browser share: the frame, the drawing, the feed and dialogs."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, TypeVar

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Static

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.event_pb2 import Event
from tablefold.cli.terminal.room import HEIGHT, WIDTH, Room
from tablefold.engine.rules.wording import plain

T = TypeVar("T")

_WIDE_COLUMNS, _TALL_ROWS = 112, 32
_SMALLEST_COLUMNS, _SMALLEST_ROWS = 80, 24
_EVENT_STYLES = {
    event_pb2.EVENT_KIND_TALK: "italic magenta",
    event_pb2.EVENT_KIND_RACE_LOST: "yellow",
    event_pb2.EVENT_KIND_TIMEOUT: "yellow",
    event_pb2.EVENT_KIND_OUTAGE: "yellow",
}


def key_hints(hints: Mapping[str, str]) -> Text:
    parts = (Text.assemble((key, "bold yellow"), f" {does}") for key, does in hints.items())
    return Text("  ").join(parts)


def event_line(event: Event, own_seat: int) -> Text:
    is_own = own_seat > 0 and event.seat == own_seat
    return Text(plain(event.text), _EVENT_STYLES.get(event.kind, "cyan" if is_own else ""))


class Line(Static):
    """Setting what it already shows costs nothing, so a clock can set it often."""

    _shown: Text | None = None

    def show(self, text: Text) -> None:
        if text != self._shown:
            was, self._shown = self._shown and self._shown.cell_len, text
            self.update(text, layout=self.id in ("hint", "status") and text.cell_len != was)


class Feed(Widget):
    """As many of the latest lines as fit, the newest at the bottom."""

    _lines: Sequence[Text] = ()

    def show(self, lines: Sequence[Text]) -> None:
        self._lines = lines
        self.refresh()

    def render(self) -> Text:
        width, height = self.content_size
        rows: list[Text] = []
        for line in reversed(self._lines):
            if len(rows) >= height or width < 4:
                break
            first, *rest = line.wrap(self.app.console, width - 2)
            rows[:0] = [Text.assemble(("• ", "dim"), first), *(Text("  ") + row for row in rest)]
        return Text("\n").join(rows[-height:])


class Frame(App[None]):
    """A title, the drawing, a status bar, a panel beside the feed, and a line of hints."""

    # Textual would look for a bare name beside the subclass.
    CSS_PATH = Path(__file__).with_name("frame.tcss")
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", priority=True),
        Binding("shift+down", "scroll_drawing(3)"),
        Binding("shift+up", "scroll_drawing(-3)"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._failure: Exception | None = None
        self.hint = Line(id="hint")
        self.status = Line(id="status")
        self._title, self._keys = Line(id="title"), Line(id="keys")
        self._room = Room("")
        self._drawing = Static(id="drawing")
        self._board = VerticalScroll(self._drawing, id="board", can_focus=False)
        self._main = Container(id="main")
        self._feeds = Feed(id="feed"), Feed(id="side")

    def panel(self) -> Iterable[Widget]:
        return ()

    def compose(self) -> ComposeResult:
        yield Container(self._title, self._keys, id="top")
        with Container(id="middle"):
            with self._main:
                yield self._board
                yield self.status
                yield Container(*self.panel(), self._feeds[0], id="lower")
            yield self._feeds[1]
        yield self.hint

    def on_resize(self, event: events.Resize) -> None:
        columns, rows = event.size
        is_wide = columns >= _WIDE_COLUMNS
        self.set_class(is_wide, "wide")
        self.set_class(not is_wide and rows >= _TALL_ROWS, "tall")
        # The feed beside the drawing gets three tenths of the columns, and one below it some rows.
        main = max(_SMALLEST_COLUMNS, columns * 7 // 10) if is_wide else columns
        more_rows = max(0, rows - _SMALLEST_ROWS)
        height = HEIGHT + (more_rows * 2 // 3 if is_wide else more_rows // 2)
        self._main.styles.width = main
        self._board.styles.max_height = max(height, rows - 13)
        self._room = replace(self._room, width=max(WIDTH, main - 2), height=height)
        self._drawing.update(self._room)

    def action_scroll_drawing(self, rows: int) -> None:
        self._board.scroll_relative(y=rows, animate=False)

    def show_title(self, title: str, keys: Mapping[str, str]) -> None:
        self._title.show(Text(plain(title), "bold"))
        self._keys.update(key_hints(keys))

    def show_drawing(self, drawing: RenderableType) -> None:
        self._room = replace(self._room, drawing=drawing)
        self._drawing.update(self._room)

    def show_feed(self, lines: Sequence[Text]) -> None:
        for feed in self._feeds:
            feed.show(lines)

    def start(self, work: Callable[[], Awaitable[object]]) -> None:
        """If it fails, the screen closes, and `run_to_the_end` raises the error."""

        async def guarded() -> None:
            try:
                await work()
            except Exception as error:
                self.fail(error)

        self.run_worker(guarded())

    def fail(self, error: Exception) -> None:
        self._failure = self._failure or error
        self.exit()

    async def run_to_the_end(self) -> None:
        await self.run_async()
        # Textual takes a cancel as a wish to quit, which would hide the signal behind it.
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError
        if self._failure is not None:
            raise self._failure
        if self.return_code:
            raise SystemExit(self.return_code)


class _Dialog(ModalScreen[T]):
    def answer(self, result: T) -> None:
        """Keys that come in a burst all reach the dialog, which can close only once."""
        if self.is_active:
            self.dismiss(result)


class Page(_Dialog[None]):
    """Something to read, such as the rules."""

    AUTO_FOCUS = "VerticalScroll"

    def __init__(
        self, title: str, lines: Iterable[RenderableType], *, at_end: bool = False
    ) -> None:
        super().__init__()
        body = Table.grid()
        for line in lines:
            body.add_row(Text(line) if isinstance(line, str) else line)
        self._scroll = VerticalScroll(Static(body))
        self._heading, self._at_end = plain(title), at_end

    def compose(self) -> ComposeResult:
        yield Static(Text(self._heading, "bold"), classes="bar")
        yield self._scroll
        yield Static(key_hints({"↑↓ PgUp PgDn": "scroll", "Esc": "close"}), classes="bar")

    def on_mount(self) -> None:
        if self._at_end:
            self._scroll.anchor()

    def on_key(self, event: events.Key) -> None:
        if event.key in ("escape", "enter") or event.is_printable:
            event.stop()
            self.answer(None)


class Confirm(_Dialog[bool]):
    def __init__(self, question: str) -> None:
        super().__init__()
        self._question = question

    def compose(self) -> ComposeResult:
        answers = key_hints({"y": "yes", "n": "no"})
        yield Static(Text.assemble((self._question, "bold"), "  ", answers), classes="dialog")

    def on_key(self, event: events.Key) -> None:
        event.stop()
        self.answer(event.key in ("y", "Y"))


class Ask(_Dialog[str]):
    """A line of text, or the empty one after Escape. `check` raises a `ValueError` to refuse it."""

    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss('')")]

    def __init__(
        self, question: str, check: Callable[[str], object] = str, value: str = ""
    ) -> None:
        super().__init__()
        self._question, self._check, self._value = question, check, value
        self._problem = Static(key_hints({"Enter": "done", "Esc": "cancel"}))

    def compose(self) -> ComposeResult:
        question = Static(Text(self._question, "bold"))
        yield Container(question, Input(self._value, compact=True), self._problem, classes="dialog")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self._check(event.value)
        except ValueError as wanted:
            self._problem.update(Text(str(wanted), "bold red"))
            event.input.select_all()
        else:
            self.answer(event.value.strip())
