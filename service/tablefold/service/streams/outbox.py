"""A stream's bounded queue of deliveries."""

import asyncio
from collections.abc import AsyncGenerator, Callable

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError

# Well under the 4 MiB that clients accept by default.
_FRAME_BYTES = 512 << 10


def too_slow() -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_SLOW_CONSUMER,
        "You read too slowly, and were cut off. Resume from your last cursor.",
    )


class Outbox:
    """Holds the fields of the next `PlayResponse` or `WatchResponse`, which are alike."""

    __slots__ = (
        "_drained",
        "_failure",
        "_limit",
        "_parts",
        "_ready",
        "is_finished",
        "on_room",
        "shortcut",
        "size",
    )

    def __init__(self, limit_bytes: int) -> None:
        self._limit = limit_bytes
        self._parts: list[bytes] = []
        self._ready: asyncio.Future[None] | None = None
        self._drained: asyncio.Event | None = None
        self.size = 0
        """Also counts what subscribers keep back while they send history."""
        self._failure: MatchError | None = None
        self.is_finished = False
        self.shortcut: Callable[[bytes], bool] | None = None
        """While `frames` waits, this is offered each frame first, and says if it has sent it."""
        self.on_room: Callable[[], None] | None = None
        """It is called once, soon after the next frame has been taken."""

    def put(self, part: bytes, *, is_paced: bool = False) -> None:
        if self.size <= self._limit and not self.is_finished:
            self.size += len(part)
        elif not self.reserve(len(part), is_paced=is_paced):
            return
        self._parts.append(part)
        if self._ready is not None:
            self._wake()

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

    def _wake(self) -> None:
        ready, self._ready = self._ready, None
        if ready is None or ready.done():
            return
        if self.shortcut is None:
            ready.set_result(None)
        else:
            ready.get_loop().call_soon(self._try_shortcut, ready, self.shortcut)

    def _try_shortcut(self, ready: asyncio.Future[None], send: Callable[[bytes], bool]) -> None:
        if ready.done():
            return
        try:
            is_usual = self.size <= _FRAME_BYTES and not self.is_finished
            if is_usual and send(frame := b"".join(self._parts)):
                self._ready = ready
                self._parts.clear()
                self._note_taken(frame)
            else:
                ready.set_result(None)
        except Exception as error:
            ready.set_exception(error)

    def finish(self, failure: MatchError | None = None) -> None:
        """End the stream after what is queued."""
        if not self.is_finished:
            self.is_finished, self._failure = True, failure
            self._wake()

    async def frames(self) -> AsyncGenerator[bytes]:
        """Each is all that was queued. They end with the stream, or raise its failure."""
        loop = asyncio.get_running_loop()
        while self._parts or not self.is_finished:
            if self._parts:
                yield self._take_frame()
            else:
                self._ready = loop.create_future()
                await self._ready
        if self._failure is not None:
            raise self._failure

    def _take_frame(self) -> bytes:
        parts, count = self._parts, len(self._parts)
        if self.size > _FRAME_BYTES:
            count = size = 0
            while count < len(parts) and size < _FRAME_BYTES:
                size += len(parts[count])
                count += 1
        frame = b"".join(parts[:count])
        del parts[:count]
        self._note_taken(frame)
        return frame

    def _note_taken(self, frame: bytes) -> None:
        self.size -= len(frame)
        if self._drained is not None:
            self._drained.set()
            self._drained = None
        if self.on_room is not None:
            asyncio.get_running_loop().call_soon(self.on_room)
            self.on_room = None

    @property
    def is_awaited(self) -> bool:
        """Whether the next `put` will cost a write of its own."""
        return self._ready is not None

    @property
    def has_room(self) -> bool:
        return not self._parts or self.size <= self._limit // 4

    async def room(self) -> None:
        """History waits for its reader, where live events can't."""
        while not self.has_room:
            self._drained = self._drained or asyncio.Event()
            await self._drained.wait()
