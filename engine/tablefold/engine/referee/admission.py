"""What each token is to a match, who may join it now, and who may add to a full window.

Logs from before these checks may hold what they refuse, so the audit doesn't make them.
"""

import hmac
from typing import NamedTuple

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.log_pb2 import Command
from tablefold.api.v1.move_pb2 import MoveResult
from tablefold.engine.log.hashes import token_hash
from tablefold.engine.referee import claims, lobby
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.requests import AnyCommand, id_of, key_of
from tablefold.engine.referee.table import LOBBY
from tablefold.engine.rules.errors import MatchError

# Each newcomer may talk afresh, so without this a lobby could be filled up to its event limit.
MAX_EVENTS_IN_A_LOBBY = 10_000
# A window's claims are settled together. Each seat has a share, so that none can shut others out.
CLAIMS_IN_A_FULL_WINDOW = 256
CLAIMS_SURE_FOR_A_SEAT = 16


class Role(NamedTuple):
    """With nothing set, the token is not one of the match's."""

    seat: int = 0
    is_host: bool = False
    is_spectator: bool = False
    was_removed: bool = False
    is_out: bool = False
    """It has left the lobby, resigned, or been removed from play."""


def role_of(match: FoldedMatch, hashed: bytes) -> Role:
    table, keyed = match.table, match.keyed
    if not hashed:
        return Role()
    seat, is_host = table.tokens.get(hashed, 0), hashed == keyed.host_token_hash
    is_spectator = hashed == keyed.spectator_token_hash
    if seat:
        return Role(seat, is_host, is_spectator, is_out=table.seats[seat].resigned)
    if any(hashed in each.hashes for each in table.seats.values()):
        return Role(0, is_host, is_spectator, was_removed=True, is_out=True)
    return Role(0, is_host, is_spectator, hashed in table.banned, hashed in table.departed)


def removed(match_id: str) -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_TOKEN_INVALID,
        f"That token's player has been removed from match {match_id}.",
    )


def join(match: FoldedMatch, command: Command, time_micros: int) -> MoveResult:
    """A token or an identity that already has a seat keeps it, and nothing is appended."""
    identified = lobby.joiners_hash(command)
    roles = role_of(match, command.token_hash), role_of(match, identified)
    if any(role.was_removed for role in roles):
        raise removed(match.charter.match_id)
    is_seated = any(role.seat for role in roles)
    if not is_seated and match.table.status == LOBBY and match.seq >= MAX_EVENTS_IN_A_LOBBY:
        raise MatchError(
            errors_pb2.ERROR_REASON_SERVER_FULL,
            f"This lobby has had {MAX_EVENTS_IN_A_LOBBY:,} events, and takes no more players.",
        )
    stored = Command()
    stored.CopyFrom(command)
    stored.join.invitation_hash = _first_hash(match, command.join.invitation_hash)
    if identified and match.format.version == 1:
        # It can't hold an identity. Without a token, nothing else would lead back to the seat.
        stored.join.player.ClearField("identity")
        stored.token_hash = command.token_hash or identified
    lobby.join(match, stored, time_micros)
    return MoveResult(accepted=match.cursor)


def check_room_for_claim(match: FoldedMatch, seat: int, command: AnyCommand) -> None:
    """While a window is open, any command would be one more claim, unless it is a retry."""
    window = match.table.window
    if window is None or len(window.claims) < CLAIMS_IN_A_FULL_WINDOW:
        return
    if window.counts[seat] < CLAIMS_SURE_FOR_A_SEAT:
        return
    if match.history.requests.find(key_of(match.sender(seat), id_of(command))):
        return
    if (
        isinstance(command, Command)
        and command.HasField("leave")
        and claims.queued_leave(match, seat)
    ):
        return
    raise MatchError(
        errors_pb2.ERROR_REASON_RATE_LIMITED,
        f"This reaction window is full, with {len(window.claims)} claims, and"
        f" {window.counts[seat]} of them are yours. Send that again once it has closed.",
    )


def renewed_code(match: FoldedMatch, seat: int) -> str:
    """It comes from the match's secret, since a joining player doesn't bring the host's token."""
    if not (removals := match.table.removals.get(seat)):
        return ""
    purpose = b"invitation %d %d" % (seat, removals)
    return hmac.digest(match.keyed.secret, purpose, "sha256")[:16].hex()


def _first_hash(match: FoldedMatch, given: bytes) -> bytes:
    """The log knows a seat by its first code alone, so the current one is translated to that."""
    for seat, first in enumerate(match.keyed.invitation_hashes, start=1):
        if renewed := renewed_code(match, seat):
            if given == token_hash(renewed):
                return first
            if given == first:
                return b""
    return given
