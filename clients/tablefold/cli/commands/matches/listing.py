"""Matches, a row for each."""

from collections.abc import Iterable
from datetime import datetime

from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.cli.terminal.output import note, say_columns
from tablefold.cli.terminal.reports import status_of


def say_matches(matches: Iterable[MatchInfo]) -> None:
    rows = [
        (
            match.match_id,
            match.game,
            status_of(match),
            f"{len(match.players)}/{match.settings.players}",
            f"{datetime.fromtimestamp(match.created_micros / 1e6):%Y-%m-%d %H:%M}",
            ", ".join(player.name for player in match.players),
            " ".join(f"{key}={value}" for key, value in sorted(match.settings.labels.items())),
        )
        for match in matches
    ]
    if rows:
        say_columns([("MATCH", "GAME", "STATUS", "SEATS", "CREATED", "PLAYERS", "LABELS"), *rows])
    else:
        note("No matches.")
