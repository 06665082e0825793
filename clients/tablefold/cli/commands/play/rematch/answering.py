"""Answering for the seat that this user had."""

from tablefold.cli.commands.play.joining import remember_seat
from tablefold.cli.commands.play.seat import Seat
from tablefold.cli.commands.play.sitting import frontend_if_wanted, play_seat
from tablefold.cli.config.connection import connect_async
from tablefold.cli.config.flag_values import game_info
from tablefold.cli.config.own_seats import Player, as_seated_guest, own_token
from tablefold.cli.failure import Failure
from tablefold.cli.terminal.output import note, say, say_json, to_dict
from tablefold.cli.terminal.reports import say_seated, server_flag


async def answer(
    server: str | None,
    api_key: str | None,
    match_id: str,
    player: Player,
    *,
    declines: bool,
    as_json: bool,
) -> None:
    frontend = None if declines else frontend_if_wanted(player, as_json=as_json)
    player = await as_seated_guest(server, match_id, player)
    async with connect_async(server, api_key, player_token=player.player_token) as client:
        token = await own_token(client, match_id, player)
        game = await game_info(client, (await client.get_match(match_id)).match.game)
        if declines:
            declined = await client.players.decline_rematch(match_id, token)
            rematch = declined.match
            if rematch.players and (not rematch.HasField("outcome") or rematch.outcome.standings):
                raise Failure(f"Too late: the rematch has started, as {rematch.match_id}.")
            if as_json:
                say_json({"match_id": rematch.match_id} | to_dict(declined, client.descriptor_pool))
            else:
                say("The rematch is declined.")
            return
        agreed = await client.players.agree_to_rematch(match_id, token)
        if agreed.match.HasField("outcome"):
            raise Failure(f"That rematch is over. {agreed.match.outcome.text}")
        seat = Seat(client, game, match_id, token, is_temporary=False).at_rematch(agreed.match)
        remember_seat(seat)
        if frontend is not None:
            await play_seat(seat, frontend, server)
            return
        say_seated(agreed, server, client.descriptor_pool, as_json=as_json)
        if not as_json and len(agreed.match.players) < agreed.match.settings.players:
            note(f"The others agree with: tablefold rematch {match_id}{server_flag(server)}")
