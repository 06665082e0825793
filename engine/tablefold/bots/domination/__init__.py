"""A sensible player of Domination, with any card set."""

from tablefold.bots.domination.bot import DominationBot as DominationBot
