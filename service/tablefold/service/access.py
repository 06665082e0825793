"""A match's tokens, and what each lets its holder see and do."""

import base64
import hashlib
import hmac
import secrets
from typing import NamedTuple

from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.api.v1.match_pb2 import Viewer
from tablefold.engine import ALL, SPECTATOR, MatchError
from tablefold.engine.log.hashes import is_player_hash, token_hash
from tablefold.engine.match import Match, removed
from tablefold.engine.rules.errors import invalid

# 22 characters of base64 hold 128 bits.
_TOKEN_LENGTHS = range(22, 257)


def own_or_new_token(token: str, field: str) -> str:
    if token and len(token) not in _TOKEN_LENGTHS:
        raise invalid(
            f"{field} must be 22 to 256 characters that hold 128 random bits, or empty to get one."
        )
    return token or secrets.token_urlsafe(18)


def derive(host_token: str, *purpose: str) -> bytes:
    """What a retried call must get again, though only hashes are stored, comes from its token."""
    return hmac.digest(host_token.encode(), "\0".join(purpose).encode(), hashlib.sha256)


def derive_token(host_token: str, *purpose: str) -> str:
    return derive(host_token, *purpose)[:16].hex()


def derive_match_id(host_token: str, request_id: str) -> str:
    """80 bits, so that an unlisted match can't be guessed."""
    return base64.b32encode(derive(host_token, "match", request_id)[:10]).decode().lower()


class SignedIn(NamedTuple):
    """The player whom a call's JWT stands for."""

    identity: match_pb2.Identity.ValueType
    player_id: str
    name: str
    hashed: bytes


def hash_of(token: str, player: SignedIn | None = None) -> bytes:
    """What a match knows the caller by. A request's own token comes before who is signed in."""
    if token:
        return token_hash(token)
    return b"" if player is None else player.hashed


def require_player(player: SignedIn | None) -> SignedIn:
    if player is None:
        raise MatchError(
            errors_pb2.ERROR_REASON_SIGN_IN_REQUIRED,
            "This call is for a player who is signed in. Send their JWT as"
            " 'tablefold-player-token: TOKEN'.",
        )
    return player


class Caller(NamedTuple):
    seat: int = 0
    is_host: bool = False
    may_watch: bool = True


def identify(match: Match, hashed: bytes) -> Caller:
    """A wrong token is an error even where none is needed, so that a mistake can't pass unseen."""
    role, match_id = match.role_of(hashed), match.charter.match_id
    if role.seat or role.is_host or role.is_spectator:
        return Caller(role.seat, role.is_host)
    if role.was_removed:
        raise removed(match_id)
    if not hashed or is_player_hash(hashed):
        return Caller(may_watch=match.charter.settings.spectators == match_pb2.SPECTATORS_ANYONE)
    raise MatchError(
        errors_pb2.ERROR_REASON_TOKEN_INVALID,
        f"That token is not one of match {match_id}'s, or no longer is.",
    )


def require_watcher(match: Match, hashed: bytes) -> Caller:
    caller = identify(match, hashed)
    if caller.may_watch:
        return caller
    if match.charter.settings.spectators == match_pb2.SPECTATORS_TOKEN:
        raise _missing("To watch this match, send its spectator token.")
    raise _not_allowed("This match has no spectators: only its players and its host can watch it.")


def require_seat(match: Match, hashed: bytes) -> int:
    if not hashed:
        raise _missing("Send the token that JoinMatch gave your seat.")
    if seat := match.seat_of(hashed):
        return seat
    identify(match, hashed)
    if is_player_hash(hashed):
        raise _not_allowed(f"You have no seat in match {match.charter.match_id}.")
    raise _not_allowed("That token has no seat. Send the one that JoinMatch gave you.")


def require_host(match: Match, hashed: bytes) -> None:
    if not hashed:
        raise _missing("Send the host token that CreateMatch gave.")
    if not identify(match, hashed).is_host:
        raise _not_allowed("Only the host can do that. Send the token that CreateMatch gave.")


def require_closed(match: Match, what: str) -> None:
    if not match.is_closed:
        raise MatchError(
            errors_pb2.ERROR_REASON_MATCH_NOT_CLOSED,
            f"Match {match.charter.match_id} can't be {what} until it has closed.",
        )


def choose_viewer(match: Match, hashed: bytes, asked: Viewer | None) -> int:
    caller = require_watcher(match, hashed)
    if asked is None:
        return caller.seat
    if asked.all:
        require_closed(match, "seen whole")
        return ALL
    if asked.seat not in (SPECTATOR, caller.seat):
        if not match.is_closed:
            raise _not_allowed(f"Until the match closes, only its token sees as seat {asked.seat}.")
        if asked.seat not in match.seats:
            raise invalid(f"This match has no seat {asked.seat}.")
    return asked.seat


def _missing(message: str) -> MatchError:
    return MatchError(errors_pb2.ERROR_REASON_TOKEN_MISSING, message)


def _not_allowed(message: str) -> MatchError:
    return MatchError(errors_pb2.ERROR_REASON_NOT_ALLOWED, message)
