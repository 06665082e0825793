"""The seats that a server plays: what its bots are shown, and when and how they move."""

import pickle
from typing import NamedTuple

from google.protobuf import any_pb2

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.log_pb2 import Command
from tablefold.api.v1.move_pb2 import Move
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.requests import BY_STAND_IN, key_of
from tablefold.engine.referee.table import PLAYING


class BotPlayer(NamedTuple):
    seat: int
    level: match_pb2.BotLevel.ValueType
    reaction_seconds: float | None
    is_asked: bool


class BotsTable(NamedTuple):
    """What the server's bots need to choose a move, in a form that another process can take."""

    game_id: str
    pickled_state: bytes
    seed: str
    played_seq: int
    """As the game numbers it."""
    players: list[BotPlayer]
    seats: int
    resigned: tuple[int, ...]
    clock_micros: int
    """At that event, as the game knows it."""


def moment(match: FoldedMatch) -> bytes:
    """What their choices depend on: the mark of the last event of play. Empty if they wait."""
    table = match.table
    if not table.has_bots or table.status != PLAYING:
        return b""
    return match.history.mark(table.played_seq)


def table_of(match: FoldedMatch) -> BotsTable:
    table = match.table
    players = [
        BotPlayer(number, seat.bot, seat.reaction_seconds, match.is_asked(number))
        for number, seat in table.seats.items()
        if seat.is_servers and not seat.resigned
    ]
    state = pickle.dumps(table.state, pickle.HIGHEST_PROTOCOL)
    seed, seats = table.chance_key.hex(), len(table.seats)
    played_seq = table.played_seq + match.seq_offset
    clock = match.history.clocks[table.played_seq - 1] + match.clock_offset
    return BotsTable(match.game.id, state, seed, played_seq, players, seats, table.resigned, clock)


def due_micros(match: FoldedMatch, seat: int, delay_micros: int) -> int | None:
    """When a bot's delay ends, unless it has made its claim. Only play restarts a delay."""
    if not match.table.seats[seat].is_servers:
        return None
    if match.history.requests.find(key_of(match.sender(seat), _request_id(match, seat))):
        return None
    last, played = match.last, match.history.clocks[match.table.played_seq - 1]
    return last.time_micros + played + delay_micros - last.clock_micros


def move_of(
    match: FoldedMatch, seat: int, action: any_pb2.Any, delay_micros: int
) -> Move | Command:
    seen = match.history.cursor(match.table.played_seq)
    move = Move(request_id=_request_id(match, seat), seen=seen, action=action)
    if type(match.codec.action(action)) in match.game.contested:
        move.reaction_micros = delay_micros
    return Command(move=move) if match.table.seats[seat].stood_in else move


def _request_id(match: FoldedMatch, seat: int) -> str:
    """Every server makes the same, so a bot's move applies once."""
    start = BY_STAND_IN if match.table.seats[seat].stood_in else "bot-"
    return f"{start}{match.released_seq}"
