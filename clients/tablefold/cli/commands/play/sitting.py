"""Playing a seat to the end, on the full screen or in lines, and then any rematch."""

from collections.abc import Awaitable, Callable

from tablefold.cli.commands.play.joining import remember_seat, take_seat
from tablefold.cli.commands.play.seat import Seat
from tablefold.cli.config import guests, tokens
from tablefold.cli.config.connection import connect_async
from tablefold.cli.config.own_seats import Player, as_seated_guest
from tablefold.cli.failure import Failure, WrongCall
from tablefold.cli.terminal import has_terminal
from tablefold.cli.terminal.output import note
from tablefold.cli.terminal.reports import server_flag
from tablefold.cli.terminal.spectating import say_result
from tablefold.client import UnavailableError

Frontend = Callable[[Seat], Awaitable[None]]


async def play_match(
    server: str | None, api_key: str | None, match_id: str, player: Player
) -> None:
    frontend = frontend_for(player)
    player = await as_seated_guest(server, match_id, player)
    async with connect_async(server, api_key, player_token=player.player_token) as client:
        await play_seat(await take_seat(client, match_id, player), frontend, server)


def frontend_for(player: Player) -> Frontend:
    """It is loaded before the seat is taken, since that may start a real-time game."""
    if player.in_lines or not has_terminal():
        from tablefold.cli.commands.play.lines import play_in_lines

        return play_in_lines
    from tablefold.cli.commands.play.table import play_at_table

    return play_at_table


def frontend_if_wanted(player: Player, *, as_json: bool) -> Frontend | None:
    """For a command that gets a seat, and whose caller may be a script that only wants the id."""
    if as_json and player.in_lines:
        raise WrongCall("--json prints the match and exits, so it can't go with --lines.")
    return frontend_for(player) if player.in_lines or (has_terminal() and not as_json) else None


async def play_seat(seat: Seat, frontend: Frontend, server: str | None) -> None:
    """Play the match, and then each rematch that the player agrees to."""
    seat.server_flag = server_flag(server)
    try:
        await frontend(seat)
        while seat.rematch is not None:
            say_result(seat.now.match)
            remember_seat(seat := seat.at_rematch(seat.rematch))
            await frontend(seat)
    except UnavailableError as error:
        if seat.is_temporary:
            raise
        raise Failure(f"{error}\n{_way_back(seat, server)}") from None
    if seat.now.is_over:
        say_result(seat.now.match)
    elif not (seat.is_temporary or seat.is_given_up):
        note(_way_back(seat, server))


def _way_back(seat: Seat, server: str | None) -> str:
    own = [*tokens.recall_all(seat.match_id, "seat"), *guests.seated_in(server, seat.now.match)]
    has_several = len(own) > 1
    which = f" --seat {seat.now.seat}" if has_several and seat.now.seat else ""
    kept = "The match is paused, and your" if tokens.is_left_paused(seat.match_id) else "Your"
    return f"{kept} seat is kept. Come back with: {seat.command}{which}"
