"""Working out every rating again."""

from tablefold.api.v1.admin_pb2 import RebuildRatingsResponse
from tablefold.api.v1.result_pb2 import MatchResult
from tablefold.service.archive.rating_fold import Key, Strength, rate
from tablefold.service.runtime.hub import Hub
from tablefold.service.scheduler import Steps


async def rebuild_ratings(hub: Hub) -> RebuildRatingsResponse:
    """Results never change, so most are folded before the archive's writers have to wait."""
    archive, number, rated = hub.around.require_archive(), 0, 0
    strengths: dict[Key, Strength] = {}

    def fold(page: list[MatchResult]) -> Steps[int]:
        count = 0
        for result in page:
            count += rate(strengths, result.match)
            yield None
        return count

    last = await archive.count_results()
    while number < last and (page := await archive.results_after(number)):
        rated += await hub.scheduler.run("ratings", fold(page))
        number = page[-1].number
    await archive.replace_ratings(strengths, number)
    return RebuildRatingsResponse(rated_matches=rated, ratings=len(strengths))
