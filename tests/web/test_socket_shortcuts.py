"""The shortcuts that a socket's usual messages take do what the long way does."""

import asyncio
from unittest.mock import Mock

import pytest
import uvicorn
from uvicorn.server import ServerState
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from tablefold.api.v1.play_pb2 import PlayRequest
from tablefold.service.scheduler import Scheduler
from tablefold.service.transport import socket_frames
from tablefold.service.transport.socket_protocol import SocketProtocol
from tests.support.sockets import BINARY, play_socket
from tests.support.wire import talk


@pytest.mark.parametrize("size", [0, 1, 125, 126, 127, 1000, socket_frames.LARGEST_PAYLOAD])
def test_frames_are_as_the_library_has_them(size):
    payload = bytes(each % 251 for each in range(size))
    for kind, opcode in (socket_frames.TEXT, Opcode.TEXT), (socket_frames.BINARY, Opcode.BINARY):
        frame = Frame(opcode, payload)
        assert socket_frames.frame_of(payload, kind) == frame.serialize(mask=False)
        whole = frame.serialize(mask=True)
        assert socket_frames.payload_of(whole, kind) == payload
        fragment = Frame(opcode, payload, fin=False).serialize(mask=True)
        for other in whole[:-1], whole + b"\0", fragment, frame.serialize(mask=False):
            assert socket_frames.payload_of(other, kind) is None


def framed(request_id, **more):
    """With a mask that changes nothing, so that a part of it can look like a frame."""
    sent = talk(request_id=request_id)
    sent.MergeFrom(type(sent)(**more))
    payload = PlayRequest(moves=[{"move": sent}]).SerializeToString()
    return bytes([socket_frames.BINARY, 0x80 | len(payload)]) + bytes(4) + payload


async def test_the_end_of_a_frame_is_not_taken_for_a_frame_of_its_own(web):
    inner = framed("inner")
    outer = framed("outer", action={"value": inner})
    assert outer.endswith(inner)
    async with play_socket(web.web_port, BINARY) as socket:
        write, deliveries = socket.connection.transport.write, socket.deliveries()
        write(framed("first") + outer.removesuffix(inner))
        assert (await anext(deliveries)).result.request_id == "first"
        write(inner)
        assert (await anext(deliveries)).result.request_id == "outer"
        write(inner)
        assert (await anext(deliveries)).result.request_id == "inner"


async def test_a_socket_that_closes_with_data_unread_makes_no_message_that_was_not_sent():
    is_open, received = asyncio.Event(), []

    async def application(scope, receive, send):
        await receive()
        await send({"type": "websocket.accept"})
        is_open.set()
        while (message := await receive())["type"] == "websocket.receive":
            received.append(message["bytes"])

    config = uvicorn.Config(application, log_config=None, proxy_headers=False)
    server = SocketProtocol(Scheduler(), config=config, server_state=ServerState(), app_state={})
    transport = Mock(**{"is_closing.return_value": False, "get_extra_info.return_value": None})
    server.connection_made(transport)
    server.data_received(ClientProtocol(parse_uri("ws://localhost")).connect().serialize())
    await is_open.wait()

    sent = bytes(each % 251 for each in range(1500))
    frame = Frame(Opcode.BINARY, sent).serialize(mask=True)
    server.data_received(frame + frame[:2])
    transport.is_closing.return_value = True
    await server._reading
    server.connection_lost(None)
    await asyncio.gather(*server.tasks)
    assert set(received) <= {sent}
