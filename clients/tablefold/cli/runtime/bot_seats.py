"""Bots that play as any client does: over gRPC, from views and legal actions."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress

from google.protobuf.message import Message

from tablefold.api.v1 import errors_pb2, event_pb2
from tablefold.api.v1.match_pb2 import LegalAction
from tablefold.api.v1.play_pb2 import Update
from tablefold.bots import AnyBot, RandomBot
from tablefold.bots.driver import Plan, Player, plan, quickest_first
from tablefold.client import AsyncClient, AsyncSubscription, CursorError, TablefoldError
from tablefold.engine import Legal, Ranged
from tablefold.engine.referee.table import PLAY_KINDS

# A hand that is this close behind the winner's is already moving, and loses the race.
TOO_LATE_TO_STOP_MICROS = 100_000
RETRY_SECONDS = 0.25
_RESTARTING = {*PLAY_KINDS, event_pb2.EVENT_KIND_RESUMED}
_NO_MORE_MOVES = errors_pb2.ERROR_REASON_MATCH_CLOSED, errors_pb2.ERROR_REASON_TOKEN_INVALID


class BotSeats:
    """Some seats of one match, all played by one kind of bot.

    After each event the quickest of them acts, so that with a seed they play alike at any pace.
    """

    def __init__(
        self, client: AsyncClient, bot: AnyBot, reaction_seconds: float | None, seed: int
    ) -> None:
        self._client = client
        self._bot = bot
        self._seed = seed
        usual = bot.reaction_seconds
        self._pace = 1 if reaction_seconds is None or not usual else reaction_seconds / usual
        self._tokens: dict[AsyncSubscription, str] = {}
        self._latest: dict[AsyncSubscription, Update] = {}
        self._contested: set[str] = set()
        """The types of action for which seats race."""
        self._played_seq, self._played_at = 0, 0.0
        """The last event of play, and when it came. Talk and the like don't restart a delay."""

    async def play(self, match_id: str, tokens: Sequence[str]) -> None:
        """Play until the match closes."""
        async with AsyncExitStack() as stack:
            for token in tokens:
                seat = await self._client.subscribe(match_id, token)
                self._tokens[await stack.enter_async_context(seat)] = token
            plans: list[Plan] = []
            timeout_seconds = None
            while True:
                try:
                    if not await self._receive(timeout_seconds):
                        return
                    since = self._played_at
                    plans = await self._plans(match_id, self._bot)
                except TimeoutError:
                    if plans:
                        timeout_seconds = None if await self._carry_out(plans) else RETRY_SECONDS
                        plans = []
                        continue
                    # Its choice was turned down, and nothing has changed. Any move is better.
                    since = time.monotonic()
                    plans = await self._plans(match_id, RandomBot())
                # Choosing takes longer with some hands, so it must not add to the delay.
                spent = time.monotonic() - since
                timeout_seconds = (
                    max(0, self._seconds(plans[0].delay_micros) - spent) if plans else None
                )

    async def _receive(self, timeout_seconds: float | None) -> bool:
        """Bring every seat to the newest event. No means that the match has closed."""
        lead, *others = self._tokens
        if not await self._next(lead, timeout_seconds):
            return False
        while lead.backlog:
            await self._next(lead)
        for seat in others:
            while seat in self._tokens and seat.cursor.seq < lead.cursor.seq:
                if not await self._next(seat):
                    return False
        return bool(self._tokens)

    async def _next(self, seat: AsyncSubscription, timeout_seconds: float | None = None) -> bool:
        if (update := await seat.receive(timeout_seconds)) is None:
            return False
        self._latest[seat], kind = update, update.event.kind
        if kind == event_pb2.EVENT_KIND_RESIGNED and not update.seat:
            # The host has removed this seat, and the others play on.
            del self._tokens[seat]
        if update.cursor.seq > self._played_seq and (kind in _RESTARTING or not self._played_seq):
            self._played_seq, self._played_at = update.cursor.seq, time.monotonic()
        return True

    async def _plans(self, match_id: str, bot: AnyBot) -> list[Plan]:
        return quickest_first([await self._plan(match_id, seat, bot) for seat in self._tokens])

    async def _plan(self, match_id: str, seat: AsyncSubscription, bot: AnyBot) -> Plan | None:
        update = self._latest[seat]
        listed: Sequence[LegalAction] = update.legal_actions.actions
        if update.legal_actions.next_page_token:
            every = self._client.list_legal_actions(match_id, self._tokens[seat])
            listed = []
            with suppress(CursorError):
                listed = [action async for action in every]
        if not listed:
            return None
        self._contested.update(each.action.TypeName() for each in listed if each.contested)
        asked = any(prompt.seat == seat.seat and not prompt.optional for prompt in update.prompts)
        legal = [self._unpack(action) for action in listed]
        return plan(Player(seat.seat, bot, asked), seat.view, legal, self._seed, self._played_seq)

    async def _carry_out(self, plans: list[Plan]) -> bool:
        """Make the quickest move, and those that race it. Gives whether it was accepted."""
        first, *others = plans
        is_accepted = await self._act(first)
        for other in others if self._is_contested(first) else ():
            behind_micros = other.delay_micros - first.delay_micros
            if self._is_contested(other) and behind_micros < TOO_LATE_TO_STOP_MICROS:
                await asyncio.sleep(self._seconds(behind_micros))
                await self._act(other)
        return is_accepted

    def _is_contested(self, move: Plan) -> bool:
        return move.action.DESCRIPTOR.full_name in self._contested

    def _seconds(self, delay_micros: int) -> float:
        """A delay at the bot's own pace, as it is at the pace that was asked for."""
        return delay_micros * self._pace / 1_000_000

    def _unpack(self, listed: LegalAction) -> Legal:
        action: Message = self._client.unpack(listed.action)
        for span in listed.ranges:
            return Ranged(action, span.field, span.min, span.max)
        return action

    async def _act(self, move: Plan) -> bool:
        seat = next(seat for seat in self._tokens if seat.seat == move.seat)
        while True:
            try:
                return (await seat.act(move.action)).HasField("accepted")
            except TablefoldError as error:
                if error.reason in _NO_MORE_MOVES:
                    return False
                if error.reason != errors_pb2.ERROR_REASON_RATE_LIMITED:
                    raise
            await asyncio.sleep(RETRY_SECONDS)
