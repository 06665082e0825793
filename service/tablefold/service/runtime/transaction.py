"""One go at a match's work. Nothing leaves a transaction until Redis has confirmed it."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct, field

from tablefold.api.v1.log_pb2 import Command
from tablefold.api.v1.move_pb2 import Move, MoveResult
from tablefold.api.v1.play_pb2 import Delivery
from tablefold.engine import Entry, MatchError
from tablefold.engine.match import Decision, Match
from tablefold.engine.rules.errors import GameFault
from tablefold.service.rates import Allowances
from tablefold.service.statuses import log_fault
from tablefold.service.store.logs import unknown_match
from tablefold.service.store.pulses import Outage
from tablefold.service.streams.subscriber import Subscriber
from tablefold.service.streams.subscribers import Message, Subscribers


class Transaction(Struct):
    _match_id: str
    found: Match | None
    """The match, if there is one. A job that creates it puts it here."""
    _subscribers: Subscribers
    allowances: Allowances
    must_list: bool = False
    """Write the match's listing, though nothing in it may have changed."""
    _decisions: list[tuple[Decision, Subscriber | None]] = field(default_factory=list)
    _before: list[Callable[[], None]] = field(default_factory=list)
    _messages: list[Message] = field(default_factory=list)
    _after: list[Callable[[], None]] = field(default_factory=list)
    _subscribed: tuple[Subscriber, ...] = ()

    @property
    def match(self) -> Match:
        if self.found is None:
            raise unknown_match(self._match_id)
        return self.found

    def decide(
        self, seat: int, command: Move | Command, time_micros: int, actor: Subscriber | None = None
    ) -> Decision:
        """A failure is raised. Any other verdict is also sent to the `actor`, if there is one."""
        decision = self.match.decide(seat, command, time_micros, self._subscribers.groups)
        verdict = decision.verdict
        if isinstance(verdict, MoveResult) and not decision.seq and verdict.HasField("error"):
            verdict = MatchError(verdict.error.reason, verdict.error.message)
        if isinstance(verdict, MatchError):
            self._decisions.append((decision, None))
            raise verdict
        self._decisions.append((decision, actor))
        return decision

    def pass_time(self, time_micros: int) -> None:
        self._decisions.append((self.match.pass_time(time_micros, self._subscribers.groups), None))

    def log_outage(self, outage: Outage) -> None:
        self._decisions.append((self.match.log_outage(*outage, self._subscribers.groups), None))

    def fold(self, entry: Entry) -> None:
        """Take in an event that is already stored."""
        if self.found is None:
            self.found = Match.load([entry])
        else:
            self._decisions.append((self.found.fold(entry, self._subscribers.groups), None))

    def subscribe(self, subscriber: Subscriber, first: bytes) -> None:
        """Send it the present, and then each event from the next on."""
        self.prepare()
        match = self.match
        subscriber.after_seq = match.seq
        self._messages.append((match.seq, subscriber, first))
        if match.is_closed:
            self._messages.append((match.seq, subscriber, None))
        else:
            self._subscribers.add(subscriber)
            self._subscribed += (subscriber,)

    def before_updates(self, effect: Callable[[], None]) -> None:
        self._before.append(effect)

    def on_commit(self, effect: Callable[[], None]) -> None:
        self._after.append(effect)

    def note_fault(self, fault: GameFault) -> None:
        log_fault(fault, self._match_id)

    def prepare(self) -> None:
        """Address the updates of all that has been decided. `commit` does what is left."""
        subscribers = self._subscribers
        for decision, actor in self._decisions:
            verdict, rider, result = decision.verdict, None, b""
            if actor and isinstance(verdict, MoveResult):
                if not decision.seq:
                    self._after.append(partial(_answer, actor, verdict))
                elif actor.is_open and actor.is_player:
                    rider, result = actor, verdict.SerializeToString()
                    self._before.append(partial(actor.send_if_over, result))
                else:
                    self._before.append(partial(_answer, actor, verdict))
            for event in decision.events():
                own = rider if event.seq == decision.seq else None
                subscribers.address(event, self._messages, own, result)
            for fault in decision.faults:
                self.note_fault(fault)
        self._decisions.clear()

    def commit(self) -> None:
        if self._decisions:
            self.prepare()
        for effect in self._before:
            effect()
        if (match := self.found) is not None:
            self._subscribers.send(self._messages, match.commit())
        for effect in self._after:
            effect()

    def roll_back(self) -> None:
        for subscriber in self._subscribed:
            self._subscribers.discard(subscriber)
        if self.found is not None and self.found.stored_seq:
            self.found.roll_back()


def _answer(actor: Subscriber, verdict: MoveResult) -> None:
    actor.send_now(Delivery(result=verdict).SerializeToString())
