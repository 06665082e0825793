"""Catching up with a log that is far ahead, in slices and outside any batch."""

from collections.abc import Callable

from tablefold.engine import Entry
from tablefold.engine.match import Match
from tablefold.engine.rules.errors import DamagedLog
from tablefold.service.runtime.appends import listing_of
from tablefold.service.runtime.surroundings import Surroundings
from tablefold.service.scheduler import Steps
from tablefold.service.store.logs import MISSED_IN_A_REPLY, PAGE, Append, Reply


async def load(
    around: Surroundings,
    reply: Reply,
    head: Callable[[], Append],
    fold: Callable[[list[Entry]], Steps[None]],
) -> bool:
    """Go on from a batch's reply. False means that the log no longer has what was folded."""
    owner = head().match_id.decode()
    if isinstance(reply, list):
        await around.scheduler.run(owner, fold(reply))
        has_more = len(reply) >= MISSED_IN_A_REPLY
        while has_more:
            async with around.loading:
                reply = await around.logs.missed(head())
                if not isinstance(reply, list):
                    break
                await around.scheduler.run(owner, fold(reply))
                # Emptied, so that a match which waits for its next turn holds no page.
                has_more, reply = len(reply) >= PAGE, []
    if reply == "damaged":
        raise DamagedLog(head().head + 1, "Redis won't take it, as entries were deleted")
    return reply != "diverged"


async def load_archived(
    around: Surroundings,
    match_id: str,
    held: Callable[[], Match | None],
    fold: Callable[[list[Entry]], Steps[None]],
) -> bool:
    """Go on from whatever is held. False means that the archive has no log which begins so."""
    archive = around.archive
    if archive is None or (archived := await archive.find(match_id)) is None:
        return False
    after = 0
    if (match := held()) is not None:
        after = match.stored_seq
        if listing_of(match) != archived.listing or after > archived.events:
            return False
        [last] = await archive.entries(match_id, after - 1, after)
        if last.mark != match.stored_mark:
            return False
    for start in range(after, archived.events, PAGE):
        async with around.loading:
            entries = await archive.entries(match_id, start, min(start + PAGE, archived.events))
            await around.scheduler.run(match_id, fold(entries))
            del entries
    if (match := held()) is None or not match.is_closed:
        raise DamagedLog(archived.events, "it should close the match, and is missing or changed")
    if archived.is_imported:
        match.mark_imported()
    return True
