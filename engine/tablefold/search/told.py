"""The facts of a simulated game, each with who was told it."""

from collections.abc import Iterable
from typing import Any

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.api.v1.log_pb2 import Record
from tablefold.engine import ALL, Audience
from tablefold.engine.log.codec import REFEREE_FACTS
from tablefold.engine.log.records import Entry
from tablefold.engine.referee.folded import FoldedMatch

_Link = tuple[Message, Audience, Message | None]


class Told(Struct, frozen=True):
    """The last fact. It links to the one before, so that clones share their past."""

    fact: Message
    audience: Audience
    cover: Message | None
    earlier: "Told | None"

    def __reduce__(self) -> tuple[Any, ...]:
        """As a list, since pickling link by link would overflow the stack."""
        links: list[_Link] = []
        last: Told | None = self
        while last is not None:
            links.append((last.fact, last.audience, last.cover))
            last = last.earlier
        return _linked, (links[::-1],)


def _linked(links: Iterable[_Link]) -> Told | None:
    last = None
    for link in links:
        last = Told(*link, last)
    return last


def seen_by(viewer: int, last: Told | None) -> list[Message]:
    """The facts as this viewer got them, oldest first."""
    seen = []
    while last is not None:
        if last.audience.public or viewer in last.audience.seats or viewer == ALL:
            seen.append(last.fact)
        elif last.cover is not None:
            seen.append(last.cover)
        last = last.earlier
    seen.reverse()
    return seen


def told_in(match: FoldedMatch, entries: Iterable[Entry], last: Told | None = None) -> Told | None:
    """The game's own facts in these events of the match, after `last`."""
    for entry in entries:
        for stored in Record.FromString(entry.data).facts:
            if type(fact := match.codec.fact(stored.body)) not in REFEREE_FACTS:
                cover = match.codec.fact(stored.cover) if stored.HasField("cover") else None
                last = Told(fact, Audience(stored.public, tuple(stored.seats)), cover, last)
    return last


class Recall:
    """A growing match's facts. Each event is read once, and only if a history is asked for."""

    def __init__(self, match: FoldedMatch) -> None:
        self._match, self._seq = match, 0
        self._last: Told | None = None

    def __call__(self, viewer: int) -> list[Message]:
        match = self._match
        self._last = told_in(match, match.entries_after(self._seq), self._last)
        self._seq = match.seq
        return seen_by(viewer, self._last)
