"""Starting a subscription: its history from Redis, then the live events, with no gap or repeat."""

import asyncio
from functools import partial

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.log_pb2 import Record
from tablefold.api.v1.match_pb2 import Cursor
from tablefold.api.v1.play_pb2 import Delivery
from tablefold.engine import MatchError
from tablefold.engine.present.position import position_for
from tablefold.engine.present.redaction import Telling
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.wire import fields_of
from tablefold.service import access
from tablefold.service.runtime.jobs import Job
from tablefold.service.runtime.transaction import Turn
from tablefold.service.statuses import as_match_error
from tablefold.service.store.logs import Logs
from tablefold.service.streams.subscriber import Subscriber

_DELIVERY = fields_of(Delivery)


class Subscribe(Job):
    __slots__ = ("_after", "_logs", "_subscriber")

    def __init__(self, subscriber: Subscriber, after: Cursor | None, logs: Logs) -> None:
        self._subscriber = subscriber
        self._after = after
        self._logs = logs

    def run(self, turn: Turn) -> None:
        match, subscriber = turn.match, self._subscriber
        if subscriber.is_over:
            return
        seat = access.require_watcher(match, subscriber.token_hash).seat
        after = head = match.seq
        if self._after is not None:
            match.history.check(self._after)
            after = self._after.seq
        view, legal = subscriber.with_view, subscriber.with_legal
        telling = Telling(match, match.last)
        told = telling.without_event(seat) if after == head else telling.to(seat)
        told += position_for(match, seat, view, legal, info=True, on_fault=turn.note_fault)
        present = _DELIVERY.update.of(told) + _DELIVERY.caught_up[True]
        turn.messages.append((head, subscriber, present))
        if match.table.status == match_pb2.MATCH_STATUS_CLOSED:
            turn.messages.append((head, subscriber, None))
        else:
            turn.subscribe(subscriber, is_player=bool(seat))
        if after < head - 1:
            turn.preparations.append(partial(self._start_history, match, seat, after, head - 1))
        else:
            turn.effects.append(subscriber.note_open)

    def fail(self, error: MatchError) -> None:
        self._subscriber.end(error)

    def _start_history(self, match: FoldedMatch, seat: int, after: int, through: int) -> None:
        subscriber = self._subscriber
        if not subscriber.is_over:
            subscriber.backlog = []
            subscriber.history = asyncio.create_task(self._history(match, seat, after, through))

    async def _history(self, match: FoldedMatch, seat: int, after: int, through: int) -> None:
        subscriber, outbox = self._subscriber, self._subscriber.outbox
        try:
            await outbox.room()
            async for entries in self._logs.read_back(match, after, through):
                for entry in entries:
                    record = Record.FromString(entry.data)
                    delivery = _DELIVERY.update.of(Telling(match, record).to(seat))
                    await outbox.room()
                    outbox.put(subscriber.addressed(delivery), is_paced=True)
        except Exception as error:
            subscriber.history = None
            subscriber.abandon(as_match_error(error, subscriber.match_id))
            return
        subscriber.history = None
        for waiting in subscriber.take_backlog():
            subscriber.deliver(waiting)
        subscriber.note_open()
