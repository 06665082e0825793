"""Matches, a row for each."""

from collections.abc import Iterable

from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.cli.terminal.output import note, say_columns, say_json
from tablefold.cli.terminal.reports import label_list, local_time, marks_of, status_of

_HEADINGS = ("MATCH", "GAME", "STATUS", "SEATS", "CREATED", "PLAYERS", "LABELS")


def say_matches(matches: Iterable[MatchInfo], *, as_json: bool) -> None:
    if as_json:
        for match in matches:
            say_json(match)
    elif rows := [_row(match) for match in matches]:
        say_columns([(*_HEADINGS, "NOTES" if any(row[-1] for row in rows) else ""), *rows])
    else:
        note("No matches.")


def _row(match: MatchInfo) -> tuple[str, ...]:
    return (
        match.match_id,
        match.game,
        status_of(match),
        f"{len(match.players)}/{match.settings.players}",
        local_time(match.created_micros),
        ", ".join(player.name for player in match.players),
        label_list(match.settings.labels),
        marks_of(match),
    )
