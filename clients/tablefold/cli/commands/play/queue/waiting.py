"""The wait in the queue, and leaving it."""

import asyncio
from dataclasses import dataclass

from rich.console import Console

from tablefold.api.v1.lobby_pb2 import GameInfo
from tablefold.api.v1.players_pb2 import QueueResponse
from tablefold.cli.commands.play.seat import Seat
from tablefold.cli.commands.play.sitting import frontend_if_wanted, play_seat
from tablefold.cli.config import guests
from tablefold.cli.config.connection import connect_async
from tablefold.cli.config.flag_values import game_info
from tablefold.cli.config.own_seats import Player
from tablefold.cli.failure import Failure
from tablefold.cli.terminal.output import note
from tablefold.cli.terminal.reports import say_seated
from tablefold.client import AsyncClient, MatchStateError

_IN_DOUBT = "The server did not answer. Look for a new match with: tablefold matches --mine"


@dataclass(frozen=True)
class Ticket:
    game_id: str
    players: int
    bots_after_seconds: float | None


async def queue_up(
    server: str | None, api_key: str | None, ticket: Ticket, player: Player, *, as_json: bool
) -> None:
    frontend = frontend_if_wanted(player, as_json=as_json)
    player_token = player.player_token or await guests.sign_in(server, player.name)
    async with connect_async(server, api_key, player_token=player_token) as client:
        game = await game_info(client, ticket.game_id)
        try:
            found = await _wait(client, game, ticket, player.name)
        except asyncio.CancelledError:
            # A second cancel has cut the withdrawal short.
            is_sure = _cancels() == 1
            note("You have left the queue." if is_sure else _IN_DOUBT)
            raise
        except MatchStateError as error:
            hint = "" if player.player_token else " To be two players, give each a --name."
            raise Failure(f"{error}{'' if error.reason else hint}") from None
        if _cancels():
            note("Too late to leave the queue: the match has started.")
        if frontend is None or _cancels():
            say_seated(found, server, client.descriptor_pool, as_json=as_json)
            if _cancels():
                raise asyncio.CancelledError
        else:
            seat = Seat(client, game, found.match.match_id, "", is_temporary=False)
            await play_seat(seat, frontend, server)


def _cancels() -> int:
    task = asyncio.current_task()
    return task.cancelling() if task else 0


async def _wait(client: AsyncClient, game: GameInfo, ticket: Ticket, name: str) -> QueueResponse:
    seats, is_announced = ticket.players or game.min_players, False
    after = ticket.bots_after_seconds
    bots = "" if after is None else f" Bots fill it after {after:g} s."
    spinner = Console(stderr=True).status("")

    def show(waiting: int) -> None:
        nonlocal is_announced
        spinner.update(f"{waiting:,} in the queue, with you. Ctrl-C leaves it.")
        if not is_announced:
            is_announced = True
            note(f"Waiting for a table of {seats} at {game.game}.{bots}")
            if spinner.console.is_terminal:
                spinner.start()

    try:
        return await client.players.queue(
            game.game, name, players=seats, bots_after_seconds=after, on_waiting=show
        )
    finally:
        spinner.stop()
