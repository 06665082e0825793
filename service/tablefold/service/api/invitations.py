"""The codes of a match by invitation. Removing a player gives their seat a new one."""

from collections.abc import Container

from tablefold.api.v1.lobby_pb2 import Invitation
from tablefold.engine.match import Match
from tablefold.service import access


def first_code(host_token: str, match_id: str, seat: int) -> str:
    return access.derive_token(host_token, match_id, f"invitation {seat}")


def invitations(match: Match, host_token: str, *, but_for: Container[int]) -> list[Invitation]:
    match_id, settings = match.charter.match_id, match.charter.settings
    if not match.is_invitation(first_code(host_token, match_id, 1)):
        return []
    return [
        Invitation(
            seat=seat, code=match.renewed_invitation(seat) or first_code(host_token, match_id, seat)
        )
        for seat in range(1, settings.players + 1)
        if seat not in but_for
    ]
