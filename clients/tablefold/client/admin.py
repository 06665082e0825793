"""The operator's calls, for asyncio."""

import asyncio
import io
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from os import PathLike
from pathlib import Path

from tablefold.api.v1 import admin_pb2, errors_pb2, lobby_pb2, match_pb2
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.client import transfers
from tablefold.client.errors import TablefoldError, UnavailableError
from tablefold.client.subscription import new_request_id
from tablefold.client.transport import Outage, Transport

# It reads every result.
_REBUILD_SECONDS = 3600


class AsyncAdmin:
    """A client's `admin`. Every call needs the client's `admin_key`."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def list_matches(
        self,
        *,
        game: str = "",
        status: match_pb2.MatchStatus.ValueType = match_pb2.MATCH_STATUS_UNSPECIFIED,
        labels: Mapping[str, str] | None = None,
        player_id: str = "",
        created_from_micros: int = 0,
        created_before_micros: int = 0,
    ) -> AsyncGenerator[MatchInfo, None]:
        """All matches, unlisted ones too, newest first."""
        query = lobby_pb2.ListMatchesRequest(
            game=game,
            status=status,
            labels=labels,
            player_id=player_id,
            created_from_micros=created_from_micros,
            created_before_micros=created_before_micros,
        )
        request = admin_pb2.ListAllMatchesRequest(query=query)
        while True:
            page = await self._transport.call(lambda to: to.admin.ListAllMatches, request)
            for match in page.matches:
                yield match
            request.query.page_token = page.next_page_token
            if not page.next_page_token:
                return

    async def abort_match(self, match_id: str) -> MatchInfo:
        """End a match with no standings."""
        request = admin_pb2.AbortMatchRequest(match_id=match_id, request_id=new_request_id())
        return (await self._transport.call(lambda to: to.admin.AbortMatch, request)).match

    async def remove_player(self, match_id: str, seat: int) -> MatchInfo:
        """Free a seat in the lobby, or resign it in play."""
        request = admin_pb2.RemovePlayerRequest(
            match_id=match_id, seat=seat, request_id=new_request_id()
        )
        return (await self._transport.call(lambda to: to.admin.RemovePlayer, request)).match

    async def delete_match(self, match_id: str) -> None:
        """Delete a closed match, or one that the server can't open, for good. Its result stays."""
        request = admin_pb2.PurgeMatchRequest(match_id=match_id)
        gone = (errors_pb2.ERROR_REASON_UNKNOWN_MATCH,)
        await self._transport.call_once(lambda to: to.admin.PurgeMatch, request, gone)

    async def rebuild_ratings(self) -> admin_pb2.RebuildRatingsResponse:
        """Work out every rating again from the results, while play goes on."""
        request = admin_pb2.RebuildRatingsRequest()
        return await self._transport.call(
            lambda to: to.admin.RebuildRatings, request, slow_seconds=_REBUILD_SECONDS
        )

    async def import_match(self, content: bytes) -> admin_pb2.ImportMatchResponse:
        """Have the content of a .tfm file verified, and added to the archive."""
        return await self._transport.retrying(
            lambda: transfers.upload(
                self._transport,
                lambda to: to.admin.ImportMatch,
                admin_pb2.ImportMatchRequest,
                transfers.Source(io.BytesIO(content)),
            )
        )

    async def backup(
        self, path: str | PathLike[str], *, overwrite: bool = False
    ) -> admin_pb2.BackupContents:
        """Write a backup that only you can read. It holds the secrets of the matches in progress.

        The file appears whole or not at all. One that exists is a `FileExistsError`, unless
        `overwrite` is set.
        """
        return await self._transport.retrying(
            lambda: self._try_backup(Path(path), overwrite=overwrite)
        )

    async def _try_backup(self, path: Path, *, overwrite: bool) -> admin_pb2.BackupContents:
        pieces = self._transport.responses(
            lambda to: to.admin.Backup,
            admin_pb2.BackupRequest(),
            later_seconds=transfers.PIECE_SECONDS,
        )
        async with transfers.private_file(path, overwrite=overwrite) as write, aclosing(pieces):
            async for piece in pieces:
                await write(piece.chunk)
                if piece.HasField("contents"):
                    return piece.contents
            raise UnavailableError("The server ended the backup before its last piece.")

    async def restore(self, path: str | PathLike[str]) -> admin_pb2.BackupContents:
        """Load a backup into a server that has no matches or results."""
        outage, piece = Outage(self._transport), admin_pb2.RestoreRequest
        with await asyncio.to_thread(Path(path).open, "rb") as file:
            source = transfers.Source(file)
            while True:
                try:
                    answer = await transfers.upload(
                        self._transport, lambda to: to.admin.Restore, piece, source
                    )
                except TablefoldError as error:
                    # A second try could not tell its own first from somebody else's matches.
                    if source.has_been_read:
                        raise _cut_short(error) from None
                    await outage.wait(error)
                else:
                    return answer.contents


def _cut_short(error: TablefoldError) -> TablefoldError:
    if not isinstance(error, UnavailableError) or error.reason:
        return error
    return UnavailableError(
        f"Lost the server during the restore ({error.message}). Restore again. If that is refused"
        " because the server is not empty, give it a new database and a new Redis first.",
        code=error.code,
    )
