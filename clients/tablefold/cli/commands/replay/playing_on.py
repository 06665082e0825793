"""Forking the match that was being browsed, and sitting down at the fork."""

from tablefold.cli.commands.play.joining import remember_seat
from tablefold.cli.commands.play.seat import Seat
from tablefold.cli.commands.play.sitting import play_seat
from tablefold.cli.commands.play.table import play_at_table
from tablefold.cli.commands.replay.seating import FRIEND, Seating
from tablefold.cli.commands.replay.source import Replay
from tablefold.cli.config.connection import connect_async
from tablefold.cli.config.flag_values import bot_seat, game_info
from tablefold.cli.failure import Failure
from tablefold.cli.runtime.own_server import own_server
from tablefold.cli.terminal.output import note
from tablefold.cli.terminal.reports import note_passes, server_flag


async def play_on(
    replay: Replay,
    seating: Seating,
    server: str | None,
    player_token: str | None,
    *,
    has_server: bool,
) -> None:
    """A file needs no server: it gets one for this command alone."""
    bots = [bot_seat(level, None, seat) for seat, level in seating.bot_levels.items()]
    async with (
        connect_async(server, player_token=player_token) if has_server else own_server() as client
    ):
        fork = await client.fork_match(
            *replay.as_parent(), seq=seating.seq, redeal=seating.redeal, bots=bots
        )
        match_id, own = fork.match.match_id, seating.own_seat
        if any(player.seat == own for player in fork.match.players):
            await client.abort_match(match_id, fork.host_token)
            raise Failure(f"Seat {own} is out of play at event {seating.seq}. Choose another.")
        game = await game_info(client, fork.match.game)
        joined = await client.join_match(match_id, seat=own)
        seat = Seat(
            client,
            game,
            match_id,
            joined.token,
            is_temporary=not has_server,
            host_token=fork.host_token,
        )
        if has_server:
            remember_seat(seat)
            note_passes(fork.spectator_token, {})
        if FRIEND in seating.words.values():
            note(f"Your friends join with: tablefold play {match_id}{server_flag(server)}")
        await play_seat(seat, play_at_table, server)
