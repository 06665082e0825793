"""A subscription over a WebSocket, which resumes as docs/websocket.md tells a frontend to."""

import asyncio
from collections import deque
from contextlib import AsyncExitStack, suppress
from itertools import cycle

from websockets.exceptions import ConnectionClosed, InvalidMessage

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.move_pb2 import Move, Resign
from tablefold.client import TablefoldError
from tablefold.client.errors import from_message, is_passing
from tablefold.client.subscription import new_request_id
from tests.support.sockets import BINARY, play_socket

_ANSWER_SECONDS, _HEARTBEAT_SECONDS = 3, 25


class SocketSubscription:
    """It stands in for an `AsyncSubscription`. `submit` takes a move that outlasts the match."""

    def __init__(self, ports, request, player_token, submit, on_resend):
        self.resumes, self._on_resend = 0, on_resend
        self._ports, self._request, self._submit = cycle(ports), request, submit
        self._offered = [BINARY, f"tablefold.player.{player_token}"] if player_token else [BINARY]
        self._socket, self._opened = None, AsyncExitStack()
        self._updates, self._seen = deque(), None
        self._move = self._result = None
        self._is_caught_up = self._is_over = False

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self._hang_up()

    async def __aiter__(self):
        while self._updates or not self._is_over:
            if self._updates:
                update = self._updates.popleft()
                self._seen = update.cursor
                yield update
            else:
                await self._read()

    @property
    def backlog(self):
        return len(self._updates)

    async def act(self, choice):
        return await self._send(action=choice.action)

    async def resign(self):
        return await self._send(resign=Resign())

    async def _send(self, **kind):
        move = self._move = Move(request_id=new_request_id(), seen=self._seen, **kind)
        self._result = None
        if self._socket:
            # The next read finds out.
            with suppress(ConnectionClosed):
                await self._socket.send(moves=self._unanswered())
        while self._move and not self._is_over:
            await self._read()
        return self._result or await self._submit(move)

    def _unanswered(self):
        return [{"subscription_id": self._request.id, "move": self._move}] if self._move else []

    async def _read(self):
        """Takes in one frame, or else gives up on this server."""
        is_quiet = self._is_caught_up and not self._move
        try:
            async with asyncio.timeout(_HEARTBEAT_SECONDS if is_quiet else _ANSWER_SECONDS):
                frame = await (self._socket or await self._connect()).read()
            for delivery in frame.deliveries:
                self._take(delivery)
            _raise_any(frame)
            return
        except (OSError, ConnectionClosed, InvalidMessage):
            pass
        except TablefoldError as error:
            if not is_passing(error):
                raise
        await self._hang_up()
        await asyncio.sleep(0.2)

    async def _connect(self):
        opening = play_socket(next(self._ports), *self._offered, close_timeout=0)
        self._socket = await self._opened.enter_async_context(opening)
        await self._socket.send(subscribe=[self._request], moves=self._unanswered())
        return self._socket

    async def _hang_up(self):
        self.resumes += bool(self._socket and self._request.after.seq and not self._is_over)
        if self._move:
            self._on_resend(self._move)
        self._socket, self._is_caught_up = None, False
        await self._opened.aclose()

    def _take(self, delivery):
        if delivery.update.HasField("event"):
            self._updates.append(delivery.update)
            self._request.after.CopyFrom(delivery.update.cursor)
            self._is_over = delivery.update.event.kind == event_pb2.EVENT_KIND_CLOSED
        self._is_caught_up |= delivery.caught_up
        _raise_any(delivery)
        if self._move and delivery.result.request_id == self._move.request_id:
            _raise_any(delivery.result)
            self._move, self._result = None, delivery.result


def _raise_any(message):
    if message.HasField("error"):
        raise from_message(message.error)
