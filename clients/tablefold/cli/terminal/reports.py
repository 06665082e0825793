"""What several commands say about a match."""

from collections.abc import Mapping
from datetime import datetime

from tablefold._input.enums import short_name
from tablefold.api.v1.match_pb2 import MatchInfo, MatchStatus
from tablefold.cli.terminal.output import note


def status_of(match: MatchInfo) -> str:
    return short_name(MatchStatus.DESCRIPTOR, match.status)


def local_time(micros: int) -> str:
    try:
        return f"{datetime.fromtimestamp(micros / 1e6):%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError, OSError):
        return "?"  # An imported file can name a year that no calendar has.


def label_list(labels: Mapping[str, str]) -> str:
    return " ".join(f"{key}={value}" for key, value in sorted(labels.items()))


def marks_of(match: MatchInfo) -> str:
    marks = {"imported": match.imported, "unlisted": match.settings.unlisted}
    return ",".join(mark for mark, applies in marks.items() if applies)


def note_passes(spectator_token: str, codes_by_seat: dict[int, str]) -> None:
    """What the host has to hand on to others."""
    if spectator_token:
        note(f"Spectator token: {spectator_token}")
    for seat, code in codes_by_seat.items():
        note(f"Invitation for seat {seat}: {code}")
