"""What a call's headers say of its caller, and whether that lets them in."""

import hmac
from collections.abc import Collection, Mapping

from google.protobuf.descriptor import MethodDescriptor

from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.engine import MatchError
from tablefold.service.access import SignedIn
from tablefold.service.players.identities import Identities
from tablefold.service.rates import SharedAllowances
from tablefold.service.settings import Settings

CREDENTIALS = "player", "has_key", "is_operator"
"""What a handler can be told, by having a parameter of that name."""

_NEED_API_KEY = {"WatchMatches", "WatchResults"}
_CREATE, _LIST = {"CreateMatch", "ForkMatch", "Queue", "Rematch"}, {"ListMatches", "ListRatings"}
"""These need it too, but the operator can open them to verified players."""
_GUARDED = _NEED_API_KEY | _CREATE | _LIST


class Gate:
    def __init__(
        self, settings: Settings, identities: Identities, allowances: SharedAllowances
    ) -> None:
        self._settings, self._identities, self._allowances = settings, identities, allowances

    async def admit(
        self, method: MethodDescriptor, wanted: Collection[str], headers: Mapping[str, str]
    ) -> dict[str, object]:
        """Gives the credentials that the handler wants. The admin key opens every call."""
        settings, name, player = self._settings, method.name, None
        is_operator = has_key = False
        is_guarded = name in _GUARDED
        token = headers.get("tablefold-player-token")
        if token and (is_guarded or "player" in wanted):
            player = await self._identities.check(token.strip())
        admin_key = headers.get("tablefold-admin-key")
        if method.containing_service.name == "AdminService" or (
            is_guarded and admin_key is not None
        ):
            _require_admin_key(settings.admin_key, admin_key or "")
            is_operator = has_key = True
        elif is_guarded:
            has_key = _has_api_key(settings.api_key, headers.get("authorization", ""))
            if not has_key:
                self._admit_without_key(name, player)
        known = {"player": player, "has_key": has_key, "is_operator": is_operator}
        return {each: known[each] for each in wanted}

    def _admit_without_key(self, name: str, player: SignedIn | None) -> None:
        if name in _NEED_API_KEY or not self._settings.open_to_verified:
            raise no_api_key()
        if player is None or player.identity != match_pb2.IDENTITY_VERIFIED:
            raise no_api_key("Unless you are a verified player, this call")
        rates = self._allowances.rates
        # A ticket or a rematch is charged as a creation only if it comes to one.
        if name != "Queue":
            rate = rates.creates if name in ("CreateMatch", "ForkMatch") else rates.lists
            self._allowances.charge_now(rate, player.hashed)


def _has_api_key(expected: str, authorization: str) -> bool:
    """Everyone has it, on a server with none."""
    scheme, _, key = authorization.partition(" ")
    is_right = scheme.lower() == "bearer" and hmac.compare_digest(key.encode(), expected.encode())
    return is_right or not expected


def no_api_key(what: str = "This call") -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_API_KEY_INVALID,
        f"{what} needs the server's API key, sent as 'authorization: Bearer KEY'.",
    )


def _require_admin_key(expected: str, given: str) -> None:
    if not expected:
        why = "This server has no admin key. Its operator can start it with --admin-key."
    elif not given:
        why = "This call needs the server's admin key, sent as 'tablefold-admin-key: KEY'."
    elif not hmac.compare_digest(given.encode(), expected.encode()):
        why = "This call needs the server's admin key, and the one that was given is wrong."
    else:
        return
    raise MatchError(errors_pb2.ERROR_REASON_ADMIN_KEY_INVALID, why)
