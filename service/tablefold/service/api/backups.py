"""Making a backup of a running server, and restoring one."""

import asyncio
import time
import zlib
from collections.abc import AsyncGenerator, AsyncIterator

from google.protobuf.message import DecodeError

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.admin_pb2 import BackupContents, BackupResponse
from tablefold.api.v1.result_pb2 import MatchResult
from tablefold.engine import Entry, MatchError
from tablefold.engine.log.hashes import MARK_BYTES
from tablefold.engine.log.records import read_charter
from tablefold.engine.rules.errors import invalid
from tablefold.service.archive import backup_file
from tablefold.service.archive.backup_file import End, Kept, Live, Site
from tablefold.service.archive.packing import Packed, pack_page, unpack_page
from tablefold.service.runtime.adoption import adopt
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.outages import SHORTEST_OUTAGE_SECONDS
from tablefold.service.scheduler import WRITE_SECONDS
from tablefold.service.store.deadlines import Deadlines
from tablefold.service.store.layout import MATCH_ID, SHARDS, listing, log_key, shard_of
from tablefold.service.store.logs import Append
from tablefold.service.store.site_secret import SiteSecret

_CHUNK_BYTES = 256 << 10
_RESULTS_IN_A_STEP, _BYTES_IN_A_STEP = 200, 4 << 20
_MOST_LIVE_BYTES = 4 << 30


