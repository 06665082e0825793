"""A match's subscribers, and how a crowd of spectators is kept from slowing its players."""

import asyncio
from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from tablefold.engine import MatchError
from tablefold.service.streams.subscriber import Subscriber

# Long enough for the players' own updates to have left.
_HEAD_START_SECONDS = 0.002
_SPECTATORS_AT_A_TIME = 16
_MOST_WAITING = 256


class Subscribers:
    __slots__ = ("players", "spectators")

    def __init__(self) -> None:
        self.players: dict[Subscriber, None] = {}
        self.spectators: dict[bool, dict[Subscriber, None]] = {}
        """By whether they want the view. Each group gets the same bytes."""

    def add(self, subscriber: Subscriber, *, is_player: bool) -> None:
        group = self.players if is_player else self.spectators.setdefault(subscriber.with_view, {})
        group[subscriber] = None

    def discard(self, subscriber: Subscriber) -> None:
        self.players.pop(subscriber, None)
        if (group := self.spectators.get(subscriber.with_view)) is not None:
            group.pop(subscriber, None)
            if not group:
                del self.spectators[subscriber.with_view]

    def __bool__(self) -> bool:
        return bool(self.players or self.spectators)

    def __iter__(self) -> Iterator[Subscriber]:
        return chain(self.players, *self.spectators.values())


class FanOut:
    """Serves spectators in order, a few each time round the loop."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[list[Subscriber], bytes | MatchError | None]] = deque()

    def add(self, spectators: list[Subscriber], next_up: bytes | MatchError | None) -> None:
        if not self._waiting:
            asyncio.get_running_loop().call_later(_HEAD_START_SECONDS, self._serve_some)
        self._waiting.append((spectators, next_up))
        # If events outpace it, they must pile up where there is a limit: in the outboxes.
        while len(self._waiting) > _MOST_WAITING:
            self._serve(len(self._waiting[0][0]))

    def _serve_some(self) -> None:
        budget = _SPECTATORS_AT_A_TIME
        while self._waiting and budget > 0:
            budget -= self._serve(budget)
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._serve_some)

    def _serve(self, most: int) -> int:
        spectators, next_up = self._waiting[0]
        count = min(most, len(spectators))
        for _ in range(count):
            spectators.pop().deliver(next_up)
        if not spectators:
            self._waiting.popleft()
        return count


class Crowd(NamedTuple):
    """Spectators as they stood at one event, addressed as one."""

    spectators: list[Subscriber]
    fan_out: FanOut

    def deliver(self, next_up: bytes | MatchError | None) -> None:
        self.fan_out.add(self.spectators.copy(), next_up)
