"""Packs what a `Play` stream sends into frames that its server will take."""

import asyncio
from collections import deque

from tablefold.api.v1.play_pb2 import PlayRequest

MAX_PARTS_IN_A_FRAME = 100
# A server ends the whole stream at a frame over its --max-message-bytes, and does not say what that
# is beforehand. The first size is far under the default, and the second is the least it can be.
FRAME_BYTES = 64 << 10
SAFE_FRAME_BYTES = 1024


class Frames:
    """The frames that wait to be written. All that is added meanwhile goes together, if it fits."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._waiting: deque[PlayRequest] = deque()
        self._has_frames = asyncio.Event()
        self._parts_in_last = self._bytes_in_last = 0

    def fits(self, part: PlayRequest) -> bool:
        return part.ByteSize() <= self._max_bytes

    def add(self, part: PlayRequest) -> None:
        """`part` has one subscription, move, or id to unsubscribe."""
        size = part.ByteSize()
        if (
            self._waiting
            and self._parts_in_last < MAX_PARTS_IN_A_FRAME
            and self._bytes_in_last + size <= self._max_bytes
        ):
            self._waiting[-1].MergeFrom(part)
            self._parts_in_last += 1
            self._bytes_in_last += size
        else:
            self._waiting.append(part)
            self._parts_in_last, self._bytes_in_last = 1, size
            self._has_frames.set()

    async def take(self) -> PlayRequest:
        while not self._waiting:
            self._has_frames.clear()
            await self._has_frames.wait()
        return self._waiting.popleft()
