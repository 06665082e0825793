"""ReplayService."""

from collections.abc import AsyncGenerator

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1 import replay_pb2 as pb
from tablefold.api.v1.log_pb2 import Record
from tablefold.engine import MatchError, archive
from tablefold.engine.match import Match
from tablefold.engine.position import whole_update
from tablefold.engine.redaction import event_for
from tablefold.service import access
from tablefold.service.api import checks
from tablefold.service.live.hub import Hub
from tablefold.service.live.turn import Turn

_CHUNK_BYTES = 1 << 20


class ReplayService:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub

    async def list_events(self, request: pb.ListEventsRequest) -> pb.ListEventsResponse:
        after = checks.page_number(request.page_token) or request.after_seq
        match, viewer, head = await self._open(request, after)
        through = min(head, after + checks.page_size(request.page_size, 200, 1000))
        response, size = pb.ListEventsResponse(), 0
        async for entries in self._hub.logs.read_back(match, after, through):
            for entry in entries:
                if size < _CHUNK_BYTES:
                    response.events.append(event_for(match, Record.FromString(entry.data), viewer))
                    size += response.events[-1].ByteSize()
        if response.events and response.events[-1].seq < head:
            response.next_page_token = str(response.events[-1].seq)
        return response

    async def get_view(self, request: pb.GetViewRequest) -> pb.GetViewResponse:
        match, viewer, head = await self._open(request, request.seq)
        then = None
        async for entries in self._hub.logs.read_back(match, 0, request.seq or head):
            for entry in entries:
                if then is None:
                    then = Match.load([entry])
                else:
                    then.fold(entry)
            then.checkpoint()
        assert then is not None
        return pb.GetViewResponse(update=whole_update(then, viewer))

    async def export_match(self, request: pb.ExportMatchRequest) -> AsyncGenerator[bytes]:
        def work(turn: Turn) -> Match:
            access.require_watcher(turn.match, access.hash_of(request.token))
            access.require_closed(turn.match, "exported")
            return turn.match

        match, content = await self._hub.call(request.match_id, work), archive.HEADER
        async for entries in self._hub.logs.read_back(match, 0, match.seq):
            content += b"".join(map(archive.frame, entries))
            while content:
                chunk, content = content[:_CHUNK_BYTES], content[_CHUNK_BYTES:]
                yield pb.ExportMatchResponse(chunk=chunk).SerializeToString()

    async def _open(
        self, request: pb.ListEventsRequest | pb.GetViewRequest, seq: int
    ) -> tuple[Match, int, int]:
        """The match, the viewer that the caller may be, and the last event that they may read."""

        def work(turn: Turn) -> tuple[Match, int, int]:
            match, asked = turn.match, request.viewer if request.HasField("viewer") else None
            viewer = access.choose_viewer(match, access.hash_of(request.token), asked)
            if seq > match.seq:
                raise MatchError(
                    errors_pb2.ERROR_REASON_UNKNOWN_CURSOR,
                    f"There is no event {seq}: this match has {match.seq}.",
                )
            return match, viewer, match.seq

        return await self._hub.call(request.match_id, work)
