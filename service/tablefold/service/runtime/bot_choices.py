"""What a worker process does for the server's bots."""

import pickle
from typing import NamedTuple

from tablefold.bots import RandomBot, sensible_bot
from tablefold.bots.driver import Player, plans_at
from tablefold.engine import find_game
from tablefold.engine.match import BotsTable


class Chosen(NamedTuple):
    """A bot's plan, with its action serialized."""

    delay_micros: int
    seat: int
    action_type: str
    action: bytes


def choose(table: BotsTable, at_random: bool) -> list[Chosen]:
    """Quickest first."""
    players = (
        Player(
            each.seat,
            RandomBot() if at_random or each.is_random else sensible_bot(table.game_id),
            each.is_asked,
            each.reaction_seconds,
        )
        for each in table.players
    )
    game, state = find_game(table.game_id), pickle.loads(table.pickled_state)
    return [
        Chosen(delay, seat, action.DESCRIPTOR.full_name, action.SerializeToString())
        for delay, seat, action in plans_at(game, state, players, table.seed, table.played_seq)
    ]
