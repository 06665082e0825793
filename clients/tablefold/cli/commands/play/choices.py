"""The list of what the player may do, which stays safe to use while it changes."""

from collections.abc import Collection, Hashable, Sequence

from rich.cells import cell_len
from rich.table import Table
from rich.text import Text
from textual import events
from textual.widgets import OptionList

from tablefold.cli.commands.play.finding import LONGEST_SOUGHT, found
from tablefold.cli.commands.play.keys import KEYS, keyed
from tablefold.cli.commands.play.menu import MORE, Entry, descend, shared_start
from tablefold.cli.commands.play.settling import Settling
from tablefold.cli.terminal.layouts import Marks

_LABEL_COLUMNS = 36
_ANY_KEY: dict[str, Hashable] = dict.fromkeys([*KEYS, "enter"])


class Choices(OptionList):
    def __init__(self, taken_keys: Collection[str] = ()) -> None:
        super().__init__(markup=False)
        self.path: list[Entry] = []
        self.entries: Sequence[Entry] = ()
        self.keys: Sequence[str] = ()
        self.sought: str | None = None
        """What has been typed to find a line, while the player is finding one."""
        self.settling = Settling()
        self._taken_keys = taken_keys
        self._menu: Sequence[Entry] = ()
        self._actions: Sequence[Entry] = ()
        self._listed: list[tuple[str, str]] = []

    @property
    def current(self) -> Entry | None:
        return None if self.highlighted is None else self.entries[self.highlighted]

    @property
    def is_narrow(self) -> bool:
        """Whether it reads well beside the events on the smallest screen."""
        rows = [-(-cell_len(label) // _LABEL_COLUMNS) for _, label in self._listed]
        return max(rows, default=0) <= 1 or sum(rows) <= 6

    @property
    def marks(self) -> Marks:
        keys = {e.element: key for key, e in zip(self.keys, self.entries, strict=True) if e.element}
        current = self.current.element if self.current else ""
        return Marks(keys, current, tuple(step.element for step in self.path if step.element))

    def offer(
        self,
        menu: Sequence[Entry],
        actions: Sequence[Entry],
        *,
        keeps_step: bool,
        is_surprise: bool,
        has_answered: bool,
        is_cut_short: bool,
    ) -> bool:
        """Show a new menu, and answer whether one that the player had open has closed on them.

        `actions` are all that it leads to. It `is_cut_short` if the last one's prompt has ended.
        """
        before, depth, was_finding = self._meanings(), len(self.path), self.sought is not None
        self._menu, self._actions = menu, actions
        if not keeps_step:
            self.sought = None
        self._go(self.path if keeps_step else [], self.current if keeps_step else None)
        stops_finding = was_finding and self.sought is None
        is_unanswered = is_surprise and not has_answered
        has_closed = is_unanswered and (len(self.path) < depth or stops_finding)
        if is_surprise:
            before = (_ANY_KEY if stops_finding else {}) | before
            is_gone = has_closed or (is_unanswered and is_cut_short)
            self.settling.note(before, self._meanings(), has_closed=is_gone)
        return has_closed

    def ignore_enter(self) -> None:
        """For a moment, since the Enter that brought the list up may come twice."""
        self.settling.note({"enter": "no line"}, {})

    def is_settled(self, index: int, *, by_key: bool) -> bool:
        """Whether the line is what a player who reaches for it now will have seen there."""
        key = self.keys[index] if by_key else "enter"
        return self.settling.allows(key, self.entries[index].meaning)

    def enter(self, step: Entry) -> None:
        self.settling.clear()
        self.sought = None
        self._go([*self.path, step], None)

    def back(self, *, to_top: bool = False) -> None:
        was_finding, self.sought = self.sought is not None, None
        if to_top:
            self._go([], None if self.path else self.current)
        elif was_finding:
            self._go(self.path, self.current)
        elif self.path:
            self._go(self.path[:-1], self.path[-1])

    def take_back(self, key: str) -> bool:
        """A card that has been picked is put back by the key that picked it."""
        kept = [step for step in self.path if not (step.spot and KEYS[step.spot.at :][:1] == key)]
        if is_taken := len(kept) < len(self.path):
            self._go(kept, None)
        return is_taken

    def find(self, sought: str) -> None:
        self.sought = sought[:LONGEST_SOUGHT]
        self._go(self.path, None)

    # A click could land on a line that has just moved, so the first only highlights it.
    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        if (index := event.style.meta.get("option")) is not None:
            self.point_at(index)

    def point_at(self, index: int) -> None:
        if index == self.highlighted:
            self.action_select()
        self.highlighted = index

    def on_resize(self) -> None:
        self.call_after_refresh(self.scroll_to_highlight)

    def _meanings(self) -> dict[str, Hashable]:
        meanings = {key: entry.meaning for key, entry in zip(self.keys, self.entries, strict=True)}
        return meanings | ({"enter": self.current.meaning} if self.current else {})

    def _go(self, path: Sequence[Entry], keep: Entry | None) -> None:
        self.path, entries = descend(self._menu, path)
        if self.sought is None:
            lines = keyed(entries, self._taken_keys)
        else:
            lines = [("", entry) for entry in found(self.sought, entries, self._actions)]
        self.keys, self.entries = [key for key, _ in lines], [entry for _, entry in lines]
        shown, self._listed = self._listed, list(zip(self.keys, self._labels(), strict=True))
        if shown != self._listed:
            width = max(map(len, self.keys), default=0)
            self.set_options(_line(key, width, label) for key, label in self._listed)
        if lines:
            same = (i for i, e in enumerate(self.entries) if keep and e.meaning == keep.meaning)
            self.highlighted = next(same, 0)

    def _labels(self) -> list[str]:
        labels = [entry.label for entry in self.entries]
        if not self.path or max(map(cell_len, labels), default=0) <= _LABEL_COLUMNS:
            return labels
        # The status bar has the words that they share, which would take the room of the rest.
        start = " ".join(shared_start([self.path[-1].label, *labels]))
        return [label.removeprefix(start).strip(" ") or MORE for label in labels]


def _line(key: str, key_width: int, label: str) -> Table:
    """A long label goes on under its own start."""
    line = Table.grid(expand=True)
    line.add_column(width=key_width + 2, style="bold yellow", no_wrap=True)
    line.add_column(ratio=1, overflow="fold")
    line.add_row(Text(f" {key:>{key_width}}"), Text(label))
    return line
