"""What several commands say about a match."""

from tablefold._input.enums import short_name
from tablefold.api.v1.match_pb2 import MatchInfo, MatchStatus
from tablefold.cli.terminal.output import note


def status_of(match: MatchInfo) -> str:
    return short_name(MatchStatus.DESCRIPTOR, match.status)


def note_passes(spectator_token: str, codes_by_seat: dict[int, str]) -> None:
    """What the host has to hand on to others."""
    if spectator_token:
        note(f"Spectator token: {spectator_token}")
    for seat, code in codes_by_seat.items():
        note(f"Invitation for seat {seat}: {code}")
