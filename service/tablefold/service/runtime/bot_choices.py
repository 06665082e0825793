"""What a worker process does for the server's bots."""

import pickle
from typing import NamedTuple

from google.protobuf.message import Message

from tablefold.api.v1 import match_pb2
from tablefold.bots.driver import Player, plans_at
from tablefold.engine import find_game
from tablefold.engine.match import BotsTable
from tablefold.search import find_bot
from tablefold.search.position import Position
from tablefold.search.thinking import think_over

_NAMES = {match_pb2.BOT_LEVEL_RANDOM: "random", match_pb2.BOT_LEVEL_SEARCH: "search"}


class Chosen(NamedTuple):
    """A bot's plan, with its action serialized."""

    delay_micros: int
    seat: int
    action_type: str
    action: bytes


def has_search(table: BotsTable) -> bool:
    return any(each.level == match_pb2.BOT_LEVEL_SEARCH for each in table.players)


def ways_to_choose(table: BotsTable) -> list[tuple[BotsTable, bool]]:
    """The arguments of `choose`, best first. A search that fails gives way to its guide."""
    if not has_search(table):
        return [(table, False), (table, True)]
    guides = [
        each._replace(level=match_pb2.BOT_LEVEL_SENSIBLE)
        if each.level == match_pb2.BOT_LEVEL_SEARCH
        else each
        for each in table.players
    ]
    return [(table, False), (table._replace(players=guides), False), (table, True)]


def choose(table: BotsTable, at_random: bool) -> list[Chosen]:
    """Quickest first."""
    players = [
        Player(
            each.seat,
            find_bot("random" if at_random else _NAMES.get(each.level, "sensible"), table.game_id),
            each.is_asked,
            each.reaction_seconds,
        )
        for each in table.players
    ]
    game, state = find_game(table.game_id), pickle.loads(table.pickled_state)
    position = Position(
        game, state, table.played_seq, table.seats, table.resigned, table.clock_micros
    )
    impulses = plans_at(game, state, players, table.seed, table.played_seq)
    plans = think_over(impulses, players, position, table.seed, table.played_seq, _no_history)
    return [
        Chosen(delay, seat, action.DESCRIPTOR.full_name, action.SerializeToString())
        for delay, seat, action in plans
    ]


def _no_history(seat: int) -> list[Message]:
    raise LookupError("A bot that the server plays has no history, as any server may take it over.")
