"""Finding a game's own bot, through the `tablefold.bots` entry-point group."""

from functools import cache
from importlib.metadata import entry_points

from tablefold.bots.base import AnyBot, RandomBot


@cache
def sensible_bot(game_id: str) -> AnyBot:
    """The game's own bot, or the random one if it has none."""
    for entry in entry_points(group="tablefold.bots", name=game_id):
        bot: AnyBot = entry.load()()
        return bot
    return RandomBot()
