"""Finding a bot by the name that a person types."""

import pkgutil
import sys
from functools import cache

from tablefold.bots import AnyBot, Bot, RandomBot, sensible_bot
from tablefold.bots.registry import GROUP
from tablefold.engine import OptionError, find_game
from tablefold.engine.rules.game import require_resampling
from tablefold.engine.rules.plugins import claims_in, first_named
from tablefold.engine.rules.registry import installed_ids
from tablefold.engine.rules.wording import plain
from tablefold.search.bot import MOST_STEPS, SearchBot


def find_bot(name: str, game_id: str) -> AnyBot:
    """`sensible`, `random`, `search`, `search:STEPS`, an entry point's name, or `module:Class`."""
    kind, colon, rest = name.partition(":")
    if name == "sensible":
        return sensible_bot(game_id)
    if name == "random":
        return RandomBot()
    if kind == "search" and not rest.isidentifier():
        if colon and not (rest.isdecimal() and len(rest) < 20):
            raise OptionError(f"search:STEPS takes a whole number from 1 to {MOST_STEPS:,}.")
        require_resampling(find_game(game_id))
        return SearchBot(sensible_bot(game_id), int(rest) if colon else None)
    if colon:
        return _made(name, name)
    # One that has a game's id for its name is that game's sensible bot.
    others = [each for each in claims_in(GROUP) if each == game_id or each not in installed_ids()]
    if name not in others or (entry := first_named(GROUP, name)) is None:
        known = ", ".join(["sensible", "random", "search", *sorted(set(others) - {game_id})])
        raise OptionError(
            f"There is no bot '{plain(name[:100])}' for {game_id}. Give one of {known},"
            " or module:Class."
        )
    return _made(name, f"{entry.module}:{entry.attr}")


def _made(name: str, path: str) -> AnyBot:
    shown = plain(name[:100])
    _look_in_current_folder()
    try:
        bot = pkgutil.resolve_name(path)()
    except (Exception, SystemExit) as error:
        raise OptionError(f"The bot {shown} fails to load: {plain(repr(error))}.") from error
    if not isinstance(bot, Bot):
        raise OptionError(f"{shown} is not a subclass of tablefold.bots.Bot.")
    return bot


@cache
def _look_in_current_folder() -> None:
    """Last, so that a file there can't stand in for an installed module."""
    sys.path.append("")
