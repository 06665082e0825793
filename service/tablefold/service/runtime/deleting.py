"""Deleting a match, wherever it is."""

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.engine.match import Match
from tablefold.service.runtime.appends import deletion_of, listing_of
from tablefold.service.runtime.archiver import pack
from tablefold.service.runtime.hub import Hub
from tablefold.service.store.logs import Deletion


async def delete_closed(hub: Hub, match: Match) -> None:
    """Its result is stored first. That stays, and keeps an archiver from bringing it back."""
    archive = hub.around.archive
    if archive is not None and not await archive.results_of([listing_of(match)]):
        await archive.store([await pack(hub, match)])
    await delete(hub, deletion_of(match))


async def delete(hub: Hub, deletion: Deletion) -> None:
    if (archive := hub.around.archive) is not None:
        await archive.remove(deletion.listing)
    if not await hub.delete(deletion):
        raise MatchError(
            errors_pb2.ERROR_REASON_WRONG_STATUS,
            "Nothing was deleted, as the match's log changed meanwhile. Look at it again.",
        )
