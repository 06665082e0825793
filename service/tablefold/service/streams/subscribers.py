"""One match's subscribers, and the messages that are on their way to them."""

import sys
from typing import TypeAlias

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError, wire
from tablefold.engine.match import Appended, Lens
from tablefold.service.scheduler import Scheduler
from tablefold.service.streams.crowd import Crowd
from tablefold.service.streams.subscriber import NextUp, Subscriber

Message: TypeAlias = tuple[int, Subscriber | Crowd, NextUp]
"""The event that it must wait for, whom it is for, and what they get."""

# A player has a few devices at most. More subscriptions with one token are a crowd like any other.
_PLAYERS_IN_A_GROUP = 4


class _Group:
    """Those who share a lens. Its players are served at once, and its crowd in slices."""

    __slots__ = ("crowd", "players")

    def __init__(self) -> None:
        self.players: dict[Subscriber, None] = {}
        self.crowd: Crowd | None = None


class Subscribers:
    __slots__ = ("_held", "_limit_bytes", "_match_id", "_scheduler", "groups")

    def __init__(self, match_id: str, scheduler: Scheduler, limit_bytes: int) -> None:
        self._match_id, self._scheduler, self._limit_bytes = match_id, scheduler, limit_bytes
        self.groups: dict[Lens, _Group] = {}
        self._held: list[Message] = []
        """Those of an open window's claims."""

    def add(self, subscriber: Subscriber) -> None:
        group = self.groups.setdefault(subscriber.lens, _Group())
        if subscriber.lens.token_hash and len(group.players) < _PLAYERS_IN_A_GROUP:
            group.players[subscriber], subscriber.is_player = None, True
        else:
            group.crowd = group.crowd or Crowd(self._match_id, self._scheduler, self._limit_bytes)
            group.crowd.members[subscriber] = None

    def discard(self, subscriber: Subscriber) -> None:
        subscriber.is_player = False
        if (group := self.groups.get(subscriber.lens)) is not None:
            group.players.pop(subscriber, None)
            if group.crowd is not None:
                group.crowd.members.pop(subscriber, None)
                group.crowd = group.crowd if group.crowd.members else None
            if not group.players and group.crowd is None:
                del self.groups[subscriber.lens]

    def address(
        self,
        event: Appended,
        messages: list[Message],
        actor: Subscriber | None = None,
        result: bytes = b"",
    ) -> None:
        """Add a message for each subscriber. The actor's carries the result of its move."""
        seq = event.seq
        for lens, update in event.updates:
            group = self.groups[lens]
            for player in group.players:
                own = result if player is actor else b""
                messages.append((seq, player, wire.delivery(update, own)))
            if group.crowd is not None:
                messages.append((seq, group.crowd, wire.delivery(update)))
            if event.is_last or (event.unseated and lens in event.unseated):
                ending = _unseated() if lens in event.unseated else None
                messages += ((seq, to, ending) for to in (*group.players, group.crowd) if to)

    def send(self, messages: list[Message], released_seq: int) -> None:
        """They are of stored events. Any that viewers may not have yet are kept until they may."""
        if self._held:
            if self._held[0][0] > released_seq:
                self._held += messages
                return
            messages, self._held = self._held + messages, []
        for message in messages:
            seq, to, next_up = message
            if seq > released_seq:
                self._held.append(message)
            elif isinstance(to, Subscriber):
                to.deliver(next_up)
            else:
                to.deliver_at(seq, next_up)

    def fail_all(self, error: MatchError) -> None:
        groups, self.groups, self._held = self.groups, {}, []
        for group in groups.values():
            for player in group.players:
                player.abandon(error)
            if group.crowd is not None:
                group.crowd.deliver_at(sys.maxsize, error)


def _unseated() -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_TOKEN_INVALID, "Your token no longer has a seat in this match."
    )
