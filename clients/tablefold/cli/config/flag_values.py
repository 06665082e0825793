"""What the shared flags name, as the server knows it: kinds of event, games and bots."""

from collections.abc import Iterable

from tablefold._input.enums import enum_value
from tablefold._input.names import game_id_among, nearest
from tablefold.api.v1.event_pb2 import EventKind
from tablefold.api.v1.lobby_pb2 import GameInfo
from tablefold.api.v1.match_pb2 import BotLevel, BotSeat
from tablefold.cli.failure import WrongCall
from tablefold.client import Client


def event_kinds(names: Iterable[str]) -> frozenset[int]:
    every = (name for listed in names for name in listed.split(","))
    return frozenset(enum_value(EventKind.DESCRIPTOR, name, "--kind") for name in every)


def choose_game(games: Iterable[GameInfo], typed: str) -> GameInfo:
    by_id = {game.game: game for game in games}
    game_id = game_id_among(typed, by_id)
    if game_id not in by_id:
        raise WrongCall(
            f"There is no game '{game_id}'.{nearest(game_id, by_id)}"
            f" The games are: {', '.join(by_id)}."
        )
    return by_id[game_id]


def game_to_filter_by(client: Client, typed: str) -> str:
    """What `--game` names, as the server spells it. The server refuses a game that it lacks."""
    return typed and game_id_among(typed, [game.game for game in client.list_games()])


def bot_seat(level: str | None, reaction_seconds: float | None, seat: int = 0) -> BotSeat:
    named = BotLevel.Value(f"BOT_LEVEL_{level or 'sensible'}".upper())
    return BotSeat(seat=seat, level=named, reaction_seconds=reaction_seconds)
