"""Who a JWT stands for: a verified player of the site's login, or a guest of the server's."""

import secrets
import time
from typing import Any

import jwt
from cachetools import TTLCache

from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.engine import MatchError
from tablefold.engine.log.hashes import player_hash
from tablefold.service.access import SignedIn
from tablefold.service.players.login_keys import LoginKeys
from tablefold.service.settings import Settings, has_login
from tablefold.service.store.site_secret import SiteSecret

LONGEST_PLAYER_ID = 255
_LONGEST_TOKEN = 8000
_GUESTS_ISSUER = "tablefold-guests"
_GUEST_SECONDS = 365 * 86_400
_TOKENS_KEPT, _KEPT_SECONDS = 10_000, 60
_SHARED_SECRET_ALGORITHMS = ["HS256", "HS384", "HS512"]
_WHY: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: "has expired",
    jwt.ImmatureSignatureError: "is not valid yet",
    jwt.InvalidAudienceError: "is for another audience",
    jwt.InvalidIssuerError: "is from another issuer",
    jwt.InvalidSignatureError: "has a wrong signature",
    jwt.InvalidAlgorithmError: "is not signed in the way that this server's login signs",
}


class Identities:
    def __init__(self, settings: Settings, secret: SiteSecret) -> None:
        self.keys = LoginKeys(settings.jwks) if settings.jwks else None
        self._settings, self._secret = settings, secret
        is_open = not (settings.api_key or has_login(settings))
        self._takes_guests = is_open if settings.guests is None else settings.guests
        self._checked: TTLCache[tuple[str, int], tuple[SignedIn, int]] = TTLCache(
            _TOKENS_KEPT, _KEPT_SECONDS
        )
        """With when each expires. A player sends the same token with every move."""

    async def check(self, token: str) -> SignedIn:
        if len(token) > _LONGEST_TOKEN:
            raise _refusal(f"has over {_LONGEST_TOKEN:,} characters")
        key = token, self.keys.version if self.keys else 0
        known = self._checked.get(key)
        if known is None or known[1] <= time.time():
            try:
                self._checked[key] = known = await self._verify(token)
            except jwt.MissingRequiredClaimError as error:
                raise _refusal(f"has no {error.claim}") from None
            except (jwt.PyJWTError, UnicodeError, OverflowError, TypeError) as error:
                raise _refusal(_WHY.get(type(error), "is not a well-formed JWT")) from None
        return known[0]

    async def sign_guest(self, player: SignedIn | None) -> tuple[str, str]:
        """A token and its id, which is the player's own if they are a guest already."""
        if not self._takes_guests:
            raise MatchError(
                errors_pb2.ERROR_REASON_NOT_ALLOWED,
                "This server takes no guests. Sign in with its site's login.",
            )
        player_id = f"guest-{secrets.token_hex(10)}"
        if player is not None and player.identity == match_pb2.IDENTITY_GUEST:
            player_id = player.player_id
        expiry = int(time.time()) + _GUEST_SECONDS
        claims = {"iss": _GUESTS_ISSUER, "aud": _GUESTS_ISSUER, "sub": player_id, "exp": expiry}
        return jwt.encode(claims, await self._secret.get(), "HS256"), player_id

    async def _verify(self, token: str) -> tuple[SignedIn, int]:
        settings = self._settings
        unchecked = jwt.decode_complete(token, options={"verify_signature": False})
        if unchecked["payload"].get("iss") == _GUESTS_ISSUER:
            if not self._takes_guests:
                raise _refusal("is a guest's, and this server takes no guests")
            secret, identity = await self._secret.get(), match_pb2.IDENTITY_GUEST
            claims = _claims(token, secret, ["HS256"], _GUESTS_ISSUER, _GUESTS_ISSUER)
        elif has_login(settings):
            identity = match_pb2.IDENTITY_VERIFIED
            claims = await self._logins_claims(token, unchecked["header"].get("kid"))
        else:
            raise _refusal("is not a guest's, and this server has no login")
        player_id, name = claims["sub"], claims.get("name") or claims.get("preferred_username")
        if not 0 < len(player_id) <= LONGEST_PLAYER_ID:
            raise _refusal(f"must have a sub of 1 to {LONGEST_PLAYER_ID} characters")
        name = name[: settings.max_name_chars] if isinstance(name, str) else ""
        hashed = player_hash(identity, player_id)
        shown = name.encode(errors="replace").decode()
        return SignedIn(identity, player_id, shown, hashed), int(claims["exp"])

    async def _logins_claims(self, token: str, key_id: object) -> dict[str, Any]:
        expected = self._settings.jwt_issuer, self._settings.jwt_audience
        if self.keys is None:
            return _claims(token, self._settings.jwt_secret, _SHARED_SECRET_ALGORITHMS, *expected)
        failure: Exception = _refusal("is signed by a key that the login doesn't publish")
        for key in await self.keys.keys_for(key_id):
            try:
                # The key decides the algorithm, and never the token.
                return _claims(token, key, [key.algorithm_name], *expected)
            except (jwt.InvalidSignatureError, jwt.InvalidAlgorithmError) as error:
                failure = error
        raise failure


def _claims(
    token: str, key: str | jwt.PyJWK, algorithms: list[str], issuer: str, audience: str
) -> dict[str, Any]:
    # A login's clock may be a little ahead, which would make a new token's `iat` look wrong.
    return jwt.decode(
        token,
        key,
        algorithms,
        {"require": ["exp", "sub", "iss", "aud"], "verify_iat": False},
        issuer=[issuer],
        audience=audience,
    )


def _refusal(why: str) -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_PLAYER_TOKEN_INVALID, f"The player's token {why}. Sign in again."
    )
