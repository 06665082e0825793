"""Starting a subscription: its history from Redis, then the live events, with no gap or repeat."""

import asyncio
from functools import partial

from tablefold.api.v1.match_pb2 import Cursor
from tablefold.engine import MatchError, wire
from tablefold.engine.match import Match, check_layout_mode
from tablefold.service import access
from tablefold.service.runtime.jobs import Job
from tablefold.service.runtime.transaction import Transaction
from tablefold.service.streams.history import History
from tablefold.service.streams.subscriber import Subscriber


class Subscribe(Job):
    __slots__ = ("_after", "_as_seat", "_history", "_subscriber")

    def __init__(self, subscriber: Subscriber, after: Cursor | None, history: History) -> None:
        self._subscriber, self._after, self._history = subscriber, after, history
        self._as_seat = subscriber.lens

    def run(self, transaction: Transaction) -> None:
        match, subscriber = transaction.match, self._subscriber
        if subscriber.is_over:
            return
        seat = access.require_watcher(match, subscriber.token_hash).seat
        after = head = match.seq
        if self._after is not None:
            match.check_cursor(self._after)
            after = self._after.seq
        check_layout_mode(self._as_seat.layout)
        as_spectator = self._as_seat._replace(token_hash=b"", with_legal_actions=False)
        subscriber.lens = self._as_seat if seat else as_spectator
        present = match.first_update(
            subscriber.lens, with_event=after < head, on_fault=transaction.note_fault
        )
        transaction.subscribe(subscriber, wire.delivery(present, caught_up=True))
        if after < head - 1:
            transaction.before_updates(partial(self._start_history, match, seat, after, head - 1))
        else:
            transaction.on_commit(subscriber.note_open)

    def fail(self, error: MatchError) -> None:
        self._subscriber.end(error)

    def _start_history(self, match: Match, seat: int, after: int, through: int) -> None:
        subscriber = self._subscriber
        if not subscriber.is_over:
            subscriber.backlog = []
            sending = self._history.send(subscriber, match, seat, after, through)
            subscriber.history = asyncio.create_task(sending)
