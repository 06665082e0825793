"""The tickets whose callers are on this server: it keeps them waiting, and looks for tables."""

import asyncio
import random
import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeAlias

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.lobby_pb2 import CreateMatchRequest
from tablefold.api.v1.match_pb2 import ARBITRATION_ARRIVAL, ARBITRATION_REACTION
from tablefold.engine import MatchError, find_game
from tablefold.service.players.grouping import groups_of
from tablefold.service.runtime.hub import Hub
from tablefold.service.scheduler import Steps
from tablefold.service.store.tickets import Answer, Plan, Ticket, Tickets, ticket_in

_TICK_SECONDS = 0.2
_RENEW_MICROS, _LEASE_MICROS = 3_000_000, 10_000_000
_HELD_AT_A_TIME, _MATCHED_AT_A_TIME = 200, 16

Listener: TypeAlias = Callable[[Answer | int], None]
"""It is told a ticket's answer, or how many are waiting for the same table."""
_Key: TypeAlias = tuple[bytes, str]


class Queue:
    def __init__(self, hub: Hub, tickets: Tickets) -> None:
        self._hub, self._tickets = hub, tickets
        self._held: dict[_Key, tuple[Ticket, set[Listener]]] = {}
        self._dropped: dict[_Key, Ticket] = {}
        self._decoded: dict[bytes, Ticket] = {}
        self._renewed_at = 0

    async def enter(self, ticket: Ticket, listener: Listener) -> Answer | None:
        key, now = _key_of(ticket), self._hub.clock.now()
        self._dropped.pop(key, None)
        [answer] = await self._tickets.hold([ticket], now, now + _LEASE_MICROS, are_new=True)
        if answer is None:
            self._held.setdefault(key, (ticket, set()))[1].add(listener)
        return answer

    def forget(self, ticket: Ticket, listener: Listener, *, has_hung_up: bool) -> None:
        """Unless its caller has hung up, the ticket keeps its place for the rest of its lease."""
        _, listeners = self._held.get(key := _key_of(ticket), (ticket, set()))
        listeners.discard(listener)
        if not listeners:
            self._held.pop(key, None)
            if has_hung_up:
                self._dropped[key] = ticket

    async def withdraw(self, player_hash: bytes, ticket_id: str) -> Answer:
        return await self._tickets.withdraw(player_hash, ticket_id, self._hub.clock.now())

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            with suppress(MatchError):
                while self._dropped:
                    await self._tickets.drop(self._dropped.popitem()[1], self._hub.clock.now())
                if self._held:
                    await self._tick()
                else:
                    self._decoded.clear()

    async def _tick(self) -> None:
        hub, now = self._hub, self._hub.clock.now()
        waiting = await hub.scheduler.run(self, self._decode(await self._tickets.waiting(now)))
        counts = Counter((each.game, each.seats) for each in waiting.values())
        # Another server may have games that this one lacks.
        ours = {(ticket.game, ticket.seats) for ticket, _ in self._held.values()}
        candidates = [each for each in waiting.values() if (each.game, each.seats) in ours]
        groups = await hub.scheduler.run(self, groups_of(candidates, now))
        for start in range(0, len(groups), _MATCHED_AT_A_TIME):
            plans = [self._plan(group) for group in groups[start : start + _MATCHED_AT_A_TIME]]
            await asyncio.gather(*map(self._tickets.match, plans))
        for ticket in (each for group in groups for each in group):
            del waiting[_key_of(ticket)]
        must_renew = now > self._renewed_at + _RENEW_MICROS
        unsure = [each for key, (each, _) in self._held.items() if must_renew or key not in waiting]
        await self._hold(unsure)
        if must_renew:
            self._renewed_at = now
        for ticket, listeners in self._held.values():
            for listener in listeners:
                listener(max(1, counts[ticket.game, ticket.seats]))

    async def _hold(self, tickets: Sequence[Ticket]) -> None:
        for start in range(0, len(tickets), _HELD_AT_A_TIME):
            some = tickets[start : start + _HELD_AT_A_TIME]
            some = [each for each in some if _key_of(each) in self._held]
            now = self._hub.clock.now()
            answers = await self._tickets.hold(some, now, now + _LEASE_MICROS, are_new=False)
            for ticket, answer in zip(some, answers, strict=True):
                if answer is not None:
                    for listener in self._held.pop(_key_of(ticket), (ticket, ()))[1]:
                        listener(answer)

    def _decode(self, stored: list[bytes]) -> Steps[dict[_Key, Ticket]]:
        known, self._decoded = self._decoded, {}
        for each in stored:
            self._decoded[each] = known.get(each) or ticket_in(each)
            yield None
        return {_key_of(ticket): ticket for ticket in self._decoded.values()}

    def _plan(self, group: list[Ticket]) -> Plan:
        game, seats = find_game(group[0].game), group[0].seats
        settings = match_pb2.MatchSettings(
            players=seats,
            turn_seconds=self._hub.settings.queue_turn_seconds,
            out_of_time=match_pb2.OUT_OF_TIME_FORFEIT,
            end_when_abandoned=True,
            # Strangers are at all distances from the server.
            arbitration=ARBITRATION_REACTION if game.contested else ARBITRATION_ARRIVAL,
            rated=len(group) == seats
            and all(each.identity == match_pb2.IDENTITY_VERIFIED for each in group),
        )
        order = random.sample(range(1, seats + 1), seats)
        request = CreateMatchRequest(
            game=game.id,
            settings=settings,
            bots=[match_pb2.BotSeat(seat=seat) for seat in order[len(group) :]],
            # Nobody is given it, so the match has no host.
            host_token=secrets.token_hex(16),
        )
        shuffled = random.sample(group, len(group))
        return Plan(request.SerializeToString(), shuffled, self._hub.clock.now())


def _key_of(ticket: Ticket) -> _Key:
    return ticket.player_hash, ticket.id
