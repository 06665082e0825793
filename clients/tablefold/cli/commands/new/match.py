"""The config of a game that may be only on the server."""

from pathlib import Path

from google.protobuf.message import Message

from tablefold._input.names import installed_game
from tablefold._input.options import fill_config, read_options
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.cli.config.flag_values import choose_game
from tablefold.client import Client
from tablefold.engine import MatchError


def options_for(
    client: Client, game_id: str, pairs: list[str] | None, file: Path | None
) -> tuple[str, Message, MatchSettings]:
    """The game's proper id, with the config and settings that were asked for."""
    try:
        game = installed_game(game_id)
    except MatchError:
        info = choose_game(list(client.list_games()), game_id)
        client.load_types()
        config: Message = client.message_type(info.config_type)()
        return info.game, config, fill_config(config, None, pairs, file)
    return game.id, *read_options(game, pairs, file)
