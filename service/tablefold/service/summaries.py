"""What lists and streams show of a match, and what they choose matches by."""

import zlib
from collections.abc import Mapping

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.lobby_pb2 import ListMatchesRequest
from tablefold.api.v1.match_pb2 import MatchInfo, MatchSettings, Player
from tablefold.api.v1.play_pb2 import Partition

_MOST_TRACES, _LONGEST_TRACE = 20, 600


def hide_play(info: MatchInfo) -> None:
    """Leave only what a lobby needs, for a caller who may not watch."""
    info.ClearField("outcome")
    for player in info.players:
        player.resigned = player.stood_in = player.muted = False


def as_listed(info: MatchInfo) -> MatchInfo:
    if info.settings.spectators != match_pb2.SPECTATORS_ANYONE:
        hide_play(info)
    return info


def is_public(info: MatchInfo) -> bool:
    return info.settings.spectators == match_pb2.SPECTATORS_ANYONE and not info.settings.unlisted


def has_labels(info: MatchInfo, wanted: Mapping[str, str]) -> bool:
    labels = info.settings.labels
    return all(labels.get(name) == value for name, value in wanted.items())


def passes(info: MatchInfo, query: ListMatchesRequest) -> bool:
    """All but the times, which an index is read by."""
    return (
        query.game in ("", info.game)
        and query.status in (0, info.status)
        and has_labels(info, query.labels)
        and (not query.player_id or any(p.player_id == query.player_id for p in info.players))
    )


def traces_of(query: ListMatchesRequest) -> list[bytes]:
    """Bytes that every stored `MatchInfo` which passes has in it, so that Redis can drop others."""
    parts = (
        Player(player_id=query.player_id),
        MatchInfo(game=query.game),
        MatchInfo(status=query.status),
        *(MatchSettings(labels={name: value}) for name, value in query.labels.items()),
    )
    traces = [part.SerializeToString()[:_LONGEST_TRACE] for part in parts[:_MOST_TRACES]]
    return [each for each in traces if each]


def is_in(partition: Partition, match_id: str) -> bool:
    """Workers keep cursors for their parts, so this never changes."""
    count = partition.count
    return not count or zlib.crc32(match_id.encode()) % count == partition.index % count
