"""One `Play` or `Watch` stream: its subscriptions, and the moves made on them."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import AsyncGenerator, Callable, Sequence

from tablefold.api.v1.match_pb2 import Cursor
from tablefold.api.v1.move_pb2 import MoveResult
from tablefold.api.v1.play_pb2 import (
    Delivery,
    PlayRequest,
    PlayResponse,
    Subscription,
    SubscriptionMove,
)
from tablefold.engine import MatchError
from tablefold.engine.rules.errors import invalid
from tablefold.service.access import SignedIn
from tablefold.service.api.checks import admit, check_parts
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.jobs import StreamedMove
from tablefold.service.runtime.subscribing import Subscribe
from tablefold.service.scheduler import Steps
from tablefold.service.statuses import in_band, server_full
from tablefold.service.streams.outbox import Outbox
from tablefold.service.streams.subscriber import Subscriber

_MAX_WAITING_MOVES = 20_000
# Thousands that began at once, as a gateway's do, would overflow their own stream's queue.
_OPENING_AT_A_TIME = 8
_FAILURES_AT_ONCE = 16
_ENDED_KEPT = 1000
_PARTS_AT_ONCE = 128
"""A larger frame is taken in slices."""


class Session:
    def __init__(self, hub: Hub, player: SignedIn | None, *, fails_whole: bool) -> None:
        self._outbox = Outbox(hub.settings.max_queue_bytes)
        self._hub, self._player = hub, player
        self._fails_whole = fails_whole
        self._subscribers: dict[int, Subscriber] = {}
        self._queued: OrderedDict[Subscriber, Cursor | None] = OrderedDict()
        self._opening: dict[Subscriber, None] = {}
        self._ended: dict[int, Subscriber] = {}
        """The last few, so that a move which crosses the closing event still gets its verdict."""
        self._waiting_moves = 0
        self._is_reading = True

    def frames(self) -> AsyncGenerator[bytes]:
        return self._outbox.frames()

    def offer_frames_to(self, shortcut: Callable[[bytes], bool]) -> None:
        self._outbox.shortcut = shortcut

    def heartbeat(self) -> None:
        if self._outbox.is_finished:
            # It was cut off, and its caller may never read that. It must not hold its matches.
            self.close()
        now = PlayResponse(server_time_micros=self._hub.clock.now())
        # One large event of history can fill the queue of a reader who is keeping pace.
        self._outbox.put(now.SerializeToString(), is_paced=True)

    def receive_now(self, frame: PlayRequest) -> bool:
        """Takes the usual frame, which has just a few moves. Any other is left for `receive`."""
        moves = frame.moves
        if len(moves) > _PARTS_AT_ONCE or frame.subscribe or frame.unsubscribe:
            return False
        for tagged in moves[:]:
            self._move(tagged)
        return True

    async def receive(self, frame: PlayRequest) -> None:
        subscribe, moves, unsubscribe = frame.subscribe, frame.moves, frame.unsubscribe
        check_parts(self._hub.settings, subscribe=subscribe, moves=moves, unsubscribe=unsubscribe)
        await self.take(subscribe, moves, unsubscribe)

    async def take(
        self,
        subscribe: Sequence[Subscription],
        moves: Sequence[SubscriptionMove] = (),
        unsubscribe: Sequence[int] = (),
    ) -> None:
        def steps() -> Steps[None]:
            for asked in subscribe:
                self._subscribe(asked)
                yield None
            for tagged in moves:
                self._move(tagged)
                yield None
            for number in unsubscribe:
                if number in self._subscribers:
                    self._subscribers[number].abandon()
                yield None

        if len(subscribe) + len(moves) + len(unsubscribe) > _PARTS_AT_ONCE:
            await self._hub.scheduler.run(self, steps())
        else:
            deque(steps(), maxlen=0)

    def stop_reading(self) -> None:
        """The caller will send no more, so the stream ends with its last subscription."""
        self._is_reading = False
        self._finish_if_done()

    def stop(self, failure: MatchError) -> None:
        self._outbox.finish(failure)

    def close(self) -> None:
        self._outbox.finish()
        self._outbox.on_room = self._outbox.shortcut = None  # Or they would keep this in a cycle.
        self._queued.clear()
        self._hub.scheduler.run(self, self._abandon_all())

    def _abandon_all(self) -> Steps[None]:
        for subscriber in list(self._subscribers.values()):
            subscriber.abandon()
            yield None
        self._ended.clear()

    # Subscriptions

    def _subscribe(self, asked: Subscription) -> None:
        if asked.id in self._subscribers:
            # An error for that id would look like the end of the subscription that has it.
            raise invalid(
                f"Subscription id {asked.id} is in use on this stream. Give each its own."
            )
        if self._outbox.is_finished:
            return
        self._ended.pop(asked.id, None)
        self._subscribers[asked.id] = subscriber = Subscriber(
            asked, self._outbox, self, self._player
        )
        if len(self._subscribers) > (most := self._hub.settings.max_subscriptions):
            subscriber.end(server_full(f"{most:,} subscriptions on a stream"))
        else:
            self._queued[subscriber] = asked.after if asked.HasField("after") else None
            self._admit()

    def _admit(self) -> None:
        for _ in range(_FAILURES_AT_ONCE + _OPENING_AT_A_TIME):
            if not self._queued or len(self._opening) >= _OPENING_AT_A_TIME:
                return
            if not self._outbox.has_room:
                self._outbox.on_room = self._admit
                return
            subscriber = next(iter(self._queued))
            job = Subscribe(subscriber, self._queued.pop(subscriber), self._hub.history)
            try:
                self._hub.live(subscriber.match_id).submit(job)
            except MatchError as error:
                subscriber.end(error)
            else:
                self._opening[subscriber] = None
        asyncio.get_running_loop().call_soon(self._admit)

    def on_open(self, subscriber: Subscriber) -> None:
        if subscriber in self._opening:
            del self._opening[subscriber]
            if not subscriber.is_over:
                self._hub.presence.arrive(subscriber)
            self._admit()

    def on_end(self, subscriber: Subscriber, failure: MatchError | None) -> None:
        del self._subscribers[subscriber.id]
        self._queued.pop(subscriber, None)
        if subscriber.is_open and subscriber not in self._opening:
            self._hub.presence.depart(subscriber)
        if live := self._hub.matches.get(subscriber.match_id):
            live.unsubscribe(subscriber)
        if self._fails_whole:
            if failure is not None:
                self.stop(failure)
        elif failure is not None:
            error = in_band(failure, self._hub.metrics)
            self._send(Delivery(subscription_id=subscriber.id, error=error))
        else:
            self._send(Delivery(subscription_id=subscriber.id, ended=True))
            self._ended[subscriber.id] = subscriber
            if len(self._ended) > _ENDED_KEPT:
                del self._ended[next(iter(self._ended))]
        self.on_open(subscriber)
        self._finish_if_done()

    # Moves

    def _move(self, tagged: SubscriptionMove) -> None:
        number = tagged.subscription_id
        try:
            subscriber = self._subscribers.get(number) or self._ended.get(number)
            if subscriber is None:
                raise invalid(
                    f"This stream has no subscription {number}: it was never started, or has ended."
                    " Subscribe again, or use Submit."
                )
            if self._waiting_moves >= _MAX_WAITING_MOVES:
                raise server_full(f"{_MAX_WAITING_MOVES:,} moves waiting on a stream")
            move = admit(tagged.move, self._hub.settings)
            job = StreamedMove(move, subscriber, self._on_move_done)
            self._hub.live(subscriber.match_id).submit(job)
            self._waiting_moves += 1
        except MatchError as error:
            self._fail_move(number, tagged.move.request_id, error)

    def _on_move_done(self, mover: Subscriber, request_id: str, error: MatchError | None) -> None:
        self._waiting_moves -= 1
        if error is not None:
            self._fail_move(mover.id, request_id, error)
        if not self._is_reading:
            self._finish_if_done()

    def _fail_move(self, number: int, request_id: str, error: MatchError) -> None:
        result = MoveResult(request_id=request_id, error=in_band(error, self._hub.metrics))
        self._send(Delivery(subscription_id=number, result=result))

    def _send(self, delivery: Delivery) -> None:
        if not self._outbox.is_finished:
            self._outbox.put(PlayResponse(deliveries=[delivery]).SerializeToString())

    def _finish_if_done(self) -> None:
        if not (self._is_reading or self._subscribers or self._waiting_moves):
            self._outbox.finish()
