"""The seats that the server plays.

A bot's next move and its time follow from the log alone, and are kept in the deadline index like
any deadline. So they are made once, by whichever server is there.
"""

import logging
from typing import NamedTuple

from google.protobuf.message import Message

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.move_pb2 import Move
from tablefold.bots import AnyBot, RandomBot, sensible_bot
from tablefold.engine import Chance, MatchError
from tablefold.engine.log.codec import pack
from tablefold.engine.present.position import legal_for, view_for
from tablefold.engine.referee.commands import execute
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.requests import key_of
from tablefold.engine.rules.errors import DamagedLog, GameFault
from tablefold.engine.rules.prompts import to_micros
from tablefold.service.runtime.transaction import Turn

log = logging.getLogger(__name__)


class BotMove(NamedTuple):
    due_micros: int
    seat: int
    sent: Move


class BotSeats:
    """One match's."""

    __slots__ = ("_mark", "_move")

    def __init__(self) -> None:
        self._mark = b""
        self._move: BotMove | None = None

    def plan(self, match: FoldedMatch) -> BotMove | None:
        if self._mark != match.mark:
            self._mark, self._move = match.mark, _next_move(match)
        return self._move

    def play(self, turn: Turn, now: int) -> bool:
        """Make the planned move if it is due. Gives whether that appended an event."""
        move = self.plan(turn.match)
        if move is None or move.due_micros > now:
            return False
        if _send(turn, move, now):
            return True
        # Whatever comes of another try, the same move must not be due again at once.
        self._move = None
        return _send(turn, _next_move(turn.match, at_random=True), now)


def _send(turn: Turn, move: BotMove | None, now: int) -> bool:
    turn.stage_last_move()
    match, before = turn.match, turn.match.seq
    try:
        if move is not None:
            execute(match, move.seat, move.sent, now)
    except GameFault as fault:
        turn.note_fault(fault)
    except DamagedLog:
        raise
    except MatchError:
        log.exception("A bot's move was not valid.", extra={"match_id": match.charter.match_id})
    turn.publish_since(before, now)
    return match.seq > before


def _next_move(match: FoldedMatch, *, at_random: bool = False) -> BotMove | None:
    """The move of the quickest bot. `at_random` gets past a bot whose choice was refused."""
    # Only play restarts a bot's delay, or a player who talked on would make it time out.
    seen, last = match.table.played_seq, match.last
    request_id = f"bot-{match.released_seq}"
    quickest = None
    for number, seat in match.table.seats.items():
        if not seat.bot or match.history.requests.find(key_of(seat.joined_seq, request_id)):
            continue
        try:
            chosen = _choose(match, number, at_random or seat.bot == match_pb2.BOT_LEVEL_RANDOM)
        except Exception:
            log.exception("A bot raised.", extra={"match_id": match.charter.match_id})
            return None if at_random else _next_move(match, at_random=True)
        if chosen is not None and (quickest is None or chosen[0] < quickest[0]):
            quickest = (*chosen, number)
    if quickest is None:
        return None
    delay, action, number = quickest
    seen_micros = last.time_micros - (last.clock_micros - match.history.clocks[seen - 1])
    move = Move(request_id=request_id, seen=match.history.cursor(seen), action=pack(action))
    if type(action) in match.game.contested:
        move.reaction_micros = delay
    return BotMove(seen_micros + delay, number, move)


def _choose(match: FoldedMatch, seat: int, at_random: bool) -> tuple[int, Message] | None:
    if not (legal := legal_for(match, seat)):
        return None
    bot: AnyBot = RandomBot() if at_random else sensible_bot(match.game.id)
    moment = match.table.chance_key.hex(), match.table.played_seq, seat
    chance = Chance.from_seed("bot", *moment)
    choice = bot.choose(seat, view_for(match, seat), legal, match.is_asked(seat), chance)
    if choice is None:
        return None
    # How many numbers the choice drew may depend on the bot's cards, which its delay must not.
    pace = Chance.from_seed("bot's delay", *moment)
    delay = bot.delay_seconds(choice, match.table.seats[seat].reaction_seconds, pace)
    return to_micros(delay), choice.action
