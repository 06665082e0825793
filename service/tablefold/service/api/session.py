"""One `Play` or `Watch` stream: its subscriptions, and the moves made on them."""

from tablefold.api.v1.move_pb2 import MoveResult
from tablefold.api.v1.play_pb2 import Delivery, PlayRequest, PlayResponse, Subscription
from tablefold.api.v1.play_pb2 import SubscriptionMove as Tagged
from tablefold.engine import MatchError
from tablefold.service.api.checks import command_for, invalid
from tablefold.service.live.hub import Hub, server_full
from tablefold.service.live.jobs import StreamedMove
from tablefold.service.live.outbox import Outbox, Subscriber, field
from tablefold.service.live.subscribing import Subscribe
from tablefold.service.statuses import in_band

_MAX_WAITING_MOVES = 20_000


class Session:
    __slots__ = ("_fails_whole", "_hub", "_is_reading", "_open", "_waiting_moves", "outbox")

    def __init__(self, hub: Hub, *, fails_whole: bool) -> None:
        self.outbox = Outbox(hub.settings.max_queue_bytes)
        self._hub = hub
        self._fails_whole = fails_whole
        self._open: dict[int, tuple[Subscriber, str]] = {}
        self._waiting_moves = 0
        self._is_reading = True

    def heartbeat(self) -> None:
        self.outbox.put(PlayResponse(server_time_micros=self._hub.clock.now()).SerializeToString())
        self.outbox.wake()

    def receive(self, frame: PlayRequest) -> None:
        for asked in frame.subscribe:
            self.subscribe(asked)
        for tagged in frame.moves:
            self._move(tagged)
        for number in frame.unsubscribe:
            if number in self._open:
                self._open[number][0].abandon()

    def stop_reading(self) -> None:
        """The caller will send no more, so the stream ends with its last subscription."""
        self._is_reading = False
        self._finish_if_done()

    def stop(self, failure: MatchError) -> None:
        self.outbox.finish(failure)

    def close(self) -> None:
        self.outbox.finish()
        for subscriber, _ in list(self._open.values()):
            subscriber.abandon()

    def subscribe(self, asked: Subscription) -> None:
        if asked.id in self._open:
            # An error for that id would look like the end of the subscription that has it.
            raise invalid(
                f"Subscription id {asked.id} is in use on this stream. Give each its own."
            )
        subscriber = Subscriber(asked, self.outbox, self._on_end)
        self._open[asked.id] = subscriber, asked.match_id
        after = asked.after if asked.HasField("after") else None
        try:
            if len(self._open) > (most := self._hub.settings.max_subscriptions):
                raise server_full(f"{most:,} subscriptions on a stream")
            self._hub.live(asked.match_id).submit(Subscribe(subscriber, after, self._hub.logs))
        except MatchError as error:
            subscriber.end(error)

    def _move(self, tagged: Tagged) -> None:
        number = tagged.subscription_id
        try:
            if number not in self._open:
                raise invalid(
                    f"This stream has no subscription {number}: it was never started, or has ended."
                    " Subscribe again, or use Submit."
                )
            if self._waiting_moves >= _MAX_WAITING_MOVES:
                raise server_full(f"{_MAX_WAITING_MOVES:,} moves waiting on a stream")
            subscriber, match_id = self._open[number]
            command = command_for(tagged.move, self._hub.settings)
            self._hub.live(match_id).submit(StreamedMove(command, subscriber, self._on_move_done))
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
        self._tell(Delivery(subscription_id=number, result=result))

    def _on_end(self, subscriber: Subscriber, failure: MatchError | None) -> None:
        _, match_id = self._open.pop(subscriber.id)
        if live := self._hub.matches.get(match_id):
            live.subscribers.pop(subscriber, None)
        if failure is not None and self._fails_whole:
            self.outbox.finish(failure)
        elif failure is not None:
            error = in_band(failure, self._hub.metrics)
            self._tell(Delivery(subscription_id=subscriber.id, error=error))
        self._finish_if_done()

    def _tell(self, delivery: Delivery) -> None:
        self.outbox.put(field(PlayResponse.DELIVERIES_FIELD_NUMBER, delivery.SerializeToString()))
        self.outbox.wake()

    def _finish_if_done(self) -> None:
        if not (self._is_reading or self._open or self._waiting_moves):
            self.outbox.finish()
