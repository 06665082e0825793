"""Catching up with a log that is far ahead, in slices and outside any batch."""

from collections.abc import Callable

from tablefold.engine import Entry
from tablefold.engine.rules.errors import DamagedLog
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
