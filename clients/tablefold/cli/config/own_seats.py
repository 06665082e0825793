"""Which seat of a match is this user's: by a token, by signing in, or as one of their guests."""

from dataclasses import dataclass, replace
from typing import TypeVar

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.cli.config import guests, tokens
from tablefold.cli.config.connection import connect_async
from tablefold.cli.failure import Failure, WrongCall
from tablefold.client import AccessError, AsyncClient
from tablefold.engine import listed
from tablefold.engine.referee.names import is_shown_as

T = TypeVar("T")


@dataclass(frozen=True)
class Player:
    """Who asks to play, and how."""

    name: str = ""
    seat: int = 0
    invitation: str = ""
    token: str = ""
    in_lines: bool = False
    player_token: str = ""


async def as_seated_guest(server: str | None, match_id: str, player: Player) -> Player:
    """Signed in as this user's guest who has the seat that they ask for, if there is one."""
    if player.player_token or player.token or not guests.known(server):
        return player
    async with connect_async(server) as client:
        match = (await client.get_match(match_id)).match
    seated = guests.seated_in(server, match).items()
    asked_for = {seat: guest for seat, guest in seated if _is_asked_for(player, match, seat)}
    return replace(player, player_token=only_one(asked_for).token) if asked_for else player


async def own_token(client: AsyncClient, match_id: str, player: Player) -> str:
    """The token of the seat that this user has, which is empty if signing in is enough."""
    if player.token or (await client.get_match(match_id)).seat:
        return player.token
    if kept := await remembered_seats(client, match_id, player):
        return only_one(kept)
    raise Failure(f"You have no such seat in match {match_id}. Give --token or --player-token.")


async def remembered_seats(client: AsyncClient, match_id: str, player: Player) -> dict[int, str]:
    """The token of each of this user's seats that fits what they ask for."""
    kept = {}
    for token in tokens.recall_all(match_id, "seat"):
        try:
            found = await client.get_match(match_id, token)
        except AccessError as error:
            if error.reason != errors_pb2.ERROR_REASON_TOKEN_INVALID:
                raise
            continue
        # Whoever signs in as one player must not be shown the hand of another who did.
        is_anothers = player.player_token and any(
            each.identity for each in found.match.players if each.seat == found.seat
        )
        if found.seat and not is_anothers and _is_asked_for(player, found.match, found.seat):
            kept[found.seat] = token
    return kept


def _is_asked_for(player: Player, match: MatchInfo, seat: int) -> bool:
    name = next((each.name for each in match.players if each.seat == seat), "")
    return player.seat == seat if player.seat else is_shown_as(player.name, name)


def only_one(kept: dict[int, T]) -> T:
    """People may share an account, and a guess would show one of them another's hand."""
    if len(kept) > 1:
        seats = listed(str(seat) for seat in sorted(kept))
        raise WrongCall(f"You have seats {seats} in this match. Say which, with --seat.")
    return next(iter(kept.values()))
