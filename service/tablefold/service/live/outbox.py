"""A stream's bounded queue of deliveries."""

import asyncio

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError

# Well under the 4 MiB that clients accept by default.
_FRAME_BYTES = 512 << 10


def field(number: int, payload: bytes) -> bytes:
    """A serialized message as a field of another, so that shared bytes needn't be made again."""
    size, tag = len(payload), number << 3 | 2
    if size < 128:
        return b"%c%c%b" % (tag, size, payload)
    if size < 16_384:
        return b"%c%c%c%b" % (tag, size & 127 | 128, size >> 7, payload)
    header = [tag]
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

    def put(self, part: bytes, *, is_paced: bool = False) -> None:
        """Queue a part. `wake` has it sent."""
        if self.reserve(len(part), is_paced=is_paced):
            self._parts.append(part)

    def reserve(self, size: int, *, is_paced: bool = False) -> bool:
        """What was paced, by waiting for room, never cuts the stream off.

        With that, and what is queued being sent before the cut, a reader who resumes always gets
        further, however small the limit and however large a view.
        """
        if self.size > self._limit and not is_paced:
            self.finish(too_slow())
        if not self.is_finished:
            self.size += size
        return not self.is_finished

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

    @property
    def has_room(self) -> bool:
        return not self._parts or self.size <= self._limit // 4

    async def room(self) -> None:
        """History waits for its reader, where live events can't."""
        while not self.has_room:
            self.wake()
            self._drained = self._drained or asyncio.Event()
            await self._drained.wait()
