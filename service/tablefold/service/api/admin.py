"""AdminService. The routes let only the operator in, and the server's log notes what they do."""

import logging
import secrets
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from tablefold.api.v1 import admin_pb2 as pb
from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import MatchError
from tablefold.engine.match import operators_order
from tablefold.service import access
from tablefold.service.api import importing
from tablefold.service.api.backups import Backups
from tablefold.service.api.finding import Search
from tablefold.service.api.uploads import upload
from tablefold.service.players.rebuilding import rebuild_ratings
from tablefold.service.runtime import deleting
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.jobs import Submission
from tablefold.service.runtime.transaction import Transaction
from tablefold.service.store.layout import MATCH_ID, shard_of
from tablefold.service.store.listings import Listings
from tablefold.service.store.logs import Deletion

log = logging.getLogger(__name__)

_UNOPENABLE = (
    errors_pb2.ERROR_REASON_LOG_DAMAGED,
    errors_pb2.ERROR_REASON_UNKNOWN_GAME,
    errors_pb2.ERROR_REASON_NEWER_FORMAT,
)


class AdminService:
    def __init__(self, hub: Hub, listings: Listings, backups: Backups) -> None:
        self._hub, self._listings, self._backups = hub, listings, backups

    async def list_all_matches(
        self, request: pb.ListAllMatchesRequest
    ) -> pb.ListAllMatchesResponse:
        page = await Search(request.query, self._hub, with_unlisted=True).page(self._listings)
        return pb.ListAllMatchesResponse(matches=page.matches, next_page_token=page.next_page_token)

    async def abort_match(self, request: pb.AbortMatchRequest) -> pb.AbortMatchResponse:
        order = HostOrder(request_id=request.request_id, abort=HostOrder.Abort())
        info = await self._order(request.match_id, order)
        log.info("The operator aborted a match.", extra={"match_id": request.match_id})
        return pb.AbortMatchResponse(match=info)

    async def remove_player(self, request: pb.RemovePlayerRequest) -> pb.RemovePlayerResponse:
        order = HostOrder(request_id=request.request_id, remove=HostOrder.Remove(seat=request.seat))
        info = await self._order(request.match_id, order)
        about = {"match_id": request.match_id, "seat": request.seat}
        log.info("The operator removed a player.", extra=about)
        return pb.RemovePlayerResponse(match=info)

    async def _order(self, match_id: str, order: HostOrder) -> MatchInfo:
        order.request_id = order.request_id or secrets.token_hex(16)
        submission = Submission(operators_order(order), is_free=True)

        def work(transaction: Transaction, now: int) -> MatchInfo:
            submission.decide(transaction, 0, now)
            return transaction.match.info()

        return await self._hub.command(match_id, work, is_urgent=True)

    async def purge_match(self, request: pb.PurgeMatchRequest) -> pb.PurgeMatchResponse:
        match_id = request.match_id
        try:
            match = await self._hub.load(match_id)
            access.require_closed(match, "deleted")
            await deleting.delete_closed(self._hub, match)
        except MatchError as error:
            if error.reason in _UNOPENABLE:
                await self._purge_unopened(match_id)
            elif error.reason != errors_pb2.ERROR_REASON_UNKNOWN_MATCH or not (
                await self._clear_listing(match_id)
            ):
                raise
        log.info("The operator deleted a match.", extra={"match_id": match_id})
        return pb.PurgeMatchResponse()

    async def _purge_unopened(self, match_id: str) -> None:
        archive = self._hub.around.archive
        archived = archive and await archive.find(match_id)
        listing = archived.listing if archived else await self._listing_of(match_id)
        await deleting.delete(self._hub, Deletion(match_id, listing, 0, b""))

    async def _clear_listing(self, match_id: str) -> bool:
        listing = await self._listing_of(match_id) if MATCH_ID.fullmatch(match_id) else b""
        # No log has an event with no mark, so one that has come meanwhile is safe.
        return bool(listing) and await self._hub.delete(Deletion(match_id, listing, 1, b""))

    async def _listing_of(self, match_id: str) -> bytes:
        return (await self._listings.of_shard(shard_of(match_id))).get(match_id, b"")

    def import_match(self, pieces: AsyncIterator[pb.ImportMatchRequest]) -> AsyncGenerator[bytes]:
        async def work(chunks: AsyncIterator[bytes]) -> pb.ImportMatchResponse:
            response = await importing.import_match(self._hub, chunks)
            if not response.duplicate:
                about = {"match_id": response.match.match_id}
                log.info("The operator imported a match.", extra=about)
            return response

        return upload(pieces, work)

    async def backup(self, request: pb.BackupRequest) -> AsyncGenerator[bytes]:
        log.info("The operator asked for a backup.")
        async with aclosing(self._backups.make()) as pieces:
            async for piece in pieces:
                yield piece.SerializeToString()

    def restore(self, pieces: AsyncIterator[pb.RestoreRequest]) -> AsyncGenerator[bytes]:
        async def work(chunks: AsyncIterator[bytes]) -> pb.RestoreResponse:
            contents = await self._backups.restore(chunks)
            log.info("The operator restored a backup.", extra={"results": contents.results})
            return pb.RestoreResponse(contents=contents)

        return upload(pieces, work)

    async def rebuild_ratings(self, request: pb.RebuildRatingsRequest) -> pb.RebuildRatingsResponse:
        response = await rebuild_ratings(self._hub)
        log.info("The operator rebuilt the ratings.", extra={"ratings": response.ratings})
        return response
