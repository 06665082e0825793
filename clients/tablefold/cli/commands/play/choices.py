"""The list of what the player may do, which stays safe to use while it changes."""

import re
import time
from collections.abc import Hashable, Sequence

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.widgets import OptionList

from tablefold.cli.commands.play.menu import MORE, Entry, descend, shared_start

SETTLE_SECONDS = 0.7
"""A key pressed this soon after its line changed was meant for the line before."""

_DIGITS = "1234567890"
_LABEL_COLUMNS = 36


class Choices(OptionList):
    def __init__(self) -> None:
        super().__init__(markup=False)
        self.path: list[Entry] = []
        self.entries: Sequence[Entry] = ()
        self.keys: Sequence[str] = ()
        self._menu: Sequence[Entry] = ()
        self._displaced: dict[str, tuple[Hashable, float]] = {}

    @property
    def current(self) -> Entry | None:
        return None if self.highlighted is None else self.entries[self.highlighted]

    def offer(self, menu: Sequence[Entry], *, is_surprise: bool) -> None:
        """Show a new menu, at the same step and line if it still has them."""
        before, current = self._by_key(), self.current
        self._menu = menu
        self._go(self.path, current if is_surprise else None)
        if not is_surprise:
            return
        after, until = self._by_key(), time.monotonic() + SETTLE_SECONDS
        for key, entry in before.items():
            if key not in after or after[key].meaning != entry.meaning:
                self._displaced[key] = entry.meaning, until

    def is_settled(self, index: int, *, by_key: bool) -> bool:
        """Whether the line is what a player who reaches for it now will have seen there."""
        meant, until = self._displaced.get(self.keys[index] if by_key else "enter", (None, 0))
        return meant == self.entries[index].meaning or time.monotonic() >= until

    def enter(self, step: Entry) -> None:
        self._displaced.clear()
        self._go([*self.path, step], None)

    def back(self, *, to_top: bool = False) -> None:
        if self.path:
            self._go([] if to_top else self.path[:-1], None if to_top else self.path[-1])

    # A click could land on a line that has just moved, so the first only highlights it.
    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        if (index := event.style.meta.get("option")) is not None:
            if index == self.highlighted:
                self.action_select()
            self.highlighted = index

    def on_resize(self) -> None:
        # A long label in the hint takes a row from this list.
        self.call_after_refresh(self.scroll_to_highlight)

    def _by_key(self) -> dict[str, Entry]:
        keyed = dict(zip(self.keys, self.entries, strict=True))
        return keyed | ({"enter": self.current} if self.current else {})

    def _go(self, path: Sequence[Entry], keep: Entry | None) -> None:
        shown = [(entry.label, entry.meaning) for entry in self.entries]
        self.path, entries = descend(self._menu, path)
        self.entries, self.keys = entries, _keys_of(entries)
        if shown != [(entry.label, entry.meaning) for entry in entries]:
            width = max(map(len, self.keys), default=0)
            self.set_options(
                Text.assemble((f" {key:>{width}} ", "bold yellow"), label)
                for key, label in zip(self.keys, self._labels(), strict=True)
            )
        if entries:
            same = (i for i, each in enumerate(entries) if keep and each.meaning == keep.meaning)
            self.highlighted = next(same, 0)

    def _labels(self) -> list[str]:
        labels = [entry.label for entry in self.entries]
        if not self.path or max(map(cell_len, labels)) <= _LABEL_COLUMNS:
            return labels
        # The status bar has the words that they share, which would push the rest out of sight.
        start = " ".join(shared_start([self.path[-1].label, *labels]))
        return [label.removeprefix(start).strip(" ") or MORE for label in labels]


def _keys_of(entries: Sequence[Entry]) -> list[str]:
    """Digits in order. But where lines differ only in a number, as wagers do, it is their key."""
    split = [re.fullmatch(r"(\D*) (\d+)", entry.label) for entry in entries]
    numbers = [found[2] for found in split if found]
    stems = {found[1] for found in split if found}
    if len(stems) == 1 and len(set(numbers)) == len(entries) > 1:
        return [number if len(number) == 1 else "" for number in numbers]
    digits = iter(_DIGITS)
    return [entry.key or next(digits, "") for entry in entries]
