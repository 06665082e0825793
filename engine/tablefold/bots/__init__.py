"""Players that see only a view and the legal actions. Only the names in `__all__` are public."""

from tablefold.bots.base import AnyBot, Bot, Choice, RandomBot, action_of, any_of, with_number
from tablefold.bots.registry import sensible_bot

__all__ = [
    "AnyBot",
    "Bot",
    "Choice",
    "RandomBot",
    "action_of",
    "any_of",
    "sensible_bot",
    "with_number",
]
