"""ReplayService."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1 import replay_pb2 as pb
from tablefold.api.v1.log_pb2 import Record
from tablefold.engine import MatchError
from tablefold.engine.log import export_file
from tablefold.engine.log.records import Entry
from tablefold.engine.present.position import whole_update
from tablefold.engine.present.redaction import event_for
from tablefold.engine.present.timeline import Playhead, Snapshots
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.errors import invalid
from tablefold.service import access
from tablefold.service.api import checks
from tablefold.service.api.checks import RESPONSE_BYTES
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.transaction import Turn
from tablefold.service.statuses import logging_faults

_Request = pb.ListEventsRequest | pb.GetViewRequest | pb.ListViewsRequest


class ReplayService:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._snapshots = Snapshots()

    async def list_events(self, request: pb.ListEventsRequest) -> pb.ListEventsResponse:
        after = checks.page_number(request.page_token) or request.after_seq
        match, viewer, head = await self._open(request, after)
        through = min(head, after + checks.page_size(request.page_size, 200, 1000))
        response, size = pb.ListEventsResponse(), 0
        with logging_faults(request.match_id):
            async with aclosing(self._entries(match, after, through)) as entries:
                async for entry in entries:
                    event = event_for(match, Record.FromString(entry.data), viewer)
                    response.events.append(event)
                    if (size := size + event.ByteSize()) >= RESPONSE_BYTES:
                        break
        response.next_page_token = _next_page(after + len(response.events), head)
        return response

    async def get_view(self, request: pb.GetViewRequest) -> pb.GetViewResponse:
        def work(turn: Turn) -> pb.GetViewResponse | tuple[FoldedMatch, int]:
            match = turn.match
            viewer = _viewer(match, request, request.seq)
            if request.seq in (0, match.seq):
                return pb.GetViewResponse(update=whole_update(match, viewer))
            return match, viewer

        found = await self._hub.call(request.match_id, work)
        if isinstance(found, pb.GetViewResponse):
            return found
        match, viewer = found
        with logging_faults(request.match_id):
            [then] = [each async for each in self._moments(match, request.seq - 1, request.seq)]
            return pb.GetViewResponse(update=then.update(viewer))

    async def list_views(self, request: pb.ListViewsRequest) -> pb.ListViewsResponse:
        after = checks.page_number(request.page_token) or request.after_seq
        if 0 < request.through_seq < after:
            raise invalid(f"through_seq, {request.through_seq}, is before after_seq, {after}.")
        match, viewer, head = await self._open(request, max(after, request.through_seq))
        last = request.through_seq or head
        through = min(last, after + checks.page_size(request.page_size, 200, 1000))
        response, size, legal = pb.ListViewsResponse(), 0, request.with_legal_actions
        with logging_faults(request.match_id):
            async with aclosing(self._moments(match, after, through)) as moments:
                async for then in moments:
                    update = then.update(viewer, legal=legal, info=not size)
                    response.updates.append(update)
                    if (size := size + update.ByteSize()) >= RESPONSE_BYTES:
                        break
        response.next_page_token = _next_page(after + len(response.updates), last)
        return response

    async def export_match(self, request: pb.ExportMatchRequest) -> AsyncGenerator[bytes]:
        def work(turn: Turn) -> FoldedMatch:
            access.require_watcher(turn.match, access.hash_of(request.token))
            access.require_closed(turn.match, "exported")
            return turn.match

        match, content = await self._hub.call(request.match_id, work), export_file.HEADER
        with logging_faults(request.match_id):
            async for entries in self._hub.logs.read_back(match, 0, match.seq):
                content += b"".join(map(export_file.frame, entries))
                while content:
                    chunk, content = content[:RESPONSE_BYTES], content[RESPONSE_BYTES:]
                    yield pb.ExportMatchResponse(chunk=chunk).SerializeToString()

    async def _open(self, request: _Request, seq: int) -> tuple[FoldedMatch, int, int]:
        """The match, the viewer that the caller may be, and the last event that they may read."""
        return await self._hub.call(
            request.match_id,
            lambda turn: (turn.match, _viewer(turn.match, request, seq), turn.match.seq),
        )

    async def _entries(self, match: FoldedMatch, after: int, through: int) -> AsyncGenerator[Entry]:
        async for entries in self._hub.logs.read_back(match, after, through):
            for entry in entries:
                yield entry

    async def _moments(
        self, match: FoldedMatch, after: int, through: int
    ) -> AsyncGenerator[Playhead]:
        """The match as each event of a range left it. Each holds until the next is asked for."""
        if after < through:
            playhead = Playhead(match, after + 1, self._snapshots)
            async for entry in self._entries(match, playhead.seq, through):
                playhead.step(entry)
                if playhead.seq > after:
                    yield playhead


def _viewer(match: FoldedMatch, request: _Request, seq: int) -> int:
    asked = request.viewer if request.HasField("viewer") else None
    viewer = access.choose_viewer(match, access.hash_of(request.token), asked)
    if seq > match.seq:
        raise MatchError(
            errors_pb2.ERROR_REASON_UNKNOWN_CURSOR,
            f"There is no event {seq}: this match has {match.seq}.",
        )
    return viewer


def _next_page(given_through: int, last: int) -> str:
    return str(given_through) if given_through < last else ""
