"""`Play` over a bare WebSocket. Like lean_stream.py, it trusts the server."""

import asyncio

from tablefold.api.v1.play_pb2 import PlayRequest, PlayResponse
from tests.support.sockets import BINARY, PATH

TEXT_FRAME, BINARY_FRAME, CLOSE, PING, PONG = 0x81, 0x82, 0x88, 0x89, 0x8A
MASKED, TWO_BYTE_LENGTH, EIGHT_BYTE_LENGTH = 0x80, 126, 127
# It leaves the payload as it is. The server's work is the same with any mask.
ZERO_MASK = bytes(4)


class LeanSocket(asyncio.Protocol):
    """A subclass names its `subprotocol`, and is given each message by `take`."""

    def __init__(self):
        loop = asyncio.get_running_loop()
        self.failure, self._accepted = loop.create_future(), loop.create_future()
        self._wire = b""

    async def connect(self, port, *also_offered):
        loop = asyncio.get_running_loop()
        self._transport, _ = await loop.create_connection(lambda: self, "127.0.0.1", port)
        offered = ", ".join([self.subprotocol, *also_offered])
        self._transport.write(
            f"GET {PATH} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n"
            "Connection: Upgrade\r\nUpgrade: websocket\r\n"
            f"Sec-WebSocket-Key: {'A' * 22}==\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Protocol: {offered}\r\n\r\n".encode()
        )
        await asyncio.wait([self._accepted, self.failure], return_when="FIRST_COMPLETED")
        if self.failure.done():
            raise self.failure.result()
        return self

    def send(self, kind, payload):
        if (size := len(payload)) < TWO_BYTE_LENGTH:
            head = bytes([kind, MASKED | size])
        else:
            head = bytes([kind, MASKED | TWO_BYTE_LENGTH]) + size.to_bytes(2)
        self._transport.write(head + ZERO_MASK + payload)

    def close(self):
        self._transport.abort()

    def data_received(self, data):
        self._wire += data
        try:
            if self._accepted.done() or self._read_handshake():
                self._read_frames()
        except Exception as error:
            self._fail(error)

    def connection_lost(self, _):
        self._fail(ConnectionError("the connection was lost"))

    def _fail(self, error):
        if not self.failure.done():
            self.failure.set_result(error)

    def _read_handshake(self):
        answer, is_whole, rest = self._wire.partition(b"\r\n\r\n")
        if is_whole:
            assert answer.startswith(b"HTTP/1.1 101"), self._wire
            self._wire = rest
            self._accepted.set_result(None)
        return is_whole

    def _read_frames(self):
        wire, at = self._wire, 0
        while at + 2 <= len(wire):
            kind, size, start = wire[at], wire[at + 1], at + 2
            if size >= TWO_BYTE_LENGTH:
                start += 8 if size == EIGHT_BYTE_LENGTH else 2
                size = int.from_bytes(wire[at + 2 : start])
            if start + size > len(wire):
                break
            payload, at = wire[start : start + size], start + size
            if kind == PING:
                self.send(PONG, payload)
            elif kind == CLOSE:
                raise ConnectionError(f"the server closed the socket: {payload[2:].decode()}")
            else:
                self.take(payload)
        self._wire = wire[at:]


class BinarySocket(LeanSocket):
    """It is used as a `LeanStream` is."""

    subprotocol = BINARY

    def __init__(self, on_delivery):
        super().__init__()
        self.outgoing, self._on_delivery = PlayRequest(), on_delivery

    def take(self, message):
        for delivery in PlayResponse.FromString(message).deliveries:
            self._on_delivery(delivery)
        self.flush()

    def flush(self):
        if message := self.outgoing.SerializeToString():
            self.outgoing = PlayRequest()
            self.send(BINARY_FRAME, message)
