"""Games with no server: a simulator, and bots that think with it. Only `__all__` is public."""

from tablefold.search.bot import SearchBot
from tablefold.search.lookup import find_bot
from tablefold.search.simulator import Simulator
from tablefold.search.thinking import Situation, ThinkingBot

__all__ = ["SearchBot", "Simulator", "Situation", "ThinkingBot", "find_bot"]