class Backups:
    def __init__(self, hub: Hub, deadlines: Deadlines, secret: SiteSecret) -> None:
        self._hub, self._deadlines, self._secret = hub, deadlines, secret

    async def make(self) -> AsyncGenerator[BackupResponse]:
        await self._hub.around.require_archive().count_results()
        contents, waiting = BackupContents(), bytearray(backup_file.HEADER)
        waiting += backup_file.encode(Site(await self._secret.get()))
        yield BackupResponse()
        async for item in self._items(contents):
            waiting += backup_file.encode(item)
            while len(waiting) >= _CHUNK_BYTES:
                await self._hub.scheduler.admit(self, WRITE_SECONDS)
                yield BackupResponse(chunk=bytes(waiting[:_CHUNK_BYTES]))
                del waiting[:_CHUNK_BYTES]
        waiting += backup_file.encode(End(contents.live_matches + contents.results))
        yield BackupResponse(chunk=bytes(waiting), contents=contents)

    async def _items(self, contents: BackupContents) -> AsyncGenerator[Live | Kept]:
        """Redis goes first, so a match that leaves it meanwhile is found in the archive."""
        for shard in range(SHARDS):
            # A scan may give a key twice.
            for match_id in {each async for each, _ in self._deadlines.last_records(shard)}:
                if MATCH_ID.fullmatch(match_id) and (pages := await self._copy(match_id)):
                    contents.live_matches += 1
                    yield Live(match_id, pages)
        async for batch in self._hub.around.require_archive().everything():
            for each in batch:
                contents.results += 1
                contents.archived_matches += bool(each.pages)
                result = each.result.SerializeToString()
                yield Kept(result, each.pages, each.kept_from_micros, each.is_imported)

    async def _copy(self, match_id: str) -> list[bytes]:
        pages = []
        try:
            async for entries in self._hub.around.logs.copy(match_id):
                # A damaged entry may have no mark, and must not put the others out of step.
                whole = [Entry(data, mark[:MARK_BYTES].ljust(MARK_BYTES)) for data, mark in entries]
                pages.append(await asyncio.to_thread(pack_page, whole))
        except MatchError as error:
            if error.reason != errors_pb2.ERROR_REASON_UNKNOWN_MATCH:
                raise
            return []
        return pages

    async def restore(self, chunks: AsyncIterator[bytes]) -> BackupContents:
        """The archive is filled in one transaction. Redis gets nothing until that has committed."""
        archive, contents = self._hub.around.require_archive(), BackupContents()
        live: dict[bytes, Live] = {}
        batch: list[Packed] = []
        batch_bytes, live_bytes, secret = 0, 0, await self._secret.get()
        async with archive.filling() as add:
            await self._require_no_logs()
            async for item in backup_file.items_in(chunks):
                await self._hub.scheduler.admit(self, WRITE_SECONDS)
                if isinstance(item, Site):
                    secret = item.secret
                    continue
                if isinstance(item, Live):
                    if (live_bytes := live_bytes + sum(map(len, item.pages))) > _MOST_LIVE_BYTES:
                        raise invalid("The backup has over 4 GiB of matches in progress.")
                    live[_listing_of(item, len(live))] = item
                    continue
                batch.append(packed := _packed(item, contents.results + 1))
                # It closed while the backup was being made.
                live.pop(packed.listing, None)
                contents.results += 1
                contents.archived_matches += bool(item.pages)
                batch_bytes += sum(map(len, item.pages))
                if len(batch) >= _RESULTS_IN_A_STEP or batch_bytes >= _BYTES_IN_A_STEP:
                    await add(batch)
                    batch, batch_bytes = [], 0
            await add(batch)
        contents.live_matches = len(live)
        await self._revive(secret, list(live.values()))
        return contents

    async def _require_no_logs(self) -> None:
        for shard in range(SHARDS):
            async for match_id, _ in self._deadlines.last_records(shard):
                raise invalid(
                    f"Only an empty server can be restored into, and this one has match {match_id}."
                    " Start one with a new database and a new Redis."
                )

    async def _revive(self, secret: str, live: list[Live]) -> None:
        try:
            await self._secret.replace(secret)
            if live:
                await self._declare_outage()
                # No server lets time pass on what it knew longer ago than this.
                await asyncio.sleep(SHORTEST_OUTAGE_SECONDS)
            declared_at = 0.0
            for each in live:
                if time.monotonic() > declared_at + SHORTEST_OUTAGE_SECONDS:
                    declared_at = time.monotonic()
                    await self._declare_outage()
                await self._write_log(each)
                await adopt(self._hub, each.match_id)
        except MatchError as error:
            raise MatchError(
                errors_pb2.ERROR_REASON_WRONG_STATUS,
                "The archive was restored, but not every match in progress. Restore again, into a"
                f" new database and a new Redis. The cause was this: {error.message}",
            ) from error

    async def _declare_outage(self) -> None:
        """Each restored match's clocks go on from its last event."""
        hub = self._hub
        for batcher in hub.batchers:
            await hub.around.pulses.declare_outage(batcher.shards[0], hub.clock.now())
            batcher.outages.doubt()

    async def _write_log(self, live: Live) -> None:
        match_id, head, mark = live.match_id, 0, b""
        for page in live.pages:
            entries = await asyncio.to_thread(unpack_page, page)
            place = shard_of(match_id), log_key(match_id)
            append = Append(*place, head, entries, mark, match_id.encode(), needs_room=True)
            if await self._hub.around.logs.append([append]) != ["written"]:
                raise invalid(f"Match {match_id} was used while it was being restored.")
            head, mark = head + len(entries), entries[-1].mark


def _listing_of(live: Live, place: int) -> bytes:
    try:
        first = unpack_page(live.pages[0])[0]
    except (IndexError, zlib.error):
        raise backup_file.damaged(place) from None
    if not MATCH_ID.fullmatch(live.match_id):
        raise backup_file.damaged(place)
    try:
        return listing(live.match_id, read_charter(first.data)[0].created_micros)
    except MatchError:
        return live.match_id.encode()  # It was damaged in Redis, and is put back as it was.


def _packed(kept: Kept, number: int) -> Packed:
    try:
        result = MatchResult.FromString(kept.result)
    except DecodeError:
        raise backup_file.damaged(number - 1) from None
    if result.number != number or not MATCH_ID.fullmatch(result.match.match_id):
        raise backup_file.damaged(number - 1)
    return Packed(result, kept.pages, kept.kept_from_micros, kept.is_imported)
