"""A `Play` call on a connection of its own, over bare HTTP/2.

A gRPC client in Python costs as much as the server does, and would be what a benchmark measures.
This one trusts the server, and sends too little to fill a flow-control window.
"""

import asyncio
import base64
import struct

import hpack
from google.rpc import code_pb2, error_details_pb2, status_pb2

from tablefold.api.v1.play_pb2 import PlayRequest, PlayResponse

DATA, HEADERS, RESET, SETTINGS, PING, GOAWAY, WINDOW_UPDATE = 0, 1, 3, 4, 6, 7, 8
ACK = END_STREAM = 1
END_HEADERS = 4
INITIAL_WINDOW_SIZE = 4
WIDEST_WINDOW = 2**31 - 1
LARGEST_FRAME = 16_384


def frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3) + struct.pack(">BBI", kind, flags, stream) + payload


def literal_headers(headers):
    pairs = ((name.encode(), value.encode()) for name, value in headers.items())
    return b"".join(
        bytes([0, len(name)]) + name + bytes([len(text)]) + text for name, text in pairs
    )


def reason_for_ending(header_blocks):
    """Each block is decoded, since a later one may refer to it."""
    decoder = hpack.Decoder()
    headers = dict(pair for block in header_blocks for pair in decoder.decode(block))
    if details := headers.get("grpc-status-details-bin"):
        status = status_pb2.Status.FromString(base64.b64decode(details + "=="))
        return error_details_pb2.ErrorInfo.FromString(status.details[0].value).reason
    return code_pb2.Code.Name(int(headers["grpc-status"]))


class LeanStream(asyncio.Protocol):
    """Calls `on_delivery` for each delivery. What that adds to `outgoing` is sent as one frame."""

    def __init__(self, on_delivery):
        self.outgoing = PlayRequest()
        self.failure = asyncio.get_running_loop().create_future()
        self.end_reason = None
        self._on_delivery = on_delivery
        self._header_blocks = []
        self._wire = self._messages = b""

    @classmethod
    async def open(cls, port, on_delivery):
        loop = asyncio.get_running_loop()
        return (await loop.create_connection(lambda: cls(on_delivery), "127.0.0.1", port))[1]

    def connection_made(self, transport):
        self._transport = transport
        headers = {
            ":method": "POST",
            ":scheme": "http",
            ":path": "/tablefold.api.v1.PlayService/Play",
            ":authority": "127.0.0.1",
            "content-type": "application/grpc",
            "te": "trailers",
        }
        transport.write(
            b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
            + frame(SETTINGS, 0, 0, struct.pack(">HI", INITIAL_WINDOW_SIZE, WIDEST_WINDOW))
            + frame(WINDOW_UPDATE, 0, 0, (WIDEST_WINDOW - 65_535).to_bytes(4))
            + frame(HEADERS, END_HEADERS, 1, literal_headers(headers))
        )

    def flush(self):
        if message := self.outgoing.SerializeToString():
            self.outgoing = PlayRequest()
            data = b"\0" + len(message).to_bytes(4) + message
            for at in range(0, len(data), LARGEST_FRAME):
                self._transport.write(frame(DATA, 0, 1, data[at : at + LARGEST_FRAME]))

    def close(self):
        self._transport.abort()

    def data_received(self, data):
        try:
            self._read_frames(self._wire + data)
            self._read_messages()
            self.flush()
        except Exception as error:
            self._fail(error)
        if self.end_reason:
            self._fail(ConnectionError(f"the server ended the stream: {self.end_reason}"))

    def connection_lost(self, _):
        self.end_reason = self.end_reason or "CONNECTION_LOST"
        self._fail(ConnectionError("the connection was lost"))

    def _fail(self, error):
        if not self.failure.done():
            self.failure.set_result(error)

    def _read_frames(self, wire):
        at = 0
        while (end := at + 9 + int.from_bytes(wire[at : at + 3])) <= len(wire):
            kind, flags, payload = wire[at + 3], wire[at + 4], wire[at + 9 : end]
            if kind == DATA:
                self._messages += payload
            elif kind in (SETTINGS, PING) and not flags & ACK:
                self._transport.write(frame(kind, ACK, 0, payload if kind == PING else b""))
            elif kind == HEADERS:
                self._header_blocks.append(payload)
                if flags & END_STREAM:
                    self.end_reason = reason_for_ending(self._header_blocks)
            elif kind in (RESET, GOAWAY):
                self.end_reason = self.end_reason or ("RESET" if kind == RESET else "GOAWAY")
            at = end
        self._wire = wire[at:]

    def _read_messages(self):
        messages, at = self._messages, 0
        while (end := at + 5 + int.from_bytes(messages[at + 1 : at + 5])) <= len(messages):
            for delivery in PlayResponse.FromString(messages[at + 5 : end]).deliveries:
                self._on_delivery(delivery)
            at = end
        self._messages = messages[at:]
