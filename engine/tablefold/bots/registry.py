"""Finding a game's own bot, through the `tablefold.bots` entry-point group."""

from functools import cache

from tablefold.bots.base import AnyBot, RandomBot
from tablefold.engine.rules.plugins import first_named

GROUP = "tablefold.bots"


@cache
def sensible_bot(game_id: str) -> AnyBot:
    """The game's own bot, or the random one if it has none."""
    entry = first_named(GROUP, game_id)
    bot: AnyBot = entry.load()() if entry else RandomBot()
    return bot
