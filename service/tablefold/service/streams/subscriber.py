"""One subscription of one stream."""

import asyncio
from typing import Protocol

from tablefold.api.v1.play_pb2 import Delivery, PlayResponse, Subscription
from tablefold.engine import MatchError
from tablefold.engine.wire import fields_of
from tablefold.service.access import hash_of
from tablefold.service.streams.outbox import Outbox

DELIVERIES = fields_of(PlayResponse).deliveries


class Listener(Protocol):
    def on_open(self, subscriber: "Subscriber") -> None: ...

    def on_end(self, subscriber: "Subscriber", failure: MatchError | None) -> None: ...


class Subscriber:
    __slots__ = (
        "_listener",
        "_prefix",
        "backlog",
        "history",
        "id",
        "is_open",
        "is_over",
        "match_id",
        "outbox",
        "token_hash",
        "with_legal",
        "with_view",
    )

    def __init__(self, asked: Subscription, outbox: Outbox, listener: Listener) -> None:
        self.match_id = asked.match_id
        self.id = asked.id
        self.token_hash = hash_of(asked.token)
        self.with_view, self.with_legal = asked.with_view, asked.with_legal_actions
        self.outbox = outbox
        self._listener = listener
        self.is_open = False
        """It has been sent all that had happened when it began."""
        self.is_over = False
        self.history: asyncio.Task[None] | None = None
        self.backlog: list[bytes | MatchError | None] | None = None
        """While history is being sent, what comes after it: deliveries, and perhaps the end."""
        self._prefix = Delivery(subscription_id=asked.id).SerializeToString()

    def addressed(self, delivery: bytes) -> bytes:
        """A serialized `Delivery` that lacks only its subscription's id, as part of a frame."""
        prefix = self._prefix
        return DELIVERIES[len(prefix) + len(delivery)] + prefix + delivery

    def send_now(self, delivery: bytes) -> None:
        """Send what has no place among the updates, even once the subscription is over."""
        self.outbox.put(self.addressed(delivery))

    def send_if_over(self, delivery: bytes) -> None:
        if self.is_over:
            self.send_now(delivery)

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

    def deliver(self, next_up: bytes | MatchError | None) -> None:
        """A delivery to send, or the way in which the subscription ends."""
        if not isinstance(next_up, bytes):
            self.end(next_up)
        elif self.backlog is not None:
            if self.outbox.reserve(len(next_up), is_paced=not self.backlog):
                self.backlog.append(next_up)
        elif not self.is_over:
            self.outbox.put(self.addressed(next_up), is_paced=not self.is_open)

    def take_backlog(self) -> list[bytes | MatchError | None]:
        backlog, self.backlog = self.backlog or [], None
        self.outbox.size -= sum(len(each) for each in backlog if isinstance(each, bytes))
        return backlog

    def abandon(self, failure: MatchError | None = None) -> None:
        """End it now, with no more history."""
        if self.history is not None:
            self.history.cancel()
        self.take_backlog()
        self.end(failure)
