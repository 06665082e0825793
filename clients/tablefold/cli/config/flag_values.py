"""What the shared flags name, as the server knows it: kinds of event, games, parts and bots."""

import re
from collections.abc import Iterable

from tablefold._input.enums import enum_value
from tablefold._input.names import game_id_among, nearest
from tablefold.api.v1.event_pb2 import EventKind
from tablefold.api.v1.lobby_pb2 import GameInfo
from tablefold.api.v1.match_pb2 import BotLevel, BotSeat
from tablefold.api.v1.play_pb2 import Partition
from tablefold.cli.config.connection import connect
from tablefold.cli.failure import WrongCall
from tablefold.client import AsyncClient

_MOST_PARTS = 1024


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


async def game_info(client: AsyncClient, game_id: str) -> GameInfo:
    """The client also learns the game's messages."""
    await client.load_types()
    return choose_game([game async for game in client.list_games()], game_id)


def game_to_filter_by(server: str | None, typed: str) -> str:
    """What `--game` names, as the server spells it. The server refuses a game that it lacks."""
    if not typed:
        return ""
    # A client of its own, since one that has had an answer waits a minute for a missing database.
    with connect(server) as client:
        return game_id_among(typed, [game.game for game in client.list_games()])


def partition_from(typed: str | None) -> Partition | None:
    """Equal parts come out equal, however they were numbered. The whole is `None`."""
    if typed is None:
        return None
    parts = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", typed)
    index, count = map(int, parts.groups()) if parts else (0, 0)
    if not (1 <= count <= _MOST_PARTS and index <= count):
        raise WrongCall(
            f"--partition takes I/N, such as 2/4, and not {typed[:100]!r}. N is from 1 to"
            f" {_MOST_PARTS}, and I is from 0 to N."
        )
    return Partition(index=index % count, count=count) if count > 1 else None


def bot_seat(level: str | None, reaction_seconds: float | None, seat: int = 0) -> BotSeat:
    named = BotLevel.Value(f"BOT_LEVEL_{level or 'sensible'}".upper())
    return BotSeat(seat=seat, level=named, reaction_seconds=reaction_seconds)
