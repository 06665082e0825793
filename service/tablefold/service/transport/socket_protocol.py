"""uvicorn's WebSocket connection, with bounds on the time and memory that one peer can take."""

import asyncio
from typing import Any

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame

from tablefold.service.scheduler import WRITE_SECONDS, Scheduler, Steps

PING_SECONDS = 30
"""A peer is pinged after this long, and has as long again to answer."""
_AT_ONCE_BYTES = 1024
_LINGER_SECONDS = 2


class SocketProtocol(WebSocketsSansIOProtocol):
    def __init__(self, scheduler: Scheduler, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._scheduler = scheduler
        self._unread = bytearray()
        self._reading: asyncio.Task[None] | None = None

    # Reading

    def data_received(self, data: bytes) -> None:
        """One read can hold 40,000 frames. So a large one is taken in slices, as there is room."""
        if self.disconnected:
            return
        if self._reading is None and len(data) <= _AT_ONCE_BYTES and self.queue.empty():
            super().data_received(data)
        else:
            self.transport.pause_reading()
            self._unread += data
            self._reading = self._reading or asyncio.create_task(self._read_on())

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
            super().data_received(piece)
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
        message = await self.queue.get()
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
        if self._reading is not None:
            self._reading.cancel()
        super().connection_lost(exc)
