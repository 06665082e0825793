"""Who wants to hear that a match has grown, or that a player may have a new one."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

Subject: TypeAlias = str | bytes
"""A match's id, or a seat term."""
Listener: TypeAlias = Callable[[Subject], None]


class Interests:
    def __init__(self) -> None:
        self._listeners: dict[Subject, set[Listener]] = {}

    def add(self, subject: Subject, listener: Listener) -> None:
        self._listeners.setdefault(subject, set()).add(listener)

    def discard(self, subject: Subject, listener: Listener) -> None:
        listeners = self._listeners.get(subject, set())
        listeners.discard(listener)
        if not listeners:
            self._listeners.pop(subject, None)

    def tell(self, *subjects: Iterable[Subject]) -> None:
        if self._listeners:
            for subject in (each for kind in subjects for each in kind):
                for listener in self._listeners.get(subject, ()):
                    listener(subject)

    def tell_all(self) -> None:
        """After the feeds were not followed for a while."""
        self.tell(self._listeners)
