"""PlayService. Its streams give serialized frames, whose parts are shared between subscribers."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1 import play_pb2 as pb
from tablefold.engine import MatchError
from tablefold.engine.match import Match
from tablefold.engine.rules.errors import invalid
from tablefold.service import access
from tablefold.service.access import SignedIn
from tablefold.service.api import checks
from tablefold.service.api.feed import FeedReader
from tablefold.service.api.open_streams import OpenStreams
from tablefold.service.api.results import ResultsReader
from tablefold.service.api.session import Session
from tablefold.service.runtime.follower import FeedFollower
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.jobs import Call, Submission
from tablefold.service.runtime.transaction import Transaction
from tablefold.service.statuses import as_match_error
from tablefold.service.store.feeds import Feeds

_USUAL_LEGAL_ACTIONS, _MOST_LEGAL_ACTIONS = 500, 2000


class PlayService:
    def __init__(
        self, hub: Hub, feeds: Feeds, follower: FeedFollower, streams: OpenStreams
    ) -> None:
        self._hub, self._feeds, self._follower, self._streams = hub, feeds, follower, streams

    async def play(
        self,
        frames: AsyncIterator[pb.PlayRequest],
        player: SignedIn | None,
        on_start: Callable[[Session], None] = lambda _: None,
    ) -> AsyncGenerator[bytes]:
        session = Session(self._hub, player, fails_whole=False)
        with self._streams.counted(session):
            on_start(session)
            session.heartbeat()
            reader = asyncio.create_task(_read(frames, session))
            try:
                async for frame in session.frames():
                    yield frame
            finally:
                reader.cancel()

    async def watch(
        self, request: pb.WatchRequest, player: SignedIn | None
    ) -> AsyncGenerator[bytes]:
        if not request.subscriptions:
            raise invalid("Watch needs at least one subscription.")
        checks.check_parts(self._hub.settings, subscriptions=request.subscriptions)
        session = Session(self._hub, player, fails_whole=True)
        with self._streams.counted(session):
            session.heartbeat()
            await session.take(request.subscriptions)
            session.stop_reading()
            async for frame in session.frames():
                yield frame

    def watch_matches(self, request: pb.WatchMatchesRequest) -> AsyncGenerator[bytes]:
        return self._streams.frames_of(FeedReader(request, self._hub, self._feeds, self._follower))

    def watch_results(
        self, request: pb.WatchResultsRequest, *, is_operator: bool = False
    ) -> AsyncGenerator[bytes]:
        return self._streams.frames_of(ResultsReader(request, self._hub, is_operator=is_operator))

    async def submit(self, request: pb.SubmitRequest, player: SignedIn | None) -> pb.SubmitResponse:
        submission = Submission(checks.admit(request.move, self._hub.settings))
        hashed = access.hash_of(request.token, player)

        def work(transaction: Transaction, now: int) -> pb.SubmitResponse:
            seat = access.require_seat(transaction.match, hashed)
            return pb.SubmitResponse(result=submission.decide(transaction, seat, now))

        return await self._hub.command(request.match_id, work, is_urgent=True)

    async def check_move(
        self, request: pb.CheckMoveRequest, player: SignedIn | None
    ) -> pb.CheckMoveResponse:
        move = checks.admit(request.move, self._hub.settings)
        hashed, is_charged = access.hash_of(request.token, player), False

        def work(transaction: Transaction, now: int) -> pb.CheckMoveResponse:
            nonlocal is_charged
            seat = access.require_seat(transaction.match, hashed)
            allowances = transaction.allowances
            if not is_charged:
                allowances.charge(allowances.rates.checks, ("checks", seat), now)
                is_charged = True
            return transaction.match.check(seat, move, now)

        # As a read, it waits for any window to close, and so can't tell of its claims.
        job = Call(work)
        self._hub.live(request.match_id).submit_read(job, hashed)
        return await job.answer

    async def list_legal_actions(
        self, request: pb.ListLegalActionsRequest, player: SignedIn | None
    ) -> pb.ListLegalActionsResponse:
        seq, _, offset = request.page_token.rpartition(":")
        start, at_seq = checks.page_number(offset), checks.page_number(seq)
        size = checks.page_size(request.page_size, _USUAL_LEGAL_ACTIONS, _MOST_LEGAL_ACTIONS)
        hashed = access.hash_of(request.token, player)

        def work(match: Match) -> pb.ListLegalActionsResponse:
            role = match.role_of(hashed)
            if role.was_removed and role.is_out:
                # Programs ask this of every seat in turn. An empty answer tells nothing.
                return pb.ListLegalActionsResponse()
            seat = access.require_seat(match, hashed)
            if request.page_token and at_seq != match.seq:
                raise MatchError(
                    errors_pb2.ERROR_REASON_CURSOR_EXPIRED,
                    "The match has moved on since that page. List from the first again.",
                )
            page = match.legal_actions(seat, start, size, picks=request.with_picks)
            return pb.ListLegalActionsResponse(cursor=match.cursor, legal_actions=page)

        return await self._hub.read(request.match_id, hashed, work)


async def _read(frames: AsyncIterator[pb.PlayRequest], session: Session) -> None:
    try:
        async for frame in frames:
            if not session.receive_now(frame):
                await session.receive(frame)
            del frame  # Or each idle stream would keep its last.
    except Exception as error:
        session.stop(as_match_error(error))
    session.stop_reading()
