"""The sensible bot for Technician, Magician, Soldier, Spy."""

from tablefold.bots.soldier_spy.bot import SoldierSpyBot as SoldierSpyBot
