"""The codes of a match by invitation. Removing a player gives their seat a new one."""

from tablefold.api.v1.lobby_pb2 import Invitation
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.service import access


def first_code(host_token: str, match_id: str, seat: int) -> str:
    return access.derive_token(host_token, match_id, f"invitation {seat}")


def invitation(match: FoldedMatch, host_token: str, seat: int) -> Invitation:
    code = _renewed_code(match, seat) or first_code(host_token, match.charter.match_id, seat)
    return Invitation(seat=seat, code=code)


def invited_seats(match: FoldedMatch) -> range:
    return range(1, len(match.keyed.invitation_hashes) + 1)


def stored_hash(match: FoldedMatch, code: str) -> bytes:
    """The log knows a seat by its first code alone, so the current one is translated to that."""
    given = access.hash_of(code)
    for seat, first in enumerate(match.keyed.invitation_hashes, start=1):
        if renewed := _renewed_code(match, seat):
            if given == access.hash_of(renewed):
                return first
            if given == first:
                return b""
    return given


def _renewed_code(match: FoldedMatch, seat: int) -> str:
    """It comes from the match's secret, since a joining player doesn't bring the host's token."""
    removals = match.table.removals.get(seat)
    purpose = f"invitation {seat}", str(removals)
    return access.derive_token(match.keyed.secret.hex(), *purpose) if removals else ""
