"""Finding a game's own bot, through the `tablefold.bots` entry-point group."""

from functools import cache

from tablefold.bots.base import AnyBot, RandomBot
from tablefold.engine.rules.plugins import claims_in, first_of

GROUP = "tablefold.bots"


@cache
def sensible_bot(game_id: str) -> AnyBot:
    """The game's own bot, or the random one if it has none."""
    if game_id not in claims_in(GROUP):
        return RandomBot()
    bot: AnyBot = first_of(GROUP, game_id).load()()
    return bot
