"""One subscription of one stream."""

import asyncio
from typing import Protocol, TypeAlias

from tablefold.api.v1.move_pb2 import MoveResult
from tablefold.api.v1.play_pb2 import Delivery, Subscription
from tablefold.engine import MatchError, wire
from tablefold.engine.match import Lens
from tablefold.service.access import SignedIn, hash_of
from tablefold.service.streams.outbox import Outbox

NextUp: TypeAlias = bytes | MatchError | None
"""A serialized `Delivery` with no subscription id, or the way in which a subscription ends."""


class Listener(Protocol):
    def on_open(self, subscriber: "Subscriber") -> None: ...

    def on_end(self, subscriber: "Subscriber", failure: MatchError | None) -> None: ...


class Subscriber:
    __slots__ = (
        "_listener",
        "after_seq",
        "backlog",
        "history",
        "id",
        "is_open",
        "is_over",
        "is_player",
        "lens",
        "match_id",
        "outbox",
        "token_hash",
        "wants_presence",
    )

    def __init__(
        self, asked: Subscription, outbox: Outbox, listener: Listener, player: SignedIn | None
    ) -> None:
        self.match_id = asked.match_id
        self.id = asked.id
        self.token_hash = hash_of(asked.token, player)
        self.wants_presence = asked.with_presence
        self.lens = Lens(self.token_hash, asked.with_view, asked.with_legal_actions, asked.layout)
        self.after_seq = 0
        """It gets the live events after this one."""
        self.outbox = outbox
        self._listener = listener
        self.is_open = False
        """It has been sent all that had happened when it began."""
        self.is_over = False
        self.is_player = False
        """It is served with its match's players, and not in a crowd."""
        self.history: asyncio.Task[None] | None = None
        self.backlog: list[NextUp] | None = None
        """While history is being sent, what comes after it: deliveries, and perhaps the end."""

    def send_now(self, delivery: bytes) -> None:
        """Send what has no place among the updates, even once the subscription is over."""
        self.outbox.put(wire.frame(self.id, delivery))

    def send_if_over(self, result: bytes) -> None:
        """For a serialized `MoveResult` that was to ride on an update."""
        if self.is_over:
            self.send_now(Delivery(result=MoveResult.FromString(result)).SerializeToString())

    def note_open(self) -> None:
        self.is_open = True
        self._listener.on_open(self)

    def end(self, failure: MatchError | None = None) -> None:
        """End the subscription after what it has been sent."""
        if self.backlog is not None:
            self.backlog.append(failure)
        elif not self.is_over:
            self.is_over = True
            self._listener.on_end(self, failure)

    def deliver(self, next_up: NextUp) -> None:
        if not isinstance(next_up, bytes):
            self.end(next_up)
        elif self.backlog is not None:
            if self.outbox.reserve(len(next_up), is_paced=not self.backlog):
                self.backlog.append(next_up)
        elif not self.is_over:
            self.outbox.put(wire.frame(self.id, next_up), is_paced=not self.is_open)

    def take_backlog(self) -> list[NextUp]:
        backlog, self.backlog = self.backlog or [], None
        self.outbox.size -= sum(len(each) for each in backlog if isinstance(each, bytes))
        return backlog

    def abandon(self, failure: MatchError | None = None) -> None:
        """End it now, with no more history."""
        if self.history is not None:
            self.history.cancel()
        self.take_backlog()
        self.end(failure)
