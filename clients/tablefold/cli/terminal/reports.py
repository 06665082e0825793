"""What several commands say about a match."""

from collections.abc import Mapping
from datetime import datetime

from google.protobuf.descriptor_pool import DescriptorPool

from tablefold._input.enums import short_name
from tablefold.api.v1.match_pb2 import MatchInfo, MatchStatus
from tablefold.api.v1.players_pb2 import QueueResponse, RematchResponse
from tablefold.cli.terminal.output import note, say, say_json, to_dict
from tablefold.engine import AuditReport
from tablefold.engine.present.narration import origin_in_words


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
    marks = {
        "fork": match.HasField("origin"),
        "imported": match.imported,
        "unlisted": match.settings.unlisted,
    }
    return ",".join(mark for mark, applies in marks.items() if applies)


def why_not_verified(report: AuditReport) -> str:
    if report.bad_seq:
        return f"Not verified. Event {report.bad_seq} is bad: {report.problem}."
    return report.problem or (
        f"Only partly verified. {report.undecided} of its {report.events} events are from older"
        " rules, which this release can't decide again: only their marks and folding were checked."
    )


def what_was_given(match: MatchInfo) -> str:
    """What a match with an origin does not prove, though it verifies."""
    origin = match.origin
    unproved = "that position, and those dice, are" if origin.loaded_dice else "that position is"
    given = " Its position was given." if origin.parent_match_id else ""
    return (
        f"{origin_in_words(origin)}{given} So {unproved} not proved: only the play from there is."
    )


def server_flag(server: str | None) -> str:
    return f" --server {server}" if server else ""


def say_seated(
    seated: QueueResponse | RematchResponse,
    server: str | None,
    pool: DescriptorPool,
    *,
    as_json: bool,
) -> None:
    """Only the id goes to stdout, so that a script can capture it."""
    match_id, seat = seated.match.match_id, seated.seat
    if as_json:
        say_json({"match_id": match_id} | to_dict(seated, pool))
    else:
        say(match_id)
        note(f"Sit down with: tablefold play {match_id}{server_flag(server)} --seat {seat}")


def note_passes(spectator_token: str, codes_by_seat: dict[int, str]) -> None:
    """What the host has to hand on to others."""
    if spectator_token:
        note(f"Spectator token: {spectator_token}")
    for seat, code in codes_by_seat.items():
        note(f"Invitation for seat {seat}: {code}")
