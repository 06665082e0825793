"""PlayService. Its streams give serialized frames, whose parts are shared between subscribers."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing, contextmanager

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1 import play_pb2 as pb
from tablefold.engine import MatchError
from tablefold.engine.present.position import LEGAL_ACTIONS_IN_AN_UPDATE, legal_page
from tablefold.engine.rules.errors import invalid
from tablefold.service import access
from tablefold.service.api import checks
from tablefold.service.api.feed import FeedReader
from tablefold.service.api.session import Session
from tablefold.service.runtime.follower import FeedFollower
from tablefold.service.runtime.hub import Hub, server_full, shutting_down
from tablefold.service.runtime.jobs import Sender
from tablefold.service.runtime.transaction import Turn
from tablefold.service.statuses import as_match_error
from tablefold.service.store.feeds import Feeds

HEARTBEAT_SECONDS = 10
_MOST_LEGAL_ACTIONS = 2000


class PlayService:
    def __init__(self, hub: Hub, feeds: Feeds, follower: FeedFollower) -> None:
        self._hub, self._feeds, self._follower = hub, feeds, follower
        self._streams: dict[Session | FeedReader, None] = {}
        hub.metrics.streams.set_function(lambda: len(self._streams))

    async def play(self, frames: AsyncIterator[pb.PlayRequest]) -> AsyncGenerator[bytes]:
        session = Session(self._hub, fails_whole=False)
        with self._counted(session):
            session.heartbeat()
            reader = asyncio.create_task(_read(frames, session))
            try:
                async for frame in session.frames():
                    yield frame
            finally:
                reader.cancel()

    async def watch(self, request: pb.WatchRequest) -> AsyncGenerator[bytes]:
        if not request.subscriptions:
            raise invalid("Watch needs at least one subscription.")
        session = Session(self._hub, fails_whole=True)
        with self._counted(session):
            session.heartbeat()
            for asked in request.subscriptions:
                session.subscribe(asked)
            session.stop_reading()
            async for frame in session.frames():
                yield frame

    async def watch_matches(self, request: pb.WatchMatchesRequest) -> AsyncGenerator[bytes]:
        reader = FeedReader(request, self._hub, self._feeds, self._follower)
        with self._counted(reader):
            async with aclosing(reader.frames()) as frames:
                async for frame in frames:
                    yield frame.SerializeToString()

    async def submit(self, request: pb.SubmitRequest) -> pb.SubmitResponse:
        move = checks.admit(request.move, self._hub.settings)
        sender, now = Sender(move, access.hash_of(request.token)), self._hub.clock.now()

        def work(turn: Turn) -> pb.SubmitResponse:
            before = turn.match.seq
            result = sender.move(turn, now)
            turn.publish_since(before, now)
            return pb.SubmitResponse(result=result)

        return await self._hub.call(request.match_id, work, writes=True)

    async def list_legal_actions(
        self, request: pb.ListLegalActionsRequest
    ) -> pb.ListLegalActionsResponse:
        seq, _, offset = request.page_token.rpartition(":")
        start, at_seq = checks.page_number(offset), checks.page_number(seq)
        size = checks.page_size(request.page_size, LEGAL_ACTIONS_IN_AN_UPDATE, _MOST_LEGAL_ACTIONS)

        def work(turn: Turn) -> pb.ListLegalActionsResponse:
            match, hashed = turn.match, access.hash_of(request.token)
            if access.was_removed_from_play(match, hashed):
                # Programs ask this of every seat in turn. An empty answer tells nothing.
                return pb.ListLegalActionsResponse()
            seat = access.require_seat(match, hashed)
            if request.page_token and at_seq != match.seq:
                raise MatchError(
                    errors_pb2.ERROR_REASON_CURSOR_EXPIRED,
                    "The match has moved on since that page. List from the first again.",
                )
            page = legal_page(match, seat, start, size)
            return pb.ListLegalActionsResponse(cursor=match.cursor, legal_actions=page)

        return await self._hub.call(request.match_id, work)

    async def send_heartbeats(self) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            for count, stream in enumerate(list(self._streams)):
                stream.heartbeat()
                if count % 16 == 15:
                    await asyncio.sleep(0)

    def end_streams(self) -> None:
        for stream in self._streams:
            stream.stop(shutting_down())

    @contextmanager
    def _counted(self, stream: Session | FeedReader) -> Iterator[None]:
        if self._hub.is_stopping:
            raise shutting_down()
        if len(self._streams) >= (most := self._hub.settings.max_streams):
            raise server_full(f"{most:,} open streams")
        self._streams[stream] = None
        try:
            yield
        finally:
            del self._streams[stream]
            stream.close()


async def _read(frames: AsyncIterator[pb.PlayRequest], session: Session) -> None:
    try:
        async for frame in frames:
            session.receive(frame)
            del frame  # Or each idle stream would keep its last.
    except Exception as error:
        session.stop(as_match_error(error))
    session.stop_reading()
