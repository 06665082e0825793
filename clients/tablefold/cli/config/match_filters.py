"""The flags that choose matches from a list, as arguments of `list_matches`."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from tablefold._input.pairs import read_labels
from tablefold.api.v1.match_pb2 import MatchInfo, MatchStatus
from tablefold.cli.config.flag_values import game_to_filter_by
from tablefold.cli.failure import WrongCall

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def match_filters(
    server: str | None,
    game: str,
    status: str | None,
    labels: list[str] | None,
    player_id: str | None,
    since: str | None,
    until: str | None,
) -> dict[str, Any]:
    if player_id == "":
        raise WrongCall("--player needs a player's id.")
    start = 0 if since is None else _micros("--since", since, day_ends=False)
    end = 0 if until is None else _micros("--until", until, day_ends=True)
    if end and start > end:
        raise WrongCall("--since must be before --until.")
    return {
        "status": MatchStatus.Value(f"MATCH_STATUS_{status or 'unspecified'}".upper()),
        "labels": read_labels(labels),
        "player_id": player_id or "",
        "created_from_micros": start,
        "created_before_micros": end,
        "game": game_to_filter_by(server, game),
    }


def passes(match: MatchInfo, filters: Mapping[str, Any]) -> bool:
    """For a list that the server does not filter."""
    before = filters["created_before_micros"]
    return (
        filters["game"] in ("", match.game)
        and filters["status"] in (0, match.status)
        and filters["labels"].items() <= dict(match.settings.labels).items()
        and filters["player_id"] in ("", *(player.player_id for player in match.players))
        and match.created_micros >= filters["created_from_micros"]
        and not 0 < before <= match.created_micros
    )


def _micros(flag: str, typed: str, *, day_ends: bool) -> int:
    """With no offset, a time is local, as the listing's are."""
    try:
        moment = _moment(typed.strip().upper(), day_ends=day_ends).astimezone()
    except (ValueError, OverflowError, OSError):
        raise WrongCall(
            f"{flag} takes an ISO date or time, such as 2026-03-01, 2026-03-01T18:30 or"
            f" 2026-03-01T18:30Z, and not {typed[:100]!r}."
        ) from None
    # To the server, zero means no limit.
    return max(1, (moment - _EPOCH) // timedelta(microseconds=1))


def _moment(text: str, *, day_ends: bool) -> datetime:
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), time()) + timedelta(days=day_ends)
    return datetime.fromisoformat(text)
