"""Keeps one subscription alive across failures, with each event once and in order."""

import asyncio
from collections import deque

import grpc

from tablefold.api.v1 import errors_pb2, event_pb2, match_pb2
from tablefold.api.v1.move_pb2 import Move, MoveResult
from tablefold.api.v1.play_pb2 import Delivery, SubmitRequest, Subscription, Update
from tablefold.client.errors import TablefoldError, from_message, no_answer
from tablefold.client.stream import PlayStream, PlayStreams
from tablefold.client.transport import Outage, Transport


class Follower:
    """Buffers updates until they are taken.

    A full buffer can't hold up the stream, which others share. So the follower leaves the stream,
    and comes back from its cursor once half of the buffer has been taken.
    """

    def __init__(
        self, transport: Transport, streams: PlayStreams, request: Subscription, max_backlog: int
    ) -> None:
        if max_backlog < 0:
            raise ValueError(f"max_backlog can't be negative, and is {max_backlog}.")
        self.backlog: deque[tuple[Update, int]] = deque()
        """Updates that wait to be taken, each with when it arrived."""
        self.live_from_seq: int | None = None
        self.has_presence = request.with_presence
        self.present_seats: frozenset[int] | None = None
        self.is_over = False
        self._transport = transport
        self._streams = streams
        self._request = request
        self._max_backlog = max_backlog
        self._outage = Outage(transport)
        self._outages_of_moves: set[Outage] = set()
        self._stream: PlayStream | None = None
        self._id = 0
        self._retry: asyncio.TimerHandle | None = None
        self._is_parked = False
        self._has_update = False
        self._error: TablefoldError | None = None
        self._changed = asyncio.Event()
        self._verdicts: dict[str, asyncio.Future[MoveResult | None]] = {}

    @property
    def is_connected(self) -> bool:
        # While Redis is away the stream stays open, and only a move finds out.
        return not any(outage.failures for outage in (self._outage, *self._outages_of_moves))

    async def start(self) -> None:
        """Subscribe, and wait for the server's first answer."""
        self._attach()
        while not (self._has_update or self.live_from_seq is not None or self.is_over):
            await self._change()
        if self._error is not None and not self.backlog:
            raise self._error

    async def take(self) -> tuple[Update, int] | None:
        """The next update, or none after the last. Cancelling it loses nothing."""
        while not self.backlog:
            if self._error is not None:
                raise self._error
            if self.is_over:
                return None
            await self._change()
        taken = self.backlog.popleft()
        if self._is_parked and len(self.backlog) <= self._max_backlog // 2:
            self._attach()
        return taken

    async def presence_unlike(self, known: frozenset[int] | None) -> frozenset[int] | None:
        while self.present_seats == known and not self.is_over:
            await self._change()
        return None if self.is_over else self.present_seats

    async def send(self, move: Move) -> MoveResult:
        """Send a move until it has a verdict: on the stream if it can be, or else by itself."""
        self._outages_of_moves.add(outage := Outage(self._transport))
        try:
            return await self._send(move, outage)
        finally:
            self._outages_of_moves.remove(outage)

    async def _send(self, move: Move, outage: Outage) -> MoveResult:
        while (stream := self._stream) is not None and stream.offer(self._id, move):
            try:
                result = await self._verdict_of(move)
            except TimeoutError:
                self._transport.blame(stream.route, silence := no_answer())
                stream.note_no_answer()
                await outage.wait(silence)
                break
            if result is None:
                break
            if not result.HasField("error"):
                return result
            error = from_message(result.error)
            self._transport.blame(stream.route, error)
            await outage.wait(error)
            if stream.route is not self._transport.route:
                break
        request = SubmitRequest(
            match_id=self._request.match_id, token=self._request.token, move=move
        )
        return (await self._transport.call(lambda to: to.play.Submit, request, outage)).result

    async def _verdict_of(self, move: Move) -> MoveResult | None:
        """None if we leave the stream first."""
        verdict = self._verdicts[move.request_id] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(self._transport.call_seconds):
                result: MoveResult | None = await verdict
                return result
        finally:
            del self._verdicts[move.request_id]

    def stop(self, error: TablefoldError | None = None, *, tell_server: bool = True) -> None:
        if not self.is_over:
            self._detach(tell_server=tell_server)
            self.is_over, self._is_parked, self._error = True, False, error
            self._changed.set()

    def on_delivery(self, delivery: Delivery, arrived_ns: int) -> None:
        if delivery.HasField("result"):
            verdict = self._verdicts.get(delivery.result.request_id)
            if verdict is not None and not verdict.done():
                verdict.set_result(delivery.result)
        if delivery.HasField("update"):
            self._on_update(delivery.update, arrived_ns)
        if delivery.HasField("presence"):
            self.present_seats = frozenset(delivery.presence.seats)
            self._changed.set()
        if delivery.caught_up:
            self._outage.end()
            if self.live_from_seq is None:
                self.live_from_seq = self._request.after.seq
                self._changed.set()
        if delivery.HasField("error") and self._stream is not None:
            error = from_message(delivery.error)
            self._transport.blame(self._stream.route, error)
            self.on_failure(error)

    def on_failure(self, error: TablefoldError) -> None:
        self._detach(tell_server=False)
        try:
            seconds = self._outage.backoff_seconds(error)
        except TablefoldError as final:
            self.stop(final)
        else:
            self._retry = asyncio.get_running_loop().call_later(seconds, self._attach)

    def on_overflow(self) -> None:
        """The server is well, and the next stream's frames will be small enough for it."""
        self._detach(tell_server=False)
        self._attach()

    def _on_update(self, update: Update, arrived_ns: int) -> None:
        request, has_event = self._request, update.HasField("event")
        if request.HasField("after") and update.cursor.seq != request.after.seq + has_event:
            message = f"The server sent event {update.cursor.seq} after event {request.after.seq}."
            reason = errors_pb2.ERROR_REASON_INTERNAL
            self.stop(TablefoldError(message, reason, grpc.StatusCode.INTERNAL))
            return
        self._outage.end()
        # Resuming with nothing new tells how things stand, which the application already knows.
        if has_event or not self._has_update:
            self._has_update = True
            request.after.CopyFrom(update.cursor)
            self.backlog.append((update, arrived_ns))
            self._changed.set()
        if (
            update.event.kind == event_pb2.EVENT_KIND_CLOSED
            if has_event
            else update.match.status == match_pb2.MATCH_STATUS_CLOSED
        ):
            self.stop(tell_server=False)
        elif len(self.backlog) >= self._max_backlog:
            self._detach(tell_server=True)
            self._is_parked = True

    def _attach(self) -> None:
        self._is_parked = False
        try:
            self._stream = self._streams.stream_for(self._request)
        except TablefoldError as closed:
            self.stop(closed)
        else:
            self._id = self._stream.subscribe(self._request, self)

    def _detach(self, *, tell_server: bool) -> None:
        if self._retry is not None:
            self._retry.cancel()
        if self._stream is not None:
            stream, self._stream = self._stream, None
            stream.unsubscribe(self._id, tell_server=tell_server)
        for verdict in self._verdicts.values():
            if not verdict.done():
                verdict.set_result(None)

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()
