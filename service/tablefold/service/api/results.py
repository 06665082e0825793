"""`WatchResults`: the archive's results, in the order of their numbers."""

import re
from collections.abc import AsyncGenerator

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.play_pb2 import WatchResultsRequest, WatchResultsResponse
from tablefold.api.v1.result_pb2 import MatchResult
from tablefold.engine import MatchError
from tablefold.engine.rules.errors import invalid
from tablefold.service.api import checks
from tablefold.service.api.open_streams import Reader
from tablefold.service.runtime.hub import Hub
from tablefold.service.scheduler import WRITE_SECONDS, Steps
from tablefold.service.summaries import has_labels, is_in, is_public

_CURSOR = re.compile("0|([1-9][0-9]{0,17})-[0-9a-f]{8}")


def _cursor_of(result: MatchResult) -> str:
    """Its mark tells it from a result that has the same number in a database that was put back."""
    return f"{result.number}-{result.last_event.mark[:4].hex()}"


class ResultsReader(Reader):
    def __init__(self, request: WatchResultsRequest, hub: Hub, *, is_operator: bool) -> None:
        super().__init__()
        checks.check_filter(request.game, request.labels, hub.settings)
        checks.check_partition(request.partition)
        self._cursor = request.results_cursor or "0"
        if not (parts := _CURSOR.fullmatch(self._cursor)):
            raise invalid("results_cursor is not one that WatchResults gave. Send it unchanged.")
        self._number = int(parts[1] or 0)
        self._request, self._is_operator, self._scheduler = request, is_operator, hub.scheduler
        self._archive = hub.around.require_archive()

    def close(self) -> None:
        self._archive.waiting.pop(self._woken, None)

    async def frames(self) -> AsyncGenerator[WatchResultsResponse]:
        archive = self._archive
        await self._check_cursor()
        # Asked now, so that `caught_up` covers every result from before the call.
        last, was_caught_up = await archive.count_results(), False
        while self._failure is None:
            if (problem := archive.problem) is not None:
                raise MatchError(problem.reason, problem.message)
            self._woken.clear()
            frame, last = WatchResultsResponse(), max(last, archive.last_number)
            if self._number < last:
                page = await archive.results_after(self._number)
                if not page:
                    raise _unknown_cursor()
                await self._scheduler.run(self, self._fill(frame, page))
            frame.results_cursor, frame.caught_up = self._cursor, self._number >= last
            if frame.results or self._owes_frame or frame.caught_up != was_caught_up:
                self._owes_frame, was_caught_up = False, frame.caught_up
                await self._scheduler.admit(self, WRITE_SECONDS)
                yield frame
            elif frame.caught_up and self._number >= archive.last_number:
                archive.waiting[self._woken] = None
                await self._woken.wait()
        raise self._failure

    async def _check_cursor(self) -> None:
        if self._number:
            page = await self._archive.results_after(self._number - 1)
            if not page or _cursor_of(page[0]) != self._cursor:
                raise _unknown_cursor()

    def _fill(self, frame: WatchResultsResponse, page: list[MatchResult]) -> Steps[None]:
        request, room = self._request, checks.RESPONSE_BYTES
        for result in page:
            self._number, self._cursor, info = result.number, _cursor_of(result), result.match
            if (
                (self._is_operator or is_public(info))
                and is_in(request.partition, info.match_id)
                and request.game in ("", info.game)
                and has_labels(info, request.labels)
            ):
                frame.results.append(result)
                frame.results[-1].results_cursor = self._cursor
                if (room := room - result.ByteSize()) <= 0:
                    return
            yield None


def _unknown_cursor() -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_UNKNOWN_CURSOR,
        "The archive has no such result: this is another site, or it was restored from a backup."
        " Start again from the first result, and skip the matches that you have counted.",
    )
