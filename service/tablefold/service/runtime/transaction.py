"""One go at a match's work. Nothing leaves a turn until Redis has confirmed it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.api.v1.move_pb2 import MoveResult
from tablefold.api.v1.play_pb2 import Delivery
from tablefold.engine import SPECTATOR, MatchError
from tablefold.engine.present.position import position_for
from tablefold.engine.present.redaction import Telling
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.timers import is_due, tick
from tablefold.engine.rules.errors import GameFault
from tablefold.engine.wire import fields_of
from tablefold.service.statuses import log_fault
from tablefold.service.store.logs import unknown_match
from tablefold.service.streams.fan_out import Crowd
from tablefold.service.streams.subscriber import Subscriber

if TYPE_CHECKING:
    from tablefold.service.runtime.jobs import Job
    from tablefold.service.runtime.live_match import LiveMatch

Staged: TypeAlias = tuple[int, Subscriber | Crowd, bytes | MatchError | None]
"""The event that it must wait for, whom it is for, and a delivery or their subscription's end."""

_DELIVERY = fields_of(Delivery)


class Turn:
    __slots__ = (
        "_last_move",
        "deferred",
        "effects",
        "jobs",
        "live",
        "messages",
        "preparations",
        "subscribed",
    )

    def __init__(self, live: "LiveMatch", jobs: "list[Job]") -> None:
        self.live = live
        self.jobs = jobs
        """All that it took on, to be run again if it is undone."""
        self.deferred: list[Job] = []
        """Those that wait for an open window to close."""
        self.preparations: list[Callable[[], None]] = []
        """When it is confirmed, these are called, then the messages sent, then the effects."""
        self.messages: list[Staged] = []
        self.effects: list[Callable[[], None]] = []
        self.subscribed: list[Subscriber] = []
        self._last_move: tuple[Subscriber, MoveResult] | None = None

    @property
    def match(self) -> FoldedMatch:
        if self.live.match is None:
            raise unknown_match(self.live.match_id)
        return self.live.match

    def run_timers(self, time_micros: int) -> None:
        match = self.live.match
        while match is not None and is_due(match, time_micros):
            self.stage_last_move()
            tick(match, time_micros, self.note_fault)
            self.publish()

    def note_fault(self, fault: GameFault) -> None:
        log_fault(fault, self.live.match_id)

    def subscribe(self, subscriber: Subscriber, *, is_player: bool) -> None:
        """From the next event on, unless the turn is undone."""
        self.live.subscribers.add(subscriber, is_player=is_player)
        self.subscribed.append(subscriber)

    def publish_since(self, seq: int, time_micros: int) -> None:
        """Stage the event that a command appended, if it did, and then whatever that makes due."""
        if self.match.seq > seq:
            self.publish()
            self.run_timers(time_micros)

    def acknowledge(self, actor: Subscriber, result: MoveResult, *, has_event: bool) -> None:
        """Stage a move's result. One with an event is left for `stage_last_move`."""
        if has_event:
            self._last_move = actor, result
        else:
            self.effects.append(
                partial(actor.send_now, _DELIVERY.result.of(result.SerializeToString()))
            )

    def stage_last_move(self) -> None:
        """Stage the last move's event, as must be done before the match changes again.

        It is put off because making a batch's updates together is quicker.
        """
        if self._last_move is None:
            return
        (actor, verdict), self._last_move = self._last_move, None
        result = _DELIVERY.result.of(verdict.SerializeToString())
        if actor.is_open and actor in self.live.subscribers.players:
            self.publish(actor, result)
            self.preparations.append(partial(actor.send_if_over, result))
        else:
            self.publish()
            self.preparations.append(partial(actor.send_now, result))

    def publish(self, actor: Subscriber | None = None, result: bytes = b"") -> None:
        """Stage the match's last event for each subscriber, with its actor's result."""
        subscribers = self.live.subscribers
        if not subscribers:
            return
        match = self.match
        seq, table, messages = match.seq, match.table, self.messages
        is_last = table.status == match_pb2.MATCH_STATUS_CLOSED
        telling, info = Telling(match, match.last), table.roster_seq == seq
        on_fault = self.note_fault
        made: dict[tuple[int, bool, bool], bytes] = {}
        for subscriber in subscribers.players:
            viewer = table.tokens.get(subscriber.token_hash, 0)
            view, legal = subscriber.with_view, subscriber.with_legal
            if (delivery := made.get(audience := (viewer, view, legal))) is None:
                position = position_for(match, viewer, view, legal, info, on_fault)
                update = telling.to(viewer) + position
                delivery = made[audience] = _DELIVERY.update[len(update)] + update
            if subscriber is actor:
                delivery += result
            messages.append((seq, subscriber, delivery))
            if not viewer:
                messages.append((seq, subscriber, _unseated()))
            elif is_last:
                messages.append((seq, subscriber, None))
        for view, spectators in subscribers.spectators.items():
            crowd = Crowd(list(spectators), self.live.fan_out)
            position = position_for(
                match, SPECTATOR, view, legal=False, info=info, on_fault=on_fault
            )
            messages.append((seq, crowd, _DELIVERY.update.of(telling.to(SPECTATOR) + position)))
            if is_last:
                messages.append((seq, crowd, None))


def _unseated() -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_TOKEN_INVALID, "Your token no longer has a seat in this match."
    )
