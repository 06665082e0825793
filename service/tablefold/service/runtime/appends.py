"""What an append writes beside its events: the deadline, the feed's note and the listing."""

from tablefold.engine.log.hashes import player_hash
from tablefold.engine.match import Match
from tablefold.service.store.layout import GROWTH, listing, log_key, seat_term, shard_of
from tablefold.service.store.logs import NO_DEADLINE, Append, Deletion
from tablefold.service.summaries import as_listed


class Appends:
    """One match's."""

    __slots__ = ("_has_archive", "_id", "_key", "shard")

    def __init__(self, match_id: str, *, has_archive: bool) -> None:
        self._has_archive = has_archive
        self.shard, self._key, self._id = shard_of(match_id), log_key(match_id), match_id.encode()

    def of(self, match: Match | None, due: bytes) -> Append:
        """Its unstored events. With none, this only confirms its head."""
        if match is None:
            return Append(self.shard, self._key, 0, (), b"", self._id, due)
        head = match.stored_seq
        append = Append(self.shard, self._key, head, (), match.stored_mark, self._id, due)
        if new := match.unstored():
            after, through = new.released_after, new.released_through
            append.entries = new.entries
            append.note = GROWTH.pack(
                new.seq, after, through, new.is_public, new.has_milestone, new.mark, self._id
            )
            # Only a closed match can be deleted, so a full Redis must let one end and close.
            append.needs_room = not (head and new.has_outcome)
            if new.changes_info:
                self.add_listing(append, match)
        return append

    def add_listing(self, append: Append, match: Match) -> None:
        append.listing, append.is_unlisted = listing_of(match), match.charter.settings.unlisted
        info = as_listed(match.info(with_config=False))
        append.summary = info.SerializeToString()
        hashes = (player_hash(p.identity, p.player_id) for p in info.players if p.identity)
        append.seat_terms = b"".join(
            seat_term(each, is_closed=match.is_closed) for each in hashes if match.seat_of(each)
        )
        append.is_for_archive = self._has_archive and match.is_closed


def deadline(due_micros: int | None) -> bytes:
    return NO_DEADLINE if due_micros is None else b"%d" % due_micros


def deletion_of(match: Match) -> Deletion:
    return Deletion(match.charter.match_id, listing_of(match), match.seq, match.mark)


def listing_of(match: Match) -> bytes:
    return listing(match.charter.match_id, match.charter.created_micros)
