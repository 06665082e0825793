"""uvicorn's WebSocket connection, with bounds on the time and memory that one peer can take."""

import asyncio
from collections.abc import Callable
from typing import Any

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame
from websockets.http11 import Request

from tablefold.service.scheduler import WRITE_SECONDS, Scheduler, Steps
from tablefold.service.transport import socket_frames

PING_SECONDS = 30
"""A peer is pinged after this long, and has as long again to answer."""
_AT_ONCE_BYTES = 1024
_LINGER_SECONDS = 2


class SocketProtocol(WebSocketsSansIOProtocol):
    """The application finds it in its scope's state, as `connection`, to use its shortcuts.

    They take a usual message past the library's parser, ASGI and the stream's two tasks.
    """

    def __init__(self, scheduler: Scheduler, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._scheduler = scheduler
        self._unread = bytearray()
        self._reading: asyncio.Task[None] | None = None
        self.kind = socket_frames.BINARY
        self.take_now: Callable[[bytes], bool] | None = None
        """It is offered a small message of that `kind`. One that it declines is queued."""
        self._is_awaited = self._is_between_frames = False

    def handle_connect(self, event: Request) -> None:
        super().handle_connect(event)
        if not self.close_sent:
            self.scope["state"]["connection"] = self

    def send_now(self, message: bytes) -> bool:
        """Gives False, and sends nothing, if the message needs `send`."""
        is_open = not (self.close_sent or self.transport.is_closing())
        if is_open and self.writable.is_set() and len(message) <= socket_frames.LARGEST_PAYLOAD:
            self.transport.write(socket_frames.frame_of(message, self.kind))
            return True
        return False

    # Reading

    def data_received(self, data: bytes) -> None:
        """One read can hold 40,000 frames. So a large one is taken in slices, as there is room."""
        if self.disconnected:
            return
        if self._reading is None and len(data) <= _AT_ONCE_BYTES and self.queue.empty():
            if not self._took_now(data):
                self._parse(data)
        else:
            self.transport.pause_reading()
            self._unread += data
            self._reading = self._reading or asyncio.create_task(self._read_on())

    def _took_now(self, data: bytes) -> bool:
        is_next = self._is_awaited and self._is_between_frames and not self.frames
        if not is_next or self.take_now is None or self.close_sent:
            return False
        message = socket_frames.payload_of(data, self.kind)
        return message is not None and self.take_now(message)

    def _parse(self, data: bytes) -> None:
        """The last byte goes alone: if that makes an event, the data ended with a frame."""
        for part in data[:-1], data[-1:]:
            if not (self.disconnected or self.transport.is_closing()):
                super().data_received(part)

    def handle_events(self) -> None:
        self._is_between_frames = bool(self.conn.events)
        super().handle_events()

    async def _read_on(self) -> None:
        while self._unread:
            await self.queue.join()
            await self._scheduler.run(self, self._read_to_a_message())
        self._reading = None
        self.transport.resume_reading()

    def _read_to_a_message(self) -> Steps[None]:
        while self._unread and self.queue.empty():
            piece = bytes(self._unread[:_AT_ONCE_BYTES])
            del self._unread[:_AT_ONCE_BYTES]
            self._parse(piece)
            yield self.queue.qsize() * WRITE_SECONDS

    def handle_cont(self, event: Frame) -> None:
        """Fragments are joined as they come, since empty ones count towards no limit."""
        if not isinstance(self.frames[0], bytearray):
            self.frames[0] = bytearray(self.frames[0])  # type: ignore[call-overload]
        self.frames[0] += event.data
        if event.fin:
            self.send_receive_event_to_app()

    def send_receive_event_to_app(self) -> None:
        """Text that is not UTF-8 is left for the application to refuse, with its reason."""
        data = bytes(self.frames.pop())
        if self.close_sent:
            return
        if self.curr_msg_data_type == "text":
            text = data.decode(errors="surrogateescape")
            self.queue.put_nowait({"type": "websocket.receive", "text": text})
        else:
            self.queue.put_nowait({"type": "websocket.receive", "bytes": data})

    async def receive(self) -> Any:
        self._is_awaited = True
        try:
            message = await self.queue.get()
        finally:
            self._is_awaited = False
        self.queue.task_done()
        return message

    def handle_ping(self) -> None:
        """Pongs don't pile up for a peer that isn't reading."""
        pongs = self.conn.data_to_send()
        if self.writable.is_set() and not self.transport.is_closing():
            self.transport.write(b"".join(pongs))

    # Ending

    def handle_parser_exception(self) -> None:
        """To close while an oversize frame still arrives would reset, and lose the peer our why."""
        self._unread.clear()
        self.close_sent = self.disconnected = True
        self.queue.put_nowait({"type": "websocket.disconnect", "code": 1006})
        if not self.transport.is_closing():
            self.transport.write(b"".join(self.conn.data_to_send()))
            if self.transport.can_write_eof():
                self.transport.write_eof()
        self.close_timer = self.loop.call_later(_LINGER_SECONDS, self.transport.close)

    def send_keepalive_ping(self) -> None:
        if self.close_sent or self.transport.is_closing():
            self.pong_timer = self.loop.call_later(PING_SECONDS, self.keepalive_timeout)
        else:
            super().send_keepalive_ping()

    def keepalive_timeout(self) -> None:
        """A plain close would wait for ever to flush what a dead peer hasn't read."""
        super().keepalive_timeout()
        self.disconnected = True
        self.transport.abort()

    def shutdown(self) -> None:
        """The stream closes its own socket, after what it has queued and `SHUTTING_DOWN`."""

    def connection_lost(self, exc: Exception | None) -> None:
        self.take_now = None
        if self._reading is not None:
            self._reading.cancel()
        super().connection_lost(exc)
