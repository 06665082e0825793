"""Which seats have a subscription, on this server or another."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from tablefold.api.v1 import play_pb2
from tablefold.engine import MatchError
from tablefold.engine.match import Match
from tablefold.service.clock import Clock
from tablefold.service.scheduler import WRITE_SECONDS, Scheduler, Steps
from tablefold.service.store.presence import PresenceBoard
from tablefold.service.streams.subscriber import Subscriber

_TICK_SECONDS = 0.5
_RENEW_MICROS, _LIFE_MICROS = 3_000_000, 10_000_000
_MATCHES_AT_A_TIME = 500


class Presence:
    """It counts hashes of tokens and players, as seats can change hands and numbers."""

    def __init__(self, match_of: Callable[[str], Match | None], scheduler: Scheduler) -> None:
        self._match_of, self._scheduler = match_of, scheduler
        self._here: dict[str, Counter[bytes]] = {}
        self._changed: set[str] = set()
        self._watchers: dict[str, dict[Subscriber, list[int] | None]] = {}
        """Each with the seats that it was last sent."""
        self._elsewhere: dict[str, set[bytes]] = {}
        self._renewed_at = 0

    def arrive(self, subscriber: Subscriber) -> None:
        match_id = subscriber.match_id
        if hashed := subscriber.lens.token_hash:
            self._here.setdefault(match_id, Counter())[hashed] += 1
            self._changed.add(match_id)
        if subscriber.wants_presence:
            self._watchers.setdefault(match_id, {})[subscriber] = None

    def depart(self, subscriber: Subscriber) -> None:
        """For one that has arrived."""
        match_id = subscriber.match_id
        if hashed := subscriber.lens.token_hash:
            self._here[match_id] -= Counter([hashed])
            if not self._here[match_id]:
                del self._here[match_id]
            self._changed.add(match_id)
        if subscriber.wants_presence:
            del self._watchers[match_id][subscriber]
            if not self._watchers[match_id]:
                del self._watchers[match_id]

    async def run(self, board: PresenceBoard | None, clock: Clock) -> None:
        """A server that has its Redis to itself needs no board."""
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            if board is None:
                self._changed.clear()
            elif self._here or self._changed or self._watchers:
                with suppress(MatchError):
                    await self._exchange(board, clock)
            if self._watchers:
                await self._scheduler.run(self, self._send())

    async def _exchange(self, board: PresenceBoard, clock: Clock) -> None:
        unasked = iter(list(self._watchers))
        elsewhere: dict[str, set[bytes]] = {}
        must_renew = bool(self._here) and clock.now() > self._renewed_at + _RENEW_MICROS
        for _ in range(max(len(self._changed), len(self._watchers)) // _MATCHES_AT_A_TIME + 1):
            now, asked = clock.now(), list(islice(unasked, _MATCHES_AT_A_TIME))
            changed = list(islice(self._changed, _MATCHES_AT_A_TIME))
            if not (asked or changed or must_renew):
                break
            self._changed.difference_update(changed)
            changes = {each: list(self._here.get(each, ())) for each in changed}
            dies_at = now + _LIFE_MICROS if must_renew else None
            try:
                was_known, found = await board.exchange(changes, asked, now, dies_at)
            except MatchError:
                self._changed.update(changed)
                raise
            if must_renew:
                self._renewed_at, must_renew = now, False
            if not was_known:
                # It is new, or was taken for dead, and Redis has nothing of it.
                self._changed.update(self._here)
                self._renewed_at = self._renewed_at if dies_at else 0
            elsewhere.update(zip(asked, found, strict=True))
        self._elsewhere = elsewhere

    def _send(self) -> Steps[None]:
        for match_id, watchers in list(self._watchers.items()):
            yield None
            if (match := self._match_of(match_id)) is None:
                continue
            hashes = (*self._here.get(match_id, ()), *self._elsewhere.get(match_id, ()))
            seats = sorted(set(map(match.seat_of, hashes)) - {0})
            if behind := [each for each, sent in watchers.items() if sent != seats]:
                presence = play_pb2.Presence(seats=seats)
                delivery = play_pb2.Delivery(presence=presence).SerializeToString()
                for subscriber in behind:
                    if subscriber in watchers:
                        watchers[subscriber] = seats
                        subscriber.send_now(delivery)
                        yield WRITE_SECONDS
