"""Creating a match: its bots, the config of a game that may be only on the server, and its keys."""

from pathlib import Path

from google.protobuf.message import Message

from tablefold._input.names import installed_game
from tablefold._input.options import fill_config, read_options
from tablefold.api.v1.lobby_pb2 import CreateMatchResponse
from tablefold.api.v1.match_pb2 import BotLevel, BotSeat, MatchSettings
from tablefold.cli.commands.games.listing import choose_game
from tablefold.cli.config import tokens
from tablefold.cli.terminal.output import note, say, say_json, to_dict
from tablefold.client import Client
from tablefold.engine import MatchError, counted


def bot_seat(level: str | None, reaction_seconds: float | None, seat: int = 0) -> BotSeat:
    named = BotLevel.Value(f"BOT_LEVEL_{level or 'sensible'}".upper())
    return BotSeat(seat=seat, level=named, reaction_seconds=reaction_seconds)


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


def note_passes(spectator_token: str, codes_by_seat: dict[int, str]) -> None:
    """What the host has to hand on to others."""
    if spectator_token:
        note(f"Spectator token: {spectator_token}")
    for seat, code in codes_by_seat.items():
        note(f"Invitation for seat {seat}: {code}")
