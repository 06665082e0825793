"""The kinds of work that wait in a match's inbox."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from tablefold.api.v1.log_pb2 import Command
from tablefold.api.v1.move_pb2 import Move, MoveResult
from tablefold.engine import MatchError
from tablefold.service import access
from tablefold.service.runtime.transaction import Transaction
from tablefold.service.streams.subscriber import Subscriber

T = TypeVar("T")


class Claimed(Exception):
    """A command waits in an open window. Running its job again after that gives the verdict."""


class Job(ABC):
    """It is run again if its transaction is rolled back, so it acts on the world only by that."""

    __slots__ = ("arrived_micros",)

    arrived_micros: int
    is_command = False
    """Commands queue in an open window. Reads wait for it to close, and so never see it."""
    is_urgent = False
    """A move or an order, which goes ahead of other matches' other work."""

    @abstractmethod
    def run(self, transaction: Transaction) -> None:
        """It may raise `Claimed`. A `MatchError` fails the job, once the transaction commits."""

    @abstractmethod
    def fail(self, error: MatchError) -> None: ...


class Call(Job, Generic[T]):
    """Work for a unary call, which awaits `answer`. The work is told when the call arrived."""

    def __init__(
        self,
        work: Callable[[Transaction, int], T],
        *,
        is_command: bool = False,
        is_urgent: bool = False,
    ) -> None:
        self._work, self.is_command, self.is_urgent = work, is_command, is_urgent
        self.answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()

    def run(self, transaction: Transaction) -> None:
        transaction.on_commit(partial(self._succeed, self._work(transaction, self.arrived_micros)))

    def _succeed(self, answer: T) -> None:
        if not self.answer.done():
            self.answer.set_result(answer)

    def fail(self, error: MatchError) -> None:
        if not self.answer.done():
            self.answer.set_exception(error)


class Submission:
    """One caller's command, on its way through however many transactions it takes."""

    __slots__ = ("_has_claimed", "_is_charged", "command")

    def __init__(self, command: Move | Command, *, is_free: bool = False) -> None:
        """A free one counts against no rate, so that a host can't use up the operator's."""
        self.command, self._is_charged, self._has_claimed = command, is_free, False

    def decide(
        self, transaction: Transaction, seat: int, time_micros: int, actor: Subscriber | None = None
    ) -> MoveResult:
        """It counts against the rate of its seat, or with seat 0 the host's. Raises `Claimed`."""
        if not self._is_charged:
            allowances = transaction.allowances
            allowances.charge(allowances.rates.moves, seat, time_micros)
            self._is_charged = True
        decision = transaction.decide(seat, self.command, time_micros, actor)
        if not isinstance(verdict := decision.verdict, MoveResult):
            self._has_claimed |= bool(decision.seq)
            raise Claimed
        if self._has_claimed:
            verdict.duplicate = False
        return verdict


class StreamedMove(Job):
    """A move from a `Play` stream, whose verdict goes to its own subscription."""

    __slots__ = ("_move", "_on_done", "_submission", "_subscriber")

    is_command = is_urgent = True

    def __init__(
        self,
        move: Move,
        subscriber: Subscriber,
        on_done: Callable[[Subscriber, str, MatchError | None], None],
    ) -> None:
        self._move, self._submission = move, Submission(move)
        self._subscriber, self._on_done = subscriber, on_done

    def run(self, transaction: Transaction) -> None:
        seat = access.require_seat(transaction.match, self._subscriber.token_hash)
        self._submission.decide(transaction, seat, self.arrived_micros, self._subscriber)
        transaction.on_commit(self._succeed)

    def _succeed(self) -> None:
        self._on_done(self._subscriber, "", None)

    def fail(self, error: MatchError) -> None:
        self._on_done(self._subscriber, self._move.request_id, error)
