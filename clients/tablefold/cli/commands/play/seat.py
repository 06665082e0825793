"""One player's place in a match: what they have been shown, and the moves that they send."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from google.protobuf.message import Message

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.event_pb2 import Event
from tablefold.api.v1.lobby_pb2 import GameInfo
from tablefold.api.v1.match_pb2 import Cursor, LegalAction, MatchInfo
from tablefold.api.v1.move_pb2 import MoveResult
from tablefold.api.v1.play_pb2 import Update
from tablefold.cli.commands.play.menu import Offer
from tablefold.cli.commands.play.pausing import Pause
from tablefold.cli.config import tokens
from tablefold.cli.terminal.drawing import names_of, needs_layout
from tablefold.cli.terminal.layouts import Elements
from tablefold.client import AsyncClient, AsyncSubscription, CursorError, TablefoldError


@dataclass(frozen=True)
class Moment:
    """The table after one event, with all that the seat may do."""

    update: Update = field(default_factory=Update)
    match: MatchInfo = field(default_factory=MatchInfo)
    view: Message | None = None
    offers: Sequence[Offer] = ()
    layout: Elements = field(default_factory=dict)
    """Only for a game with no drawing of its own."""
    elements: Elements = field(default_factory=dict)
    """The layout, whichever drawing the game has."""

    @property
    def seat(self) -> int:
        return self.update.seat

    @property
    def is_lobby(self) -> bool:
        return self.match.status == match_pb2.MATCH_STATUS_LOBBY

    @property
    def is_paused(self) -> bool:
        return self.match.status == match_pb2.MATCH_STATUS_PAUSED

    @property
    def asked(self) -> frozenset[tuple[str, int]]:
        """Each prompt of the seat's that play is waiting for."""
        mine = (each for each in self.update.prompts if each.seat == self.seat)
        return frozenset((each.kind, each.opened_seq) for each in mine if not each.optional)

    @property
    def is_stood_in(self) -> bool:
        return any(each.stood_in and each.seat == self.seat for each in self.match.players)

    @property
    def is_over(self) -> bool:
        return self.match.HasField("outcome")


class Seat:
    def __init__(
        self,
        client: AsyncClient,
        game: GameInfo,
        match_id: str,
        token: str,
        *,
        is_temporary: bool,
        host_token: str = "",
    ) -> None:
        self.game = game
        self.match_id = match_id
        self.is_temporary = is_temporary
        """The match ends with this process, so there is no coming back to it."""
        self.token = token
        """Empty for a seat that is held by signing in."""
        self.server_flag = ""
        self.rematch_of = ""
        self.rematch: MatchInfo | None = None
        """Set once the player has agreed to one."""
        self.is_given_up = False
        self.now = Moment()
        self.events: list[Event] = []
        self.host_token = host_token or tokens.recall(match_id, "host")
        self.pause = Pause(client, match_id, self.host_token, is_temporary=is_temporary)
        self._client = client
        self._subscription: AsyncSubscription
        self._server_ahead_seconds = 0.0
        self._awaited_seq = 0

    @property
    def command(self) -> str:
        """What joins this match, or comes back to it."""
        return f"tablefold play {self.match_id}{self.server_flag}"

    async def follow(self, on_change: Callable[[], object]) -> None:
        """Keep `now` and `events` current, until the match closes."""
        updates = await self._client.subscribe(
            self.match_id,
            self.token,
            after=Cursor(),
            with_presence=True,
            with_layout=True,  # Prompts have their words only with one.
        )
        self._subscription, is_live = updates, False
        async with updates:
            async for update in updates:
                if update.HasField("event"):
                    self.events.append(update.event)
                    if is_live and not updates.backlog:
                        self._server_ahead_seconds = update.event.time_micros / 1e6 - time.time()
                is_live = updates.caught_up
                has_table = update.HasField("view") or updates.view is None
                if not is_live or not has_table or updates.backlog:
                    continue
                try:
                    offers = [Offer(each, self._unpack(each)) for each in await self._all(update)]
                except CursorError:
                    continue  # A newer update is on its way.
                drawn = updates.layout if needs_layout(self.game.game) else {}
                self.now = Moment(
                    update, updates.match, updates.view, offers, drawn, updates.layout
                )
                on_change()

    async def _all(self, update: Update) -> Sequence[LegalAction]:
        if not update.legal_actions.next_page_token:
            return update.legal_actions.actions
        picks = update.HasField("layout")
        actions = self._client.list_legal_actions(self.match_id, self.token, with_picks=picks)
        return [each async for each in actions]

    def _unpack(self, legal: LegalAction) -> Message:
        action: Message = self._client.unpack(legal.action)
        return action

    @property
    def is_connected(self) -> bool:
        return not self.now.seat or self._subscription.connected

    @property
    def present_seats(self) -> frozenset[int] | None:
        return self._subscription.present_seats if self.now.seat else None

    def at_rematch(self, rematch: MatchInfo) -> "Seat":
        seat = Seat(
            self._client,
            self.game,
            rematch.match_id,
            self.token,
            is_temporary=self.is_temporary,
            host_token=self.host_token,
        )
        seat.rematch_of, seat.server_flag = self.match_id, self.server_flag
        return seat

    async def look_at_rematch(self) -> MatchInfo:
        return (await self._client.players.get_rematch(self.match_id, self.token)).match

    async def answer_rematch(self, *, agrees: bool) -> MatchInfo:
        players = self._client.players
        answer = players.agree_to_rematch if agrees else players.decline_rematch
        match = (await answer(self.match_id, self.token)).match
        if agrees and not match.HasField("outcome"):
            self.rematch = match
        return match

    def seconds_until(self, deadline_micros: int) -> float:
        """By the server's clock, which ours may not agree with."""
        return max(0, deadline_micros / 1e6 - time.time() - self._server_ahead_seconds)

    # Each of these gives what went wrong as a sentence, or else nothing.

    async def act(self, action: Message, seen: Moment) -> str:
        return await self._verdict(self._subscription.act(action, seen=seen.update))

    async def talk(self, text: str) -> str:
        return await self._verdict(self._subscription.talk(text))

    async def resign(self) -> str:
        return await self._verdict(self._subscription.resign())

    async def come_back(self) -> str:
        return await self._verdict(self._subscription.come_back())

    async def give_up_seat(self) -> None:
        """In the lobby, free it for someone else."""
        await self._subscription.close()
        await self._client.leave_match(self.match_id, self.token)
        self.is_given_up = True

    async def _verdict(self, sent: Awaitable[MoveResult]) -> str:
        try:
            result = await sent
        except TablefoldError as error:
            return error.message
        decided_seq = result.accepted.seq or result.race_lost.winning_seq
        self._awaited_seq = max(self._awaited_seq, decided_seq)
        if result.HasField("race_lost"):
            lost = result.race_lost
            winner = names_of(self.now.match).get(lost.winning_seat, "The table")
            if lost.winning_seat == self.now.seat:
                winner = "Your last move"
            return f"Too late: {winner} got there first, by {lost.margin_micros / 1000:,.0f} ms."
        return f"Refused: {result.refused.message}" if result.HasField("refused") else ""

    @property
    def is_behind(self) -> bool:
        """A move has its verdict, and `now` does not show it yet."""
        return self.now.update.cursor.seq < self._awaited_seq
