"""What each key meant a moment ago, so that a late one can't send something else."""

import time
from collections.abc import Hashable, Mapping

SETTLE_SECONDS = 0.7
"""A key pressed this soon after its line changed was meant for the line before."""
CLOSED_SECONDS = 5
"""The same after a whole menu has closed, since its reader has their eyes on one line of it."""

Meanings = Mapping[str, Hashable]


class Settling:
    def __init__(self) -> None:
        self._meant: dict[str, tuple[Hashable, float]] = {}

    def note(self, before: Meanings, after: Meanings, *, has_closed: bool = False) -> None:
        until = time.monotonic() + (CLOSED_SECONDS if has_closed else SETTLE_SECONDS)
        for key, meaning in before.items():
            is_held_longer = self._meant.get(key, (None, 0))[1] > until
            if (has_closed or after.get(key) != meaning) and not is_held_longer:
                self._meant[key] = meaning, until

    def allows(self, key: str, meaning: Hashable) -> bool:
        """One refusal makes the player look, so the long wait ends with it."""
        meant, until = self._meant.get(key, (None, 0))
        if meant == meaning or time.monotonic() >= until:
            return True
        soon = time.monotonic() + SETTLE_SECONDS
        self._meant = {key: (was, min(end, soon)) for key, (was, end) in self._meant.items()}
        return False

    def clear(self) -> None:
        self._meant.clear()
