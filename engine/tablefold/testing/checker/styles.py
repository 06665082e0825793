"""How the seats of a checked match play. The seed decides, so a failure can be had again."""

import logging
from functools import cache

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.bots import AnyBot, RandomBot, any_of, sensible_bot
from tablefold.engine import Chance
from tablefold.engine.present.position import legal_for, view_for
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.prompts import to_micros
from tablefold.testing.checker.report import CheckFailed, Law
from tablefold.testing.checker.steps import Step, playing, time_left

log = logging.getLogger(__name__)

TURN_SECONDS = 30
_STEPS_TO_A_TIMEOUT = 25
_STEPS_TO_A_WHIM = 8
"""Among a bot's moves, one in this many is random, to reach what the bot would never do."""
_LATER_RESIGNATIONS = 3
"""After the first, seats resign at the rate of this many in a match's length."""


class Style(Struct, frozen=True):
    name: str
    moves: bool = True
    bot: bool = False
    timeouts: bool = False
    resignations: bool = False

    @property
    def turn_seconds(self) -> int:
        return TURN_SECONDS if self.timeouts else 0


RANDOM = Style("random play")
_DEFAULTS = Style("defaults only", moves=False, timeouts=True)
_ROUGH = Style("random play with timeouts and resignations", timeouts=True, resignations=True)
_SLOW = Style("random play with timeouts", timeouts=True)
_BOT = Style("the game's bot, with random moves", bot=True)
_SLOW_BOT = Style("the game's bot, with random moves and timeouts", bot=True, timeouts=True)
_ROUGH_BOT = Style("the game's bot, with resignations", bot=True, timeouts=True, resignations=True)

# From seed 1. The first five differ the most, for the sake of short runs.
_STYLES = (_ROUGH, _SLOW_BOT, _DEFAULTS, RANDOM, _ROUGH_BOT, _BOT, _SLOW, _BOT, _ROUGH, _SLOW_BOT)


def style_of(seed: int) -> Style:
    return _STYLES[(seed - 1) % len(_STYLES)]


@cache
def bot_of(game_id: str) -> AnyBot:
    try:
        return sensible_bot(game_id)
    except ImportError as error:
        log.warning("The bot of %s fails to load, so its share is random play: %s", game_id, error)
        return RandomBot()


class Players:
    """Chooses each step of one match.

    Given the `length`, in `moments`, that the match has if nobody resigns, it has someone resign.
    """

    def __init__(self, style: Style, seed: int, length: int = 0) -> None:
        self._style, self._length = style, length
        self._chance = Chance.from_seed("players", seed)
        self._first_resignation = 1 + length * self._chance.below(100) // 100
        self.moments = 0
        """How many times a seat could have moved."""

    def next_step(self, match: FoldedMatch) -> Step:
        style, chance, left = self._style, self._chance, time_left(match)
        if left == 0 or match.table.outcome is not None:
            return Step()
        self.moments += 1
        if self._someone_resigns():
            return Step(chance.choice(playing(match)))
        # A far deadline is an idle timer or the like, and waiting for it would cut the match short.
        is_near = left is not None and left <= to_micros(TURN_SECONDS)
        dawdles = style.timeouts and is_near and not chance.below(_STEPS_TO_A_TIMEOUT)
        if style.moves and not dawdles:
            move = self._bots_move(match) or self._random_move(match)
            delay = chance.between(50_000, 800_000)
            if move is not None and (left is None or delay < left):
                return Step(*move, delay)
        if left is None:
            who = "No seat can act" if style.moves else "No prompt has a default to take"
            raise CheckFailed(Law.ENDS, f"{who} and no timer is running, but there is no outcome.")
        return Step()

    def _someone_resigns(self) -> bool:
        if not self._length or self.moments < self._first_resignation:
            return False
        is_first = self.moments == self._first_resignation
        return is_first or self._chance.below(self._length) < _LATER_RESIGNATIONS

    def _random_move(self, match: FoldedMatch) -> tuple[int, Message] | None:
        for seat in self._chance.shuffled(playing(match)):
            if legal := legal_for(match, seat):
                return seat, any_of(legal, self._chance)
        return None

    def _bots_move(self, match: FoldedMatch) -> tuple[int, Message] | None:
        chance = self._chance
        if not self._style.bot or not chance.below(_STEPS_TO_A_WHIM):
            return None
        bot = bot_of(match.game.id)
        for seat in chance.shuffled(playing(match)):
            if legal := legal_for(match, seat):
                view, asked = view_for(match, seat), match.is_asked(seat)
                if (choice := bot.choose(seat, view, legal, asked, chance)) is not None:
                    return seat, choice.action
        return None
