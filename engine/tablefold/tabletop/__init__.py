"""A whole game in one file, with no .proto: declare its parts and actions, and write its rules.

Facts, secrecy, views, text, the layout and what bots need all follow from those. Only the names in
`__all__` are public.
"""

from tablefold.tabletop.actions import Action, Timer, action, race, sealed, timer
from tablefold.tabletop.choices import several
from tablefold.tabletop.dice import Dice, SeatDice
from tablefold.tabletop.game import Tabletop
from tablefold.tabletop.grid import Grid
from tablefold.tabletop.mistakes import RulesError
from tablefold.tabletop.options import Option
from tablefold.tabletop.pieces import CARDS, Card, Piece, Seat, Square, Suit, Token
from tablefold.tabletop.values import Score, SeatValue, Value
from tablefold.tabletop.zones import Pieces, SeatZone, Zone

__all__ = [
    "CARDS",
    "Action",
    "Card",
    "Dice",
    "Grid",
    "Option",
    "Piece",
    "Pieces",
    "RulesError",
    "Score",
    "Seat",
    "SeatDice",
    "SeatValue",
    "SeatZone",
    "Square",
    "Suit",
    "Tabletop",
    "Timer",
    "Token",
    "Value",
    "Zone",
    "action",
    "race",
    "sealed",
    "several",
    "timer",
]
