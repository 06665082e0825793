"""What an append writes beside its events: the deadline, the feed's note and the listing."""

from tablefold.api.v1 import match_pb2
from tablefold.engine.match import Match
from tablefold.engine.redaction import match_info
from tablefold.service.store.layout import Growth, listing
from tablefold.service.store.logs import NO_DEADLINE


def deadline(due_micros: int | None) -> bytes:
    return NO_DEADLINE if due_micros is None else b"%d" % due_micros


def is_open_to_all(match: Match) -> bool:
    return match.charter.settings.spectators == match_pb2.SPECTATORS_ANYONE


def note(match: Match, released_before: int) -> bytes:
    table, released = match.table, match.released_seq
    return Growth(
        match.seq,
        released_before,
        released,
        is_open_to_all(match) and not match.charter.settings.unlisted,
        max(table.started_seq, table.ended_seq) > released_before,
        match.mark[:4],
        match.charter.match_id,
    ).encode()


def listing_of(match: Match) -> bytes:
    return listing(match.charter.match_id, match.charter.created_micros)


def summary(match: Match, stored_seq: int) -> tuple[bytes, bytes]:
    """A listed match's listing and summary, if they have changed since this event."""
    if match.table.roster_seq <= stored_seq or match.charter.settings.unlisted:
        return b"", b""
    info = match_info(match, with_config=False)
    if not is_open_to_all(match):
        hide_play(info)
    return listing_of(match), info.SerializeToString()


def hide_play(info: match_pb2.MatchInfo) -> None:
    """Leave only what a lobby needs, for a caller who may not watch."""
    info.ClearField("outcome")
    for player in info.players:
        player.resigned = False
