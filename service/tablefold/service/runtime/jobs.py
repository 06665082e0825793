"""The kinds of work that wait in a match's inbox."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.move_pb2 import Move, MoveResult
from tablefold.engine import MatchError
from tablefold.engine.referee.commands import execute
from tablefold.engine.referee.requests import Asked, id_of
from tablefold.service import access
from tablefold.service.runtime.transaction import Turn
from tablefold.service.streams.subscriber import Subscriber

T = TypeVar("T")


class Job(ABC):
    """It is run again whenever its turn is undone, so it acts on the world only by the turn."""

    __slots__ = ("arrived_micros",)

    arrived_micros: int
    is_command = False
    """Commands queue in an open window. Other jobs wait for it to close, and so never see it."""

    @abstractmethod
    def run(self, turn: Turn) -> None:
        """Raising a `MatchError` fails the job, once the turn is confirmed."""

    @abstractmethod
    def fail(self, error: MatchError) -> None: ...


class Call(Job, Generic[T]):
    """Work for a unary call, which awaits `answer`."""

    def __init__(self, work: Callable[[Turn], T], *, is_command: bool = False) -> None:
        self._work = work
        self.is_command = is_command
        self.answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()

    def run(self, turn: Turn) -> None:
        try:
            turn.effects.append(partial(self._succeed, self._work(turn)))
        except Queued:
            turn.deferred.append(self)

    def _succeed(self, answer: T) -> None:
        if not self.answer.done():
            self.answer.set_result(answer)

    def fail(self, error: MatchError) -> None:
        if not self.answer.done():
            self.answer.set_exception(error)


class Queued(Exception):
    """A command waits in a window. Running it again after that gives its verdict."""


class Sender:
    """One caller's command, on its way through however many turns it takes."""

    __slots__ = ("_claim", "_is_charged", "asked", "token_hash")

    def __init__(self, asked: Asked, token_hash: bytes) -> None:
        self.asked = asked
        self.token_hash = token_hash
        self._is_charged = False
        self._claim = 0

    def move(self, turn: Turn, time_micros: int) -> MoveResult:
        seat = access.require_seat(turn.match, self.token_hash)
        if not self._is_charged:
            turn.live.charge(seat, time_micros)
            self._is_charged = True
        return self.execute(turn, seat, time_micros)

    def execute(self, turn: Turn, seat: int, time_micros: int) -> MoveResult:
        """Decide it. The caller publishes the event, if there is one and it is no claim."""
        match = turn.match
        before = match.seq
        result = execute(match, seat, self.asked, time_micros)
        if isinstance(result, int):
            if match.seq > before:
                self._claim = result
                turn.publish()
            raise Queued
        if self._claim:
            result.duplicate = False
        if result.HasField("error"):
            raise MatchError(result.error.reason, result.error.message)
        return result


class StreamedMove(Job):
    """A move from a `Play` stream, whose result rides on its own subscription's update."""

    __slots__ = ("_on_done", "_sender", "_subscriber")

    is_command = True

    def __init__(
        self,
        move: Move,
        subscriber: Subscriber,
        on_done: Callable[[Subscriber, str, MatchError | None], None],
    ) -> None:
        self._sender = Sender(move, subscriber.token_hash)
        self._subscriber = subscriber
        self._on_done = on_done

    def run(self, turn: Turn) -> None:
        match, subscriber = turn.match, self._subscriber
        before = match.seq
        try:
            result = self._sender.move(turn, self.arrived_micros)
        except Queued:
            turn.deferred.append(self)
            return
        turn.acknowledge(subscriber, result, has_event=match.seq > before)
        turn.effects.append(self._succeed)

    def _succeed(self) -> None:
        self._on_done(self._subscriber, "", None)

    def fail(self, error: MatchError) -> None:
        self._on_done(self._subscriber, id_of(self._sender.asked), error)


def rate_limited(per_second: int) -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_RATE_LIMITED,
        f"A seat may send {per_second} moves a second. Wait a moment, and send it again.",
    )
