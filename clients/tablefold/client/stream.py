"""One `Play` call, shared by many subscriptions. It never retries: they do."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from itertools import count
from typing import Protocol

import grpc

from tablefold.api.v1.move_pb2 import Move
from tablefold.api.v1.play_pb2 import Delivery, PlayRequest, Subscription
from tablefold.client.errors import TablefoldError, UnavailableError
from tablefold.client.routes import Route
from tablefold.client.transport import Transport

# Keeps a frame well under the server's limit on a message.
MAX_PARTS_IN_A_FRAME = 100


class Listener(Protocol):
    def on_delivery(self, delivery: Delivery, arrived_ns: int) -> None: ...

    def on_failure(self, error: TablefoldError) -> None: ...


class PlayStream:
    """It lasts until it fails, or its last subscription leaves."""

    def __init__(self, transport: Transport, route: Route) -> None:
        self.route = route
        self.is_open = True
        self._transport = transport
        self._listeners: dict[int, Listener] = {}
        # An id is never used again, so what is still on its way for an old one is ignored.
        self._ids = count(1)
        self._frames: deque[PlayRequest] = deque()
        self._has_frames = asyncio.Event()
        self._call = route.play.Play(metadata=transport.metadata)
        self._writer = asyncio.create_task(self._write())
        self._reader = asyncio.create_task(self._read())

    def subscribe(self, subscription: Subscription, listener: Listener) -> int:
        subscription.id = next(self._ids)
        self._listeners[subscription.id] = listener
        self._frame().subscribe.append(subscription)
        return subscription.id

    def send(self, subscription_id: int, move: Move) -> None:
        self._frame().moves.add(subscription_id=subscription_id, move=move)

    def unsubscribe(self, subscription_id: int, *, tell_server: bool) -> None:
        self._listeners.pop(subscription_id, None)
        if not self._listeners:
            self._close()
        elif tell_server:
            self._frame().unsubscribe.append(subscription_id)

    def _frame(self) -> PlayRequest:
        """The frame to add to. All that is added before the writer's next turn goes together."""
        last = self._frames[-1] if self._frames else None
        if last is None or len(last.subscribe) + len(last.moves) >= MAX_PARTS_IN_A_FRAME:
            self._frames.append(last := PlayRequest())
            self._has_frames.set()
        return last

    async def _write(self) -> None:
        # The reader gets the call's status, and reports it.
        with suppress(grpc.RpcError, asyncio.InvalidStateError):
            while True:
                await self._has_frames.wait()
                self._has_frames.clear()
                while self._frames:
                    await self._call.write(self._frames.popleft())

    async def _read(self) -> None:
        error: TablefoldError = UnavailableError("The server ended the stream.")
        try:
            async for frame in self._call:
                arrived_ns = time.monotonic_ns()
                for delivery in frame.deliveries:
                    if listener := self._listeners.get(delivery.subscription_id):
                        listener.on_delivery(delivery, arrived_ns)
            self._transport.blame(self.route, error)
        except grpc.aio.AioRpcError as status:
            error = self._transport.failure(self.route, status)
        finally:
            self.is_open = False
            for listener in list(self._listeners.values()):
                listener.on_failure(error)

    def _close(self) -> None:
        self.is_open = False
        self._call.cancel()
        self._writer.cancel()
        self._reader.cancel()


class PlayStreams:
    """A client's streams: one, except while subscriptions move from one server to another."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._by_route: dict[Route, PlayStream] = {}

    def current(self) -> PlayStream:
        route = self._transport.route
        stream = self._by_route.get(route)
        if stream is None or not stream.is_open:
            stream = self._by_route[route] = PlayStream(self._transport, route)
        return stream
