"""One caller's wait in the queue, and the making of the match that it ends in."""

import asyncio
import secrets
from collections.abc import AsyncGenerator
from contextlib import suppress

from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.api.v1.lobby_pb2 import CreateMatchRequest
from tablefold.api.v1.log_pb2 import Command
from tablefold.api.v1.players_pb2 import QueueRequest, QueueResponse
from tablefold.engine import MatchError, check_range, find_game
from tablefold.engine.log.hashes import token_hash
from tablefold.engine.rules.prompts import to_micros
from tablefold.service.access import SignedIn
from tablefold.service.api import checks
from tablefold.service.api.creating import FreshDeal
from tablefold.service.api.open_streams import Reader
from tablefold.service.archive.rating_fold import Strength
from tablefold.service.players.queue import Queue
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.transaction import Transaction
from tablefold.service.statuses import server_full
from tablefold.service.store.tickets import ID_CHARACTERS, Answer, Plan, Ticket

_LONGEST_WAIT_FOR_BOTS = 86_400
# After that its other players have given up, or it was played and has been deleted.
_PLAN_LASTS_MICROS = 120_000_000
_TRY_AGAIN_SECONDS = 0.5
_NO_ROOM = errors_pb2.ERROR_REASON_STORE_FULL, errors_pb2.ERROR_REASON_SERVER_FULL


def ticket_id(request_id: str) -> str:
    return token_hash(request_id).hex()[:ID_CHARACTERS]


class TicketReader(Reader):
    def __init__(
        self, request: QueueRequest, player: SignedIn, hub: Hub, queue: Queue, *, has_key: bool
    ) -> None:
        super().__init__()
        checks.check_joiner(request.name, request.entropy, hub.settings)
        game = find_game(request.game)
        self._seats = request.players or game.min_players
        check_range("players", self._seats, game.min_players, game.max_players)
        check_range("bots_after_seconds", request.bots_after_seconds, 0, _LONGEST_WAIT_FOR_BOTS)
        self._request, self._player, self._hub, self._queue = request, player, hub, queue
        self._ticket: Ticket | None = None
        self._answer: Answer | None = None
        self._waiting, self._has_key, self._is_charged = 1, has_key, False

    def close(self) -> None:
        allowances = self._hub.allowances
        if self._is_charged and not isinstance(self._answer, Plan):
            allowances.refund_now(allowances.rates.creates, self._player.hashed)
        if self._ticket is not None:
            has_hung_up = self._answer is None and self._failure is None
            self._queue.forget(self._ticket, self._note, has_hung_up=has_hung_up)

    async def frames(self) -> AsyncGenerator[QueueResponse]:
        if not self._has_key:
            allowances = self._hub.allowances
            allowances.charge_now(allowances.rates.creates, self._player.hashed)
            self._is_charged = True
        self._ticket = await self._make_ticket()
        self._answer = await self._queue.enter(self._ticket, self._note)
        if isinstance(self._answer, Plan):
            planned = self._answer.tickets[0]
            if (planned.game, planned.seats) != (self._ticket.game, self._ticket.seats):
                self._answer = "reused"
        while self._answer is None:
            if self._failure is not None:
                raise self._failure
            self._woken.clear()
            if self._owes_frame:
                self._owes_frame = False
                yield QueueResponse(waiting=self._waiting)
            else:
                await self._woken.wait()
        while (word := await self._try_last_word(self._answer)) is None:
            yield QueueResponse(waiting=1)
            await asyncio.sleep(_TRY_AGAIN_SECONDS)
        yield word

    async def _try_last_word(self, answer: Answer) -> QueueResponse | None:
        """A caller who was refused for want of room would think that they had no match."""
        try:
            return await last_word(self._hub, answer, self._player)
        except MatchError as error:
            if not isinstance(answer, Plan) or error.reason not in _NO_ROOM:
                raise
            return None

    def _note(self, news: Answer | int) -> None:
        if not isinstance(news, int):
            self._answer = news
            self._woken.set()
        elif news != self._waiting:
            self._waiting = news
            self.heartbeat()

    async def _make_ticket(self) -> Ticket:
        request, player, strength = self._request, self._player, Strength()
        archive = self._hub.around.archive
        if archive is not None and player.identity == match_pb2.IDENTITY_VERIFIED:
            # While the database is away, everyone is a newcomer.
            with suppress(MatchError):
                strength = await archive.strength_of((request.game, player.player_id))
        now, takes_bots = self._hub.clock.now(), request.HasField("bots_after_seconds")
        return Ticket(
            player_hash=player.hashed,
            id=ticket_id(request.request_id or secrets.token_hex(16)),
            game=request.game,
            seats=self._seats,
            identity=player.identity,
            player_id=player.player_id,
            name=player.name or request.name,
            entropy=request.entropy,
            strength=strength.mean,
            since_micros=now,
            bots_micros=now + to_micros(request.bots_after_seconds) if takes_bots else None,
        )


async def last_word(hub: Hub, answer: Answer, player: SignedIn) -> QueueResponse:
    """Whoever first learns of a plan makes its match, with every player in one append."""
    if answer == "full":
        raise server_full("tickets in the queue")
    if answer == "reused":
        raise MatchError(
            errors_pb2.ERROR_REASON_REQUEST_ID_REUSED,
            "That request id is a ticket's for another game or number of seats. Make a new one.",
        )
    if not isinstance(answer, Plan):
        return QueueResponse()
    creation = FreshDeal(CreateMatchRequest.FromString(answer.request), hub.settings)

    def work(transaction: Transaction, now: int) -> QueueResponse:
        if transaction.found is None:
            if now > answer.made_micros + _PLAN_LASTS_MICROS:
                raise MatchError(
                    errors_pb2.ERROR_REASON_UNKNOWN_MATCH,
                    "That ticket's match was never made, or is gone. Queue with a new request id.",
                )
            creation.run(transaction, now)
            for ticket in answer.tickets:
                transaction.decide(0, _join(ticket), now)
        match = transaction.match
        return QueueResponse(match=match.info(), seat=match.seat_of(player.hashed))

    return await hub.command(creation.match_id, work)


def _join(ticket: Ticket) -> Command:
    identity = match_pb2.Identity.ValueType(ticket.identity)
    player = match_pb2.Player(name=ticket.name, player_id=ticket.player_id, identity=identity)
    return Command(join=Command.Join(player=player, entropy=ticket.entropy))
