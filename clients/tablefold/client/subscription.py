"""One viewer's updates of one match, and a seat's moves."""

import asyncio
import secrets
import time
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any, Self

from google.protobuf import any_pb2
from google.protobuf.message import Message

from tablefold.api.v1.layout_pb2 import Element
from tablefold.api.v1.match_pb2 import Cursor, LegalAction, MatchInfo
from tablefold.api.v1.move_pb2 import ComeBack, Move, MoveResult, Resign, Talk
from tablefold.api.v1.play_pb2 import Update
from tablefold.client.follower import Follower
from tablefold.client.messages import MessageTypes, pack

# An action that quotes an older update than these goes without a reaction time.
ARRIVALS_KEPT = 256


def new_request_id() -> str:
    return secrets.token_urlsafe(12)


class AsyncSubscription:
    """Iterate it for each update, once and in order, until the match closes.

    Its properties follow the updates that you have been given, not those that still wait.
    """

    def __init__(self, follower: Follower, types: MessageTypes, after: Cursor | None) -> None:
        self._follower = follower
        self._types = types
        self._cursor = after or Cursor()
        self._seat = 0
        self._match = MatchInfo()
        self._presence_given: frozenset[int] | None = None
        self._view: any_pb2.Any | None = None
        self._layout: dict[str, Element] = {}
        self._arrivals_ns: OrderedDict[int, int] = OrderedDict()

    @property
    def cursor(self) -> Cursor:
        """Where the last update left you."""
        return self._cursor

    @property
    def seat(self) -> int:
        """The seat that you see as, or zero."""
        return self._seat

    @property
    def match(self) -> MatchInfo:
        """The match, from the last update that had it. Empty while you read its history."""
        return self._match

    @property
    def view(self) -> Any:
        """The game's View, unpacked, from the last update that had one. Otherwise `None`."""
        return None if self._view is None else self._types.unpack(self._view)

    @property
    def layout(self) -> Mapping[str, Element]:
        """With `with_layout`, the table's elements by id, once the match has started."""
        return self._layout

    @property
    def backlog(self) -> int:
        """How many updates have arrived that you have not been given."""
        return len(self._follower.backlog)

    @property
    def caught_up(self) -> bool:
        """Whether you have been given all that had happened when you subscribed."""
        live_from = self._follower.live_from_seq
        if live_from is None:
            return self._follower.is_over and not self.backlog and bool(self._match.match_id)
        return self._cursor.seq >= live_from

    @property
    def connected(self) -> bool:
        """False from a failure until a server answers again. The client retries by itself."""
        return self._follower.is_connected

    @property
    def present_seats(self) -> frozenset[int] | None:
        """With `with_presence`, the seats that are connected now. `None` until the server says."""
        return self._follower.present_seats

    async def receive_presence(self, timeout_seconds: float | None = None) -> frozenset[int] | None:
        """`present_seats`, once it differs from what this last gave, or `None` after the end."""
        if not self._follower.has_presence:
            raise ValueError("Subscribe with with_presence=True to be told who is connected.")
        async with asyncio.timeout(timeout_seconds):
            self._presence_given = await self._follower.presence_unlike(self._presence_given)
        return self._presence_given

    async def receive(self, timeout_seconds: float | None = None) -> Update | None:
        """The next update, or `None` after the last. A `TimeoutError` or a cancel loses none."""
        if timeout_seconds is None:
            taken = await self._follower.take()
        else:
            async with asyncio.timeout(timeout_seconds):
                taken = await self._follower.take()
        if taken is None:
            return None
        update, arrived_ns = taken
        self._cursor, self._seat = update.cursor, update.seat
        if update.HasField("match"):
            self._match = update.match
        if update.HasField("view"):
            self._view = update.view
        if update.HasField("layout"):
            changes = update.layout
            self._layout = ({} if changes.whole else self._layout) | {
                e.id: e for e in changes.elements
            }
            for removed in changes.removed:
                self._layout.pop(removed, None)
        self._arrivals_ns[self._cursor.seq] = arrived_ns
        if len(self._arrivals_ns) > ARRIVALS_KEPT:
            self._arrivals_ns.popitem(last=False)
        return update

    async def act(self, action: Message, *, seen: Update | Cursor | None = None) -> MoveResult:
        """Send one of the game's actions, or a `LegalAction`, and give the verdict.

        It quotes `seen`, or else the last update that you were given, and reports how long ago
        that update arrived.
        """
        now_ns = time.monotonic_ns()
        cursor = seen.cursor if isinstance(seen, Update) else seen or self._cursor
        if not cursor.seq:
            raise ValueError("An action answers an update. Receive one first.")
        packed = action.action if isinstance(action, LegalAction) else pack(action)
        move = Move(request_id=new_request_id(), seen=cursor, action=packed)
        if (arrived_ns := self._arrivals_ns.get(cursor.seq)) is not None:
            move.reaction_micros = (now_ns - arrived_ns) // 1000
        return await self._follower.send(move)

    async def talk(self, text: str) -> MoveResult:
        """Say something to everyone who may watch the match."""
        return await self._follower.send(Move(request_id=new_request_id(), talk=Talk(text=text)))

    async def resign(self) -> MoveResult:
        """Give up the match."""
        return await self._follower.send(Move(request_id=new_request_id(), resign=Resign()))

    async def come_back(self) -> MoveResult:
        """Take the seat back from the bot that stands in for you."""
        return await self._follower.send(Move(request_id=new_request_id(), come_back=ComeBack()))

    async def close(self) -> None:
        """Stop following the match. A seat stays yours."""
        self._follower.stop()
        self._follower.backlog.clear()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Update:
        if (update := await self.receive()) is None:
            raise StopAsyncIteration
        return update

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
