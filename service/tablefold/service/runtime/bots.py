"""The seats that the server plays.

A bot's next move and its time follow from the log alone, and are kept in the deadline index like
any deadline. So they are made once, by whichever server is there.
"""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import BrokenExecutor

from google.protobuf import any_pb2

from tablefold.api.v1.move_pb2 import MoveResult
from tablefold.engine import MatchError
from tablefold.engine.match import BotsTable, Match
from tablefold.engine.rules.errors import DamagedLog
from tablefold.service.runtime.bot_choices import Chosen, choose, has_search, ways_to_choose
from tablefold.service.runtime.surroundings import Surroundings
from tablefold.service.runtime.transaction import Transaction
from tablefold.service.statuses import as_match_error
from tablefold.service.workers import Workers

log = logging.getLogger(__name__)

# Until a choice is known, its match is due after this, in case this server stops meanwhile.
_THINKING_MICROS = 1_000_000
_RETRY_SECONDS = 1


class Bots:
    """One match's. Choices are for one moment of play, and those that come too late are dropped."""

    __slots__ = ("_choices", "_moment", "_refused_at", "_thinking", "_was_random")

    def __init__(self) -> None:
        self._moment = self._refused_at = b""
        self._choices: list[Chosen] = []
        self._was_random = False
        self._thinking: asyncio.Task[None] | None = None

    def due_micros(self, match: Match, now: int) -> int | None:
        if not (moment := match.bots_moment):
            return None
        if moment != self._moment:
            return now + _THINKING_MICROS
        return found[0] if (found := self._next(match)) else None

    def think(self, match: Match, around: Surroundings, on_ready: Callable[[], None]) -> None:
        """Start to, if play has moved on."""
        moment = match.bots_moment
        if moment and moment != self._moment and self._thinking is None:
            match_id, table = match.charter.match_id, match.bots_table()
            workers = around.searchers if has_search(table) else around.workers
            thinking = self._think(match_id, table, moment, workers, on_ready)
            self._thinking = asyncio.create_task(thinking)

    def stop(self) -> None:
        if self._thinking is not None:
            self._thinking.cancel()
            self._thinking = None

    def play(self, transaction: Transaction, now: int) -> bool:
        """Make the next move if it is due. Gives whether that appended an event."""
        match = transaction.match
        if not self._moment or match.bots_moment != self._moment:
            return False
        if (found := self._next(match)) is None or found[0] > now:
            return False
        chosen, before = found[1], match.seq
        url = f"type.googleapis.com/{chosen.action_type}"
        try:
            move = match.bot_move(
                chosen.seat, any_pb2.Any(type_url=url, value=chosen.action), chosen.delay_micros
            )
            verdict = transaction.decide(chosen.seat, move, now).verdict
            if isinstance(verdict, MoveResult) and verdict.HasField("refused"):
                extra = {"match_id": match.charter.match_id}
                log.error("A bot's move was refused: %s", verdict.refused.reason, extra=extra)
        except DamagedLog:
            raise
        except MatchError as error:
            told = as_match_error(error, match.charter.match_id)
            log.error("A bot's move failed: %s", told, extra={"match_id": match.charter.match_id})
        if match.seq == before:
            # Any move is better than none, but the same must not be due again at once.
            self._choices = []
            if not self._was_random:
                self._refused_at, self._moment = self._moment, b""
        return match.seq > before

    def _next(self, match: Match) -> tuple[int, Chosen] | None:
        for chosen in self._choices:
            if (due := match.bot_due_micros(chosen.seat, chosen.delay_micros)) is not None:
                return due, chosen
        return None

    async def _think(
        self,
        match_id: str,
        table: BotsTable,
        moment: bytes,
        workers: Workers,
        on_ready: Callable[[], None],
    ) -> None:
        choices: list[Chosen] = []
        ways = ways_to_choose(table)
        for seated, at_random in ways[-1:] if moment == self._refused_at else ways:
            try:
                choices = await workers.run(choose, seated, at_random)
                break
            except BrokenExecutor:
                log.exception("A bot has no worker process.", extra={"match_id": match_id})
                if at_random:
                    await asyncio.sleep(_RETRY_SECONDS)
                    moment = b""
            except Exception:
                log.exception("A bot raised.", extra={"match_id": match_id})
        self._moment, self._choices, self._was_random = moment, choices, at_random
        self._thinking = None
        on_ready()
