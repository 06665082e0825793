"""The referee: what a game is written against, and a match as the fold of its log.

It has no I/O, clock or chance of its own. Only the names in `__all__` are public.
"""

from tablefold.api.v1.match_pb2 import Outcome
from tablefold.engine.audit import AuditReport, audit
from tablefold.engine.log.export_file import read_archive, write_archive
from tablefold.engine.log.records import Entry
from tablefold.engine.rules.audience import ALL, EVERYONE, NOBODY, SPECTATOR, Audience, only, sees
from tablefold.engine.rules.chance import Chance
from tablefold.engine.rules.context import Context
from tablefold.engine.rules.errors import MatchError, OptionError, Refused, UnknownFact
from tablefold.engine.rules.game import AnyGame, Figure, Game, Legal, Names, Ranged
from tablefold.engine.rules.options import Option, check_range
from tablefold.engine.rules.outcome import rank
from tablefold.engine.rules.prompts import Prompt
from tablefold.engine.rules.registry import find_game, installed_games
from tablefold.engine.rules.wording import counted, listed

__all__ = [
    "ALL",
    "EVERYONE",
    "NOBODY",
    "SPECTATOR",
    "AnyGame",
    "Audience",
    "AuditReport",
    "Chance",
    "Context",
    "Entry",
    "Figure",
    "Game",
    "Legal",
    "MatchError",
    "Names",
    "Option",
    "OptionError",
    "Outcome",
    "Prompt",
    "Ranged",
    "Refused",
    "UnknownFact",
    "audit",
    "check_range",
    "counted",
    "find_game",
    "installed_games",
    "listed",
    "only",
    "rank",
    "read_archive",
    "sees",
    "write_archive",
]
