"""A stream's bounded queue of deliveries, and the subscriptions that fill it."""

import asyncio
from collections.abc import Callable

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.play_pb2 import Delivery, Subscription
from tablefold.engine import MatchError
from tablefold.service.access import hash_of

# Well under the 4 MiB that clients accept by default.
_FRAME_BYTES = 512 << 10


def field(number: int, payload: bytes) -> bytes:
    """A serialized message as a field of another, so that shared bytes needn't be made again."""
    size, header = len(payload), [number << 3 | 2]
    while size > 127:
        header.append(size & 127 | 128)
        size >>= 7
    header.append(size)
    return bytes(header) + payload


def too_slow() -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_SLOW_CONSUMER,
        "You read too slowly, and were cut off. Resume from your last cursor.",
    )


class Outbox:
    """Holds the fields of the next `PlayResponse` or `WatchResponse`, which are alike."""

    __slots__ = ("_drained", "_limit", "_parts", "_ready", "failure", "is_finished", "size")

    def __init__(self, limit_bytes: int) -> None:
        self._limit = limit_bytes
        self._parts: list[bytes] = []
        self._ready: asyncio.Future[None] | None = None
        self._drained: asyncio.Event | None = None
        self.size = 0
        """Also counts what subscribers keep back while they send history."""
        self.failure: MatchError | None = None
        self.is_finished = False

    def put(self, part: bytes) -> None:
        """Queue a part. `wake` has it sent."""
        if self.reserve(len(part)):
            self._parts.append(part)

    def reserve(self, size: int) -> bool:
        if self.is_finished:
            return False
        # One part may be of any size, or a large view could never be sent.
        if self.size > self._limit:
            self._parts.clear()
            self.finish(too_slow())
            return False
        self.size += size
        return True

    def wake(self) -> None:
        if self._ready is not None and not self._ready.done():
            self._ready.set_result(None)

    def finish(self, failure: MatchError | None = None) -> None:
        """End the stream after what is queued."""
        if not self.is_finished:
            self.is_finished, self.failure = True, failure
            self.wake()

    async def frame(self) -> bytes | None:
        """All that is queued, once there is any. None at the end, unless that is a failure."""
        while not self._parts:
            if self.failure is not None:
                raise self.failure
            if self.is_finished:
                return None
            self._ready = asyncio.get_running_loop().create_future()
            await self._ready
        parts, count = self._parts, len(self._parts)
        if self.size > _FRAME_BYTES:
            count = size = 0
            while count < len(parts) and size < _FRAME_BYTES:
                size += len(parts[count])
                count += 1
        frame = b"".join(parts[:count])
        del parts[:count]
        self.size -= len(frame)
        if self._drained is not None:
            self._drained.set()
            self._drained = None
        return frame

    async def has_room(self) -> None:
        """History waits for its reader, where live events can't."""
        while self._parts and self.size > self._limit // 4:
            self.wake()
            self._drained = self._drained or asyncio.Event()
            await self._drained.wait()


class Subscriber:
    """One subscription of one stream."""

    __slots__ = (
        "_prefix",
        "backlog",
        "history",
        "id",
        "is_over",
        "on_end",
        "outbox",
        "token_hash",
        "with_legal",
        "with_view",
    )

    def __init__(
        self,
        asked: Subscription,
        outbox: Outbox,
        on_end: Callable[["Subscriber", MatchError | None], None],
    ) -> None:
        self.id = asked.id
        self.token_hash = hash_of(asked.token)
        self.with_view, self.with_legal = asked.with_view, asked.with_legal_actions
        self.outbox = outbox
        self.on_end = on_end
        self.is_over = False
        self.history: asyncio.Task[None] | None = None
        self.backlog: list[bytes | MatchError | None] | None = None
        """While history is being sent, what comes after it: deliveries, and perhaps the end."""
        self._prefix = Delivery(subscription_id=asked.id).SerializeToString()

    def addressed(self, delivery: bytes) -> bytes:
        return field(1, self._prefix + delivery)

    def send(self, delivery: bytes) -> None:
        """Queue a serialized `Delivery` that lacks only its subscription's id."""
        if self.backlog is not None:
            if self.outbox.reserve(len(delivery)):
                self.backlog.append(delivery)
        elif not self.is_over:
            self.outbox.put(self.addressed(delivery))

    def tell(self, delivery: bytes) -> None:
        """Send what has no place among the updates, even once the subscription is over."""
        self.outbox.put(self.addressed(delivery))
        self.outbox.wake()

    def end(self, failure: MatchError | None = None) -> None:
        """End the subscription after what it has been sent."""
        if self.backlog is not None:
            self.backlog.append(failure)
        elif not self.is_over:
            self.is_over = True
            self.on_end(self, failure)

    def take(self, next_up: bytes | MatchError | None) -> None:
        """A delivery to send, or the way in which the subscription ends."""
        if isinstance(next_up, bytes):
            self.send(next_up)
        else:
            self.end(next_up)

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
