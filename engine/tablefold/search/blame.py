"""Someone's own bot, watched so that its mistakes are told from the game's."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from google.protobuf.message import Message

from tablefold.bots import AnyBot, Bot, Choice
from tablefold.engine import Chance, Legal
from tablefold.search.thinking import Situation, ThinkingBot

_MOST_FRAMES = 10


class BotFault(Exception):
    """Its text says what the bot did, and follows the bot's name."""

    def __init__(self, seat: int, deed: str) -> None:
        super().__init__(deed)
        self.seat = seat


def watched(bot: AnyBot, seat: int) -> AnyBot:
    return (_WatchedThinker if isinstance(bot, ThinkingBot) else _Watched)(bot, seat)


class _Watched(Bot[Message]):
    def __init__(self, bot: AnyBot, seat: int) -> None:
        self._bot, self._seat = bot, seat

    def choose(
        self, seat: int, view: Message, legal: Sequence[Legal], asked: bool, chance: Chance
    ) -> Choice | None:
        with self._blamed():
            choice = self._bot.choose(seat, view, legal, asked, chance)
        self._check("choose", choice, Choice, asked)
        if choice is not None:
            self._check("choose, as its Choice's action", choice.action, Message, True)
        return choice

    def delay_seconds(
        self, choice: Choice, reaction_seconds: float | None, chance: Chance
    ) -> float:
        with self._blamed():
            return self._bot.delay_seconds(choice, reaction_seconds, chance)

    def _check(self, method: str, answer: object, kind: type, is_needed: bool) -> None:
        if answer is None and is_needed:
            raise BotFault(self._seat, f"returned None from {method}, though play waits for it.")
        if answer is not None and not isinstance(answer, kind):
            given = type(answer).__name__
            raise BotFault(self._seat, f"returned {given} from {method}, not a {kind.__name__}.")

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            theirs = [frame for frame in frames if frame.filename != __file__][-_MOST_FRAMES:]
            lines = [*traceback.format_list(theirs), *traceback.format_exception_only(error)]
            raise BotFault(self._seat, f"raised an error:\n{''.join(lines).rstrip()}") from error


class _WatchedThinker(_Watched, ThinkingBot[Message]):
    def think(self, situation: Situation[Message]) -> Message | None:
        assert isinstance(self._bot, ThinkingBot)
        with self._blamed():
            action = self._bot.think(situation)
        self._check("think", action, Message, situation.asked)
        return action
