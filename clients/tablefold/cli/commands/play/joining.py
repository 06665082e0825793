"""Taking a seat in a match, or coming back to one, and remembering its token."""

from tablefold.api.v1 import match_pb2
from tablefold.cli.commands.play.seat import Seat
from tablefold.cli.config import tokens
from tablefold.cli.config.flag_values import game_info
from tablefold.cli.config.own_seats import Player, only_one, remembered_seats
from tablefold.cli.failure import Failure
from tablefold.cli.terminal.output import note
from tablefold.client import AsyncClient, MatchStateError


async def take_seat(client: AsyncClient, match_id: str, player: Player) -> Seat:
    """The seat that this user already has, if it is the one that they ask for, or a new one."""
    found = await client.get_match(match_id, player.token)
    if player.token and not found.seat:
        raise Failure("That token has no seat. Leave it out to take a free one.")
    match, token = found.match, player.token
    if not found.seat:
        kept = await remembered_seats(client, match_id, player)
        # An invitation may be for a second seat, or be the one that was used before.
        is_invited = player.invitation and match.settings.invitation_only
        is_another = is_invited or player.player_token
        if kept and not (is_another and match.status == match_pb2.MATCH_STATUS_LOBBY):
            token = only_one(kept)
        else:
            try:
                token = await join(client, match_id, player, player.invitation)
            except MatchStateError:
                if not kept:
                    raise
                token = only_one(kept)
    remember_token(match_id, token)
    return Seat(client, await game_info(client, match.game), match_id, token, is_temporary=False)


async def join(client: AsyncClient, match_id: str, player: Player, code: str) -> str:
    joined = await client.join_match(match_id, player.name, seat=player.seat, invitation_code=code)
    return joined.token


def remember_seat(seat: Seat) -> None:
    if not seat.is_temporary:
        remember_token(seat.match_id, seat.token)
        if seat.host_token and not tokens.recall(seat.match_id, "host"):
            tokens.remember(seat.match_id, "host", seat.host_token)


def remember_token(match_id: str, token: str) -> None:
    is_new = token and token not in tokens.recall_all(match_id, "seat")
    if is_new and not tokens.remember(match_id, "seat", token):
        note(f"To come back, you will need: --token {token}")
