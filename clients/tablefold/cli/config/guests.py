"""The guests that this user is: one for each server and `--name`.

Each server has a private file like a match's file of tokens, and no other server is sent them.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.cli.config import tokens
from tablefold.cli.config.connection import connect_async
from tablefold.cli.failure import Failure
from tablefold.cli.terminal.output import note
from tablefold.client import DEFAULT_ADDRESS, AccessError
from tablefold.client.routes import Route

# A guest's token lasts a year.
_RENEW_AFTER_SECONDS = 30 * 86_400


class Guest(NamedTuple):
    name: str
    player_id: str
    token: str
    since_seconds: float


def _subjects(server: str | None) -> Iterator[str]:
    for address in (server or DEFAULT_ADDRESS).split(","):
        with suppress(ValueError):
            place = Route(address, None).address.lower()
            host, _, port = place.rpartition(":")
            yield f"guests at {'127.0.0.1' if host == 'localhost' else host}:{port}"


def known(server: str | None) -> list[Guest]:
    """Newest first. The server may no longer know them."""
    guests = []
    for subject in _subjects(server):
        for entry in tokens.entries(subject):
            with suppress(KeyError, TypeError, ValueError):
                name, player_id, token, since = (entry[field] for field in Guest._fields)
                guests.append(Guest(str(name), str(player_id), str(token), float(since)))
    newest: dict[str, Guest] = {}
    for guest in sorted(guests, key=lambda guest: -guest.since_seconds):
        newest.setdefault(guest.player_id, guest)
    return list(newest.values())


def seated_in(server: str | None, match: MatchInfo) -> dict[int, Guest]:
    by_id = {guest.player_id: guest for guest in known(server)}
    return {
        player.seat: by_id[player.player_id]
        for player in match.players
        if player.identity == match_pb2.IDENTITY_GUEST and player.player_id in by_id
    }


async def is_welcome(server: str | None, guest: Guest) -> bool:
    """Not once their token has expired, or the server has lost its data."""
    async with connect_async(server, player_token=guest.token) as client:
        try:
            await client.players.who_am_i()
        except AccessError as error:
            if error.reason != errors_pb2.ERROR_REASON_PLAYER_TOKEN_INVALID:
                raise
            return False
    return True


async def sign_in(server: str | None, name: str) -> str:
    """The token of the guest with this name, who is made if need be."""
    guest = next((each for each in known(server) if each.name == name), None)
    if guest and not await is_welcome(server, guest):
        guest = None
    if guest and time.time() < guest.since_seconds + _RENEW_AFTER_SECONDS:
        return guest.token
    async with connect_async(server, player_token=guest.token if guest else "") as client:
        try:
            fresh = await client.players.sign_in_as_guest()
        except AccessError as error:
            raise Failure(f"{error} Give its token with --player-token.") from None
    entry = Guest(name, fresh.player_id, fresh.player_token, time.time())._asdict()
    for subject in _subjects(server):
        if not tokens.append(subject, "guest", entry):
            note(f"To come back, you will need: --player-token {fresh.player_token}")
            break
    return fresh.player_token
