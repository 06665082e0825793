"""`play GAME`: making a match with bots, on a server of its own unless one is named."""

from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from google.protobuf.message import Message

from tablefold._input.game_files import is_game_file
from tablefold._input.names import installed_game
from tablefold._input.options import fill_config
from tablefold.api.v1.lobby_pb2 import GameInfo
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.cli.commands.play.joining import join, remember_token
from tablefold.cli.commands.play.seat import Seat
from tablefold.cli.commands.play.sitting import frontend_for, play_seat
from tablefold.cli.config import tokens
from tablefold.cli.config.connection import connect_async
from tablefold.cli.config.flag_values import bot_seat, game_info
from tablefold.cli.config.own_seats import Player
from tablefold.cli.failure import WrongCall
from tablefold.cli.terminal.reports import note_passes
from tablefold.client import AsyncClient
from tablefold.engine import counted, installed_games


@dataclass(frozen=True)
class NewMatch:
    game_id: str
    bots: int | None
    bot_level: str | None
    bot_delay: float | None
    options: list[str] | None
    config_file: Path | None
    seed: int | None


async def play_game(server: str | None, api_key: str | None, new: NewMatch, player: Player) -> None:
    frontend = frontend_for(player)
    if is_game_file(new.game_id):
        new = replace(new, game_id=installed_game(new.game_id).id)
    async with AsyncExitStack() as stack:
        if server:
            client = connect_async(server, api_key, player_token=player.player_token)
            await stack.enter_async_context(client)
        else:
            from tablefold.cli.runtime.own_server import own_server

            installed_game(new.game_id)
            client = await stack.enter_async_context(own_server())
        await play_seat(
            await _create(client, new, player, is_temporary=not server), frontend, server
        )


async def _create(
    client: AsyncClient, new: NewMatch, player: Player, *, is_temporary: bool
) -> Seat:
    game = await game_info(client, new.game_id)
    config: Message = client.message_type(game.config_type)()
    installed = next((each for each in installed_games() if each.id == game.game), None)
    settings = fill_config(config, installed, new.options, new.config_file)
    bot_seats = _seat_bots(game, settings, new.bots, player.seat)
    if is_temporary:
        if len(bot_seats) + 1 < settings.players:
            raise WrongCall("Nobody else could join this match. Give more --bots, or --server.")
        settings.invitation_only = settings.host_starts = False
    bots = [bot_seat(new.bot_level, new.bot_delay, seat) for seat in bot_seats]
    created = await client.create_match(
        game.game, config=config, settings=settings, seed=new.seed, bots=bots
    )
    match_id = created.match.match_id
    codes = {each.seat: each.code for each in created.invitations}
    token = await join(client, match_id, player, codes.pop(player.seat or 1, ""))
    if not is_temporary:
        tokens.remember(match_id, "host", created.host_token)
        remember_token(match_id, token)
        note_passes(created.spectator_token, codes)
    return Seat(
        client, game, match_id, token, is_temporary=is_temporary, host_token=created.host_token
    )


def _seat_bots(game: GameInfo, settings: MatchSettings, bots: int | None, own: int) -> list[int]:
    """Settle the number of players, and give the highest seats but the player's to the bots."""
    if not settings.players:
        settings.players = game.min_players if bots is None else bots + 1
        if not game.min_players <= settings.players <= game.max_players:
            counts = dict.fromkeys([str(game.min_players - 1), str(game.max_players - 1)])
            raise WrongCall(f"For {game.game}, --bots must be {' to '.join(counts)}, not {bots}.")
    players = settings.players
    if own > players or (bots or 0) >= players:
        wanted = f"no seat {own}" if own > players else f"no room for you and {bots} bots"
        raise WrongCall(f"A match of {counted(players, 'player')} has {wanted}.")
    highest = min(players, game.max_players)
    return [seat for seat in range(highest, 0, -1) if seat != (own or 1)][:bots]
