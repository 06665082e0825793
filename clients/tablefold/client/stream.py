"""One `Play` call, shared by many subscriptions. It never retries: they do."""

import asyncio
import time
from contextlib import suppress
from itertools import count
from typing import Protocol

import grpc

from tablefold.api.v1.move_pb2 import Move
from tablefold.api.v1.play_pb2 import Delivery, PlayRequest, Subscription
from tablefold.client.errors import (
    TablefoldError,
    UnavailableError,
    is_over_message_limit,
    no_answer,
)
from tablefold.client.frames import FRAME_BYTES, SAFE_FRAME_BYTES, Frames
from tablefold.client.routes import Route
from tablefold.client.transport import Transport
from tablefold.client.watchdog import Watchdog

# The rest of the frame is for its id, and the tag and length before it.
_MAX_SHARED_SUBSCRIPTION_BYTES = SAFE_FRAME_BYTES - 9


class Listener(Protocol):
    def on_delivery(self, delivery: Delivery, arrived_ns: int) -> None: ...

    def on_failure(self, error: TablefoldError) -> None: ...

    def on_overflow(self) -> None: ...


class PlayStream:
    """It lasts until it fails, or its last subscription leaves."""

    def __init__(self, transport: Transport, route: Route, frame_bytes: int) -> None:
        self.route = route
        self.player_token = transport.player_token
        self.is_open = True
        self.frame_bytes = frame_bytes
        """It falls if the server turns a frame away, for the sake of the next stream."""
        self._transport = transport
        self._listeners: dict[int, Listener] = {}
        # An id is never used again, so what is still on its way for an old one is ignored.
        self._ids = count(1)
        self._frames = Frames(frame_bytes)
        self._is_accepted = asyncio.Event()
        self._call = route.play.Play(metadata=transport.metadata)
        self._watchdog = Watchdog(transport, self._on_silence, self._on_unanswered)
        self._writer = asyncio.create_task(self._write())
        self._reader = asyncio.create_task(self._read())

    def subscribe(self, subscription: Subscription, listener: Listener) -> int:
        subscription.id = next(self._ids)
        self._listeners[subscription.id] = listener
        self._watchdog.expect(subscription.id)
        self._frames.add(PlayRequest(subscribe=[subscription]))
        return subscription.id

    def offer(self, subscription_id: int, move: Move) -> bool:
        """Send the move, unless it is so large that the server might end the stream for it."""
        part = PlayRequest()
        part.moves.add(subscription_id=subscription_id, move=move)
        if fits := self._frames.fits(part):
            self._frames.add(part)
        return fits

    def unsubscribe(self, subscription_id: int, *, tell_server: bool) -> None:
        self._listeners.pop(subscription_id, None)
        self._watchdog.forget(subscription_id)
        if not self._listeners:
            self._close()
        elif tell_server:
            self._frames.add(PlayRequest(unsubscribe=[subscription_id]))

    def note_no_answer(self) -> None:
        """A try took `call_seconds`. If nothing else came meanwhile, the stream is lost."""
        if self.is_open and self._watchdog.silent_seconds >= self._transport.call_seconds:
            self._on_silence()

    def _on_unanswered(self, subscription_ids: list[int]) -> None:
        self._transport.blame(self.route, error := no_answer())
        for subscription_id in subscription_ids:
            listener = self._listeners[subscription_id]
            self.unsubscribe(subscription_id, tell_server=True)
            listener.on_failure(error)
        self.note_no_answer()

    def _on_silence(self) -> None:
        # As a lost connection, not a try that timed out: the wait for a server starts only here.
        self._transport.blame(self.route, error := UnavailableError("no answer"))
        self._end(error)

    async def _write(self) -> None:
        # A write that meets the server's refusal of the call would lose the reason for it.
        await self._is_accepted.wait()
        # The reader gets the call's status, and reports it.
        with suppress(grpc.RpcError, asyncio.InvalidStateError):
            while True:
                await self._call.write(await self._frames.take())

    async def _read(self) -> None:
        error: TablefoldError = UnavailableError("The server ended the stream.")
        try:
            async for frame in self._call:
                arrived_ns = time.monotonic_ns()
                self._is_accepted.set()
                self._watchdog.note_frame()
                for delivery in frame.deliveries:
                    subscription_id = delivery.subscription_id
                    if listener := self._listeners.get(subscription_id):
                        self._watchdog.note_delivery(subscription_id, caught_up=delivery.caught_up)
                        listener.on_delivery(delivery, arrived_ns)
            self._transport.blame(self.route, error)
        except grpc.aio.AioRpcError as status:
            error = self._transport.failure(self.route, status)
        finally:
            self._end(error)

    def _end(self, error: TablefoldError) -> None:
        self.is_open = False
        if overflowed := is_over_message_limit(error) and self.frame_bytes > SAFE_FRAME_BYTES:
            self.frame_bytes = SAFE_FRAME_BYTES
        for listener in list(self._listeners.values()):
            if overflowed:
                listener.on_overflow()
            else:
                listener.on_failure(error)

    def _close(self) -> None:
        self.is_open = False
        self._call.cancel()
        self._watchdog.stop()
        self._writer.cancel()
        self._reader.cancel()


class PlayStreams:
    """A client's streams: one, except while subscriptions move from one server to another."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._by_route: dict[Route, PlayStream] = {}

    def stream_for(self, subscription: Subscription) -> PlayStream:
        """One that some server might find too large gets a stream to itself, to fail alone."""
        route = self._transport.route
        if subscription.ByteSize() > _MAX_SHARED_SUBSCRIPTION_BYTES:
            return PlayStream(self._transport, route, SAFE_FRAME_BYTES)
        stream = self._by_route.get(route)
        # A stream stays that of whoever opened it, so a client that signs in needs another.
        if not (stream and stream.is_open and stream.player_token == self._transport.player_token):
            frame_bytes = FRAME_BYTES if stream is None else stream.frame_bytes
            stream = self._by_route[route] = PlayStream(self._transport, route, frame_bytes)
        return stream
