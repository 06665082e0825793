"""The part of `AsyncClient` that calls `ReplayService`: a match's past."""

from collections.abc import AsyncGenerator

from tablefold.api.v1 import play_pb2, replay_pb2
from tablefold.api.v1.event_pb2 import Event
from tablefold.api.v1.layout_pb2 import (
    LAYOUT_MODE_UNSPECIFIED,
    LAYOUT_MODE_WHOLE,
)
from tablefold.api.v1.match_pb2 import Viewer
from tablefold.client.transport import Transport


class ReplayCalls:
    _transport: Transport

    async def list_events(
        self, match_id: str, token: str = "", *, viewer: Viewer | None = None, after_seq: int = 0
    ) -> AsyncGenerator[Event, None]:
        """A match's events so far, as `viewer` or else the token sees them."""
        request = replay_pb2.ListEventsRequest(
            match_id=match_id, token=token, viewer=viewer, after_seq=after_seq, page_size=1000
        )
        async for page in self._transport.pages(lambda to: to.replay.ListEvents, request):
            for event in page.events:
                yield event

    async def get_view(
        self,
        match_id: str,
        token: str = "",
        *,
        viewer: Viewer | None = None,
        seq: int = 0,
        with_layout: bool = False,
    ) -> play_pb2.Update:
        """The table just after event `seq`, or after the last."""
        request = replay_pb2.GetViewRequest(
            match_id=match_id, token=token, viewer=viewer, seq=seq, with_layout=with_layout
        )
        return (await self._transport.call(lambda to: to.replay.GetView, request)).update

    async def list_views(
        self,
        match_id: str,
        token: str = "",
        *,
        viewer: Viewer | None = None,
        after_seq: int = 0,
        through_seq: int = 0,
        with_legal_actions: bool = False,
        with_layout: bool = False,
    ) -> AsyncGenerator[play_pb2.Update, None]:
        """The table after each event of a range, which by default is the whole match so far.

        With `with_layout`, each has a whole layout in place of its view.
        """
        request = replay_pb2.ListViewsRequest(
            match_id=match_id,
            token=token,
            viewer=viewer,
            after_seq=after_seq,
            through_seq=through_seq,
            layout=LAYOUT_MODE_WHOLE if with_layout else LAYOUT_MODE_UNSPECIFIED,
            with_legal_actions=with_legal_actions,
        )
        async for page in self._transport.pages(lambda to: to.replay.ListViews, request):
            for update in page.updates:
                yield update

    async def export_match(self, match_id: str, token: str = "") -> bytes:
        """A closed match, as the content of a .tfm file."""
        request = replay_pb2.ExportMatchRequest(match_id=match_id, token=token)

        async def download() -> bytes:
            responses = self._transport.responses(lambda to: to.replay.ExportMatch, request)
            return b"".join([response.chunk async for response in responses])

        return await self._transport.retrying(download)
