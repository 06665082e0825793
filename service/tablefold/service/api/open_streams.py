"""All of a server's open streams: their limit, their heartbeats and their end."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from typing import Protocol

from google.protobuf.message import Message

from tablefold.engine import MatchError
from tablefold.service.runtime.hub import Hub
from tablefold.service.scheduler import WRITE_SECONDS, Rest, Steps
from tablefold.service.statuses import server_full, shutting_down

HEARTBEAT_SECONDS = 10
_HEARTBEATS_AT_ONCE, _RESTS_IN_A_ROUND, _HEARTBEAT_REST = 4, 2500, Rest(0.002)


class Stream(Protocol):
    def heartbeat(self) -> None: ...

    def stop(self, failure: MatchError) -> None: ...

    def close(self) -> None: ...


class Reader(ABC):
    """A stream that reads at its consumer's pace, so that a slow one holds no memory here."""

    def __init__(self) -> None:
        self._woken = asyncio.Event()
        self._owes_frame = True
        self._failure: MatchError | None = None

    @abstractmethod
    def frames(self) -> AsyncGenerator[Message]: ...

    @abstractmethod
    def close(self) -> None: ...

    def heartbeat(self) -> None:
        self._owes_frame = True
        self._woken.set()

    def stop(self, failure: MatchError) -> None:
        self._failure = failure
        self._woken.set()


class OpenStreams:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._streams: dict[Stream, None] = {}
        hub.metrics.streams.set_function(lambda: len(self._streams))

    @contextmanager
    def counted(self, stream: Stream) -> Iterator[None]:
        if self._hub.is_stopping:
            raise shutting_down()
        if len(self._streams) >= (most := self._hub.settings.max_streams):
            raise server_full(f"{most:,} open streams")
        self._streams[stream] = None
        try:
            yield
        finally:
            del self._streams[stream]
            stream.close()

    async def frames_of(self, reader: Reader) -> AsyncGenerator[bytes]:
        with self.counted(reader):
            async with aclosing(reader.frames()) as frames:
                async for frame in frames:
                    yield frame.SerializeToString()

    async def send_heartbeats(self) -> None:
        def beat() -> Steps[None]:
            """Spread out, or gRPC's threads would fall behind, and every move with them."""
            streams = list(self._streams)
            at_once = max(_HEARTBEATS_AT_ONCE, len(streams) // _RESTS_IN_A_ROUND)
            for count, stream in enumerate(streams, start=1):
                stream.heartbeat()
                yield _HEARTBEAT_REST if count % at_once == 0 else WRITE_SECONDS

        await asyncio.sleep(HEARTBEAT_SECONDS)
        while True:
            await asyncio.gather(
                asyncio.sleep(HEARTBEAT_SECONDS), self._hub.scheduler.run(self, beat())
            )

    def end_all(self) -> None:
        for stream in self._streams:
            stream.stop(shutting_down())
