"""A site's login, as a test plays it."""

import time

import jwt

from tablefold.api.v1 import players_pb2

SECRET, ISSUER, AUDIENCE = "a secret that the site and the server share", "the site", "tablefold"
LOGIN = {"jwt_secret": SECRET, "jwt_issuer": ISSUER, "jwt_audience": AUDIENCE}
LOGIN_FLAGS = ("--jwt-secret", SECRET, "--jwt-issuer", ISSUER, "--jwt-audience", AUDIENCE)


def token_of(player_id, key=SECRET, algorithm="HS256", headers=None, **claims):
    """A claim of None is left out."""
    claims = {"sub": player_id, "iss": ISSUER, "aud": AUDIENCE, "exp": time.time() + 3600} | claims
    return jwt.encode({k: v for k, v in claims.items() if v is not None}, key, algorithm, headers)


def bearing(token):
    return [("tablefold-player-token", token)]


def signed_in(player_id, **claims):
    """The headers of a verified player."""
    return bearing(token_of(player_id, **claims))


async def as_guest(wire):
    guest = await wire.players.SignInAsGuest(players_pb2.SignInAsGuestRequest())
    return bearing(guest.player_token)


async def who(wire, metadata):
    return await wire.players.WhoAmI(players_pb2.WhoAmIRequest(), metadata=metadata)
