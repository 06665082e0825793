"""ReplayService."""

from collections.abc import AsyncGenerator, Callable
from typing import TypeVar

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1 import replay_pb2 as pb
from tablefold.api.v1.event_pb2 import Event
from tablefold.api.v1.layout_pb2 import LAYOUT_MODE_WHOLE
from tablefold.api.v1.play_pb2 import Update
from tablefold.engine import Entry, MatchError
from tablefold.engine.log.export_file import frame
from tablefold.engine.match import Match, Snapshots, check_layout_mode
from tablefold.engine.rules.errors import invalid
from tablefold.service import access
from tablefold.service.access import SignedIn
from tablefold.service.api import checks
from tablefold.service.api.checks import RESPONSE_BYTES
from tablefold.service.runtime.hub import Hub
from tablefold.service.statuses import logging_faults
from tablefold.service.streams.history import PageFull

_Request = pb.ListEventsRequest | pb.GetViewRequest | pb.ListViewsRequest
Item = TypeVar("Item", Event, Update)


class ReplayService:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._snapshots = Snapshots()

    async def list_events(
        self, request: pb.ListEventsRequest, player: SignedIn | None
    ) -> pb.ListEventsResponse:
        after = checks.page_number(request.page_token) or request.after_seq
        match, viewer, head = await self._open(request, player, after)
        through = min(head, after + checks.page_size(request.page_size, 200, 1000))
        events = await self._page(match, after, through, lambda entry: match.event(entry, viewer))
        token = _next_page(after + len(events), head)
        return pb.ListEventsResponse(events=events, next_page_token=token)

    async def get_view(
        self, request: pb.GetViewRequest, player: SignedIn | None
    ) -> pb.GetViewResponse:
        hashed = access.hash_of(request.token, player)

        def work(match: Match) -> Update | tuple[Match, int]:
            viewer = _viewer(match, hashed, request, request.seq)
            if request.seq in (0, match.seq):
                return match.update(viewer, layout=request.with_layout)
            return match, viewer

        found = await self._hub.read(request.match_id, hashed, work)
        if isinstance(found, tuple):
            layout = LAYOUT_MODE_WHOLE if request.with_layout else 0
            [found] = await self._views(
                *found, request.seq - 1, request.seq, view=True, legal=True, layout=layout
            )
        return pb.GetViewResponse(update=found)

    async def list_views(
        self, request: pb.ListViewsRequest, player: SignedIn | None
    ) -> pb.ListViewsResponse:
        after = checks.page_number(request.page_token) or request.after_seq
        check_layout_mode(layout := request.layout)
        if 0 < request.through_seq < after:
            raise invalid(f"through_seq, {request.through_seq}, is before after_seq, {after}.")
        match, viewer, head = await self._open(request, player, max(after, request.through_seq))
        last = request.through_seq or head
        through = min(last, after + checks.page_size(request.page_size, 200, 1000))
        updates = await self._views(
            match,
            viewer,
            after,
            through,
            view=not layout,
            legal=request.with_legal_actions,
            layout=layout,
        )
        token = _next_page(after + len(updates), last)
        return pb.ListViewsResponse(updates=updates, next_page_token=token)

    async def export_match(
        self, request: pb.ExportMatchRequest, player: SignedIn | None
    ) -> AsyncGenerator[bytes]:
        hashed = access.hash_of(request.token, player)

        def work(match: Match) -> Match:
            access.require_watcher(match, hashed)
            access.require_closed(match, "exported")
            return match

        match = await self._hub.read(request.match_id, hashed, work)
        content = match.file_header
        with logging_faults(request.match_id):
            async for frames in self._hub.history.pages(match, 0, match.seq, frame):
                content += b"".join(frames)
                while content:
                    chunk, content = content[:RESPONSE_BYTES], content[RESPONSE_BYTES:]
                    yield pb.ExportMatchResponse(chunk=chunk).SerializeToString()

    async def _open(
        self, request: _Request, player: SignedIn | None, seq: int
    ) -> tuple[Match, int, int]:
        """The match, the viewer that the caller may be, and the last event that they may read."""
        hashed = access.hash_of(request.token, player)
        return await self._hub.read(
            request.match_id,
            hashed,
            lambda match: (match, _viewer(match, hashed, request, seq), match.seq),
        )

    async def _views(
        self,
        match: Match,
        viewer: int,
        after: int,
        through: int,
        *,
        view: bool,
        legal: bool,
        layout: int,
    ) -> list[Update]:
        if after >= through:
            return []
        playhead = match.playhead(after + 1, self._snapshots)

        def show(entry: Entry) -> Update | None:
            playhead.step(entry)
            if playhead.seq <= after:
                return None
            info = playhead.seq == after + 1
            return playhead.update(viewer, view=view, legal=legal, info=info, layout=layout)

        return await self._page(match, playhead.seq, through, show)

    async def _page(
        self, match: Match, after: int, through: int, show: Callable[[Entry], Item | None]
    ) -> list[Item]:
        size, match_id, history = 0, match.charter.match_id, self._hub.history

        def show_if_room(entry: Entry) -> Item | None:
            nonlocal size
            if size >= RESPONSE_BYTES:
                raise PageFull
            item = show(entry)
            size += 0 if item is None else item.ByteSize()
            return item

        # A turn for the whole response, so that few are half made at a time.
        async with history.turn_of((match_id, "response")):
            with logging_faults(match_id):
                pages = history.pages(match, after, through, show_if_room)
                return [item async for page in pages for item in page]


def _viewer(match: Match, hashed: bytes, request: _Request, seq: int) -> int:
    asked = request.viewer if request.HasField("viewer") else None
    viewer = access.choose_viewer(match, hashed, asked)
    if seq > match.seq:
        raise MatchError(
            errors_pb2.ERROR_REASON_UNKNOWN_CURSOR,
            f"There is no event {seq}: this match has {match.seq}.",
        )
    return viewer


def _next_page(given_through: int, last: int) -> str:
    return str(given_through) if given_through < last else ""
