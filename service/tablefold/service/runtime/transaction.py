"""One go at a match's work. Nothing leaves a transaction until Redis has confirmed it."""

from collections.abc import Callable
from functools import partial

from tablefold.api.v1.log_pb2 import Command
from tablefold.api.v1.move_pb2 import Move, MoveResult
from tablefold.api.v1.play_pb2 import Delivery
from tablefold.engine import Entry, MatchError
from tablefold.engine.match import Decision, Match
from tablefold.engine.rules.errors import GameFault
from tablefold.service.rates import Allowances
from tablefold.service.statuses import log_fault
from tablefold.service.store.logs import unknown_match
from tablefold.service.streams.subscriber import Subscriber
from tablefold.service.streams.subscribers import Message, Subscribers


class Transaction:
    __slots__ = (
        "_after",
        "_before",
        "_match_id",
        "_messages",
        "_subscribed",
        "_subscribers",
        "allowances",
        "found",
    )

    def __init__(
        self, match_id: str, found: Match | None, subscribers: Subscribers, allowances: Allowances
    ) -> None:
        self.found = found
        """The match, if there is one. A job that creates it puts it here."""
        self.allowances = allowances
        self._match_id, self._subscribers = match_id, subscribers
        self._before: list[Callable[[], None]] = []
        self._messages: list[Message] = []
        self._after: list[Callable[[], None]] = []
        self._subscribed: list[Subscriber] = []

    @property
    def match(self) -> Match:
        if self.found is None:
            raise unknown_match(self._match_id)
        return self.found

    def decide(
        self, seat: int, command: Move | Command, time_micros: int, actor: Subscriber | None = None
    ) -> MoveResult | None:
        """The verdict, or none for a claim. A failure is raised.

        An `actor` is sent the verdict too, on the update of the move's own event if it can be.
        """
        subscribers = self._subscribers
        decision = self.match.decide(seat, command, time_micros, subscribers.groups)
        verdict = decision.verdict
        if actor is None or not isinstance(verdict, MoveResult) or verdict.HasField("error"):
            self._stage(decision)
        elif decision.seq and actor.is_open and subscribers.is_player(actor):
            self._stage(decision, actor, verdict.SerializeToString())
            self._before.append(partial(_answer_if_over, actor, verdict))
        else:
            self._stage(decision)
            (self._before if decision.seq else self._after).append(partial(_answer, actor, verdict))
        if isinstance(verdict, MatchError):
            raise verdict
        return verdict

    def pass_time(self, time_micros: int) -> None:
        self._stage(self.match.pass_time(time_micros, self._subscribers.groups))

    def fold(self, entry: Entry) -> None:
        """Take in an event that is already stored."""
        if self.found is None:
            self.found = Match.load([entry])
        else:
            self._stage(self.found.fold(entry, self._subscribers.groups))

    def subscribe(self, subscriber: Subscriber, first: bytes) -> None:
        """Send it the present, and then each event from the next on."""
        match = self.match
        subscriber.after_seq = match.seq
        self._messages.append((match.seq, subscriber, first))
        if match.is_closed:
            self._messages.append((match.seq, subscriber, None))
        else:
            self._subscribers.add(subscriber)
            self._subscribed.append(subscriber)

    def before_updates(self, effect: Callable[[], None]) -> None:
        self._before.append(effect)

    def on_commit(self, effect: Callable[[], None]) -> None:
        self._after.append(effect)

    def note_fault(self, fault: GameFault) -> None:
        log_fault(fault, self._match_id)

    def commit(self) -> None:
        for effect in self._before:
            effect()
        if (match := self.found) is not None:
            match.commit()
            self._subscribers.send(self._messages, match.released_seq)
        for effect in self._after:
            effect()

    def roll_back(self) -> None:
        for subscriber in self._subscribed:
            self._subscribers.discard(subscriber)
        if self.found is not None and self.found.stored_seq:
            self.found.roll_back()

    def _stage(
        self, decision: Decision, actor: Subscriber | None = None, result: bytes = b""
    ) -> None:
        for fault in decision.faults:
            self.note_fault(fault)
        for event in decision.events:
            own = actor if event.seq == decision.seq else None
            self._subscribers.address(event, self._messages, own, result)


def _answer(actor: Subscriber, verdict: MoveResult) -> None:
    actor.send_now(Delivery(result=verdict).SerializeToString())


def _answer_if_over(actor: Subscriber, verdict: MoveResult) -> None:
    if actor.is_over:
        _answer(actor, verdict)
