"""The config of a game that may be only on the server, and the keys of the new match."""

from pathlib import Path

from google.protobuf.message import Message

from tablefold._input.names import installed_game
from tablefold._input.options import fill_config, read_options
from tablefold.api.v1.lobby_pb2 import CreateMatchResponse
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.cli.config import tokens
from tablefold.cli.config.flag_values import choose_game
from tablefold.cli.terminal.output import note, say, say_json, to_dict
from tablefold.cli.terminal.reports import note_passes
from tablefold.client import Client
from tablefold.engine import MatchError, counted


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


def announce(client: Client, created: CreateMatchResponse, *, as_json: bool) -> None:
    """Remember the tokens. Only the id goes to stdout, so that a script can capture it."""
    match, match_id = created.match, created.match.match_id
    is_kept = tokens.remember(match_id, "host", created.host_token)
    if as_json:
        say_json({"match_id": match_id} | to_dict(created, client.descriptor_pool))
        return
    say(match_id)
    if not is_kept:
        note(f"Host token: {created.host_token}")
    note_passes(created.spectator_token, {each.seat: each.code for each in created.invitations})
    if free := match.settings.players - len(match.players):
        note(f"{counted(free, 'seat')} free. Take one with: tablefold play {match_id}")
    if match.settings.host_starts:
        note(f"Start it with: tablefold host {match_id} start")
    note(f"Follow it with: tablefold watch {match_id}")
