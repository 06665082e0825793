"""`Play` over a WebSocket, through the client of the `websockets` library."""

from contextlib import asynccontextmanager

from google.protobuf import json_format
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from tablefold.api.v1.play_pb2 import PlayRequest, PlayResponse
from tablefold.engine import installed_games

PATH = "/tablefold.api.v1.PlayService/Play"
JSON, BINARY = "tablefold.json", "tablefold.binary"
# Their messages must be known, to be read from JSON.
installed_games()


class PlaySocket:
    def __init__(self, connection):
        self.connection, self.is_json = connection, connection.subprotocol != BINARY

    async def send(self, **fields):
        request = PlayRequest(**fields)
        encode = json_format.MessageToJson if self.is_json else PlayRequest.SerializeToString
        await self.connection.send(encode(request))

    async def read(self):
        frame = await self.connection.recv()
        assert isinstance(frame, str) == self.is_json
        if self.is_json:
            return json_format.Parse(frame, PlayResponse())
        return PlayResponse.FromString(frame)

    async def deliveries(self):
        while True:
            for delivery in (await self.read()).deliveries:
                yield delivery

    async def ending(self):
        """Reads all that is left. Gives the frames, and the close's code and reason."""
        frames = []
        try:
            while True:
                frames.append(await self.read())
        except ConnectionClosed:
            return frames, (self.connection.close_code, self.connection.close_reason)


@asynccontextmanager
async def play_socket(port, *offered, scheme="ws", host="127.0.0.1", **options):
    url = f"{scheme}://{host}:{port}{PATH}"
    options = {"proxy": None, "max_size": None, "close_timeout": 1} | options
    async with connect(url, subprotocols=offered or None, **options) as connection:
        yield PlaySocket(connection)
