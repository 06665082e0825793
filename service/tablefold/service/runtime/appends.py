"""What an append writes beside its events: the deadline, the feed's note and the listing."""

from tablefold.api.v1 import match_pb2
from tablefold.engine.present.position import match_info
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.service.store.layout import GROWTH, listing
from tablefold.service.store.logs import NO_DEADLINE, Deletion


def deadline(due_micros: int | None) -> bytes:
    return NO_DEADLINE if due_micros is None else b"%d" % due_micros


def note(match: FoldedMatch, released_before: int, match_id: bytes) -> bytes:
    table = match.table
    milestone = table.started_seq > released_before or table.ended_seq > released_before
    through, public = match.released_seq, match.is_public
    return GROWTH.pack(match.seq, released_before, through, public, milestone, match.mark, match_id)


def listing_of(match: FoldedMatch) -> bytes:
    return listing(match.charter.match_id, match.charter.created_micros)


def deletion_of(match: FoldedMatch) -> Deletion:
    return Deletion(match.charter.match_id, listing_of(match), match.seq, match.mark)


def summary(match: FoldedMatch) -> tuple[bytes, bytes]:
    """A listed match's listing and summary."""
    if match.charter.settings.unlisted:
        return b"", b""
    info = match_info(match, with_config=False)
    if info.settings.spectators != match_pb2.SPECTATORS_ANYONE:
        hide_play(info)
    return listing_of(match), info.SerializeToString()


def hide_play(info: match_pb2.MatchInfo) -> None:
    """Leave only what a lobby needs, for a caller who may not watch."""
    info.ClearField("outcome")
    for player in info.players:
        player.resigned = False
