"""A sensible M.A.D. player. Nukes are slow, so it plays by a forecast of who will fall when."""

from tablefold.bots.mad.bot import MadBot as MadBot
