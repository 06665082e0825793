"""A gRPC proxy on loopback. It answers pings itself, so what it loses looks like a quiet server."""

import asyncio
from collections import Counter, defaultdict
from contextlib import asynccontextmanager

import grpc

from tablefold.api.v1 import lobby_pb2, play_pb2, replay_pb2

_METHODS = {
    f"/{service.full_name}/{method.name}": method
    for contract in (lobby_pb2, play_pb2, replay_pb2)
    for service in contract.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


class Relay(grpc.GenericRpcHandler):
    def __init__(self, channel):
        self.address = ""
        self.calls = Counter()
        self.requests = defaultdict(list)
        self.responses = defaultdict(list)
        """Those that were passed on. Each of these three is by the method's name."""
        self.loses_request = self.loses_response = lambda method, data: False
        self.response_delay_seconds = 0
        self._channel = channel
        self._stalled = set()

    def stall(self, method):
        """The last call of this method passes on no more responses. New calls work."""
        self._stalled.add((method, self.calls[method]))

    def service(self, details):
        name = _METHODS[details.method].name

        async def forward(requests, context):
            self.calls[name] += 1
            this = name, self.calls[name]
            call = self._channel.stream_stream(details.method)(self._passed(name, requests))
            try:
                async for data in call:
                    if this in self._stalled or self.loses_response(name, data):
                        if not _METHODS[details.method].client_streaming:
                            await asyncio.Future()
                        continue
                    await asyncio.sleep(self.response_delay_seconds)
                    self.responses[name].append(data)
                    await context.write(data)
            except grpc.aio.AioRpcError as status:
                trailers = tuple(status.trailing_metadata())
                await context.abort(status.code(), status.details(), trailers)
            finally:
                call.cancel()

        return grpc.stream_stream_rpc_method_handler(forward)

    async def _passed(self, name, requests):
        async for data in requests:
            self.requests[name].append(data)
            if not self.loses_request(name, data):
                yield data


@asynccontextmanager
async def relay_to(target):
    async with grpc.aio.insecure_channel(target) as channel:
        relay = Relay(channel)
        server = grpc.aio.server(handlers=[relay], options=[("grpc.so_reuseport", 0)])
        relay.address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        await server.start()
        try:
            yield relay
        finally:
            await server.stop(None)
