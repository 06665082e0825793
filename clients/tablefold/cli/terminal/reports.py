"""What several commands say about a match."""

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.cli.terminal.output import note


def status_of(match: MatchInfo) -> str:
    return match_pb2.MatchStatus.Name(match.status).removeprefix("MATCH_STATUS_").lower()


def note_passes(spectator_token: str, codes_by_seat: dict[int, str]) -> None:
    """What the host has to hand on to others."""
    if spectator_token:
        note(f"Spectator token: {spectator_token}")
    for seat, code in codes_by_seat.items():
        note(f"Invitation for seat {seat}: {code}")
