"""The archive, as the rest of the server uses it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from itertools import islice

from cachetools import LRUCache
from sqlalchemy import Connection

from tablefold.api.v1.lobby_pb2 import ListMatchesRequest
from tablefold.api.v1.players_pb2 import PlayerRating
from tablefold.api.v1.result_pb2 import MatchResult
from tablefold.engine import Entry, MatchError
from tablefold.engine.rules.errors import invalid
from tablefold.service.archive import ratings, reading, terms, writing
from tablefold.service.archive.database import Database
from tablefold.service.archive.packing import Packed
from tablefold.service.archive.rating_fold import Key, Strength
from tablefold.service.store.closed import ClosedMatches

_PROBE_SECONDS = 0.2
_PAGES_OF_RESULTS_KEPT = 8
_RATINGS_AT_A_TIME = 200


class Archive:
    def __init__(self, database: Database, closed: ClosedMatches) -> None:
        self.closed = closed
        self.last_number = 0
        """That of the last result, as of a moment ago."""
        self.was_probed = asyncio.Event()
        self.waiting: dict[asyncio.Event, None] = {}
        """Those to set, and forget, at the next result or problem."""
        self._database, self._paired_name = database, ""
        self._result_pages: LRUCache[int, list[MatchResult]] = LRUCache(_PAGES_OF_RESULTS_KEPT)
        self._reading_results = asyncio.Lock()

    @property
    def problem(self) -> MatchError | None:
        return self._database.problem

    async def watch(self) -> None:
        """Learn of other servers' results, and whether the database can be used."""
        while True:
            try:
                name, number = await self._database.probe(reading.name_and_last_number)
                if name != self._paired_name:
                    await self.closed.pair_with(name)
                    self._paired_name = name
            except MatchError as error:
                self._database.note_problem(error)
                self._announce(0)
                self._result_pages.clear()
            else:
                self._database.note_problem(None)
                self._announce(max(number, self.last_number))
            self.was_probed.set()
            await asyncio.sleep(_PROBE_SECONDS)

    def _announce(self, last_number: int) -> None:
        if last_number != self.last_number or self.problem is not None:
            self.last_number, waiting, self.waiting = last_number, self.waiting, {}
            for event in waiting:
                event.set()

    # Matches

    async def find(self, match_id: str) -> reading.Archived | None:
        """While the database is away, Redis can still tell that most ids were never archived."""
        try:
            return await self._database.read(partial(reading.find, match_id=match_id))
        except MatchError:
            if await self.closed.may_have_left(match_id):
                raise
            return None

    async def entries(self, match_id: str, after: int, through: int) -> list[Entry]:
        return await self._database.read(lambda c: reading.entries(c, match_id, after, through))

    async def last_marks(self, match_ids: Sequence[str]) -> set[bytes]:
        """Of those that it still keeps."""
        return await self._database.read(partial(reading.last_marks, match_ids=match_ids))

    async def search(
        self, query: ListMatchesRequest, span: tuple[bytes, bytes], count: int, *, unlisted: bool
    ) -> terms.Found:
        return await self._database.read(
            lambda connection: terms.search(connection, query, span, count, unlisted=unlisted)
        )

    async def store(self, batch: Sequence[Packed]) -> int:
        """Gives how many were new."""
        new = await self._database.write(partial(writing.store, batch=batch))
        if new:
            self._announce(max(self.last_number, new[-1].result.number))
        return len(new)

    async def bring_in(self, packed: Packed) -> bool:
        """False means that the result of another match has its id and time."""
        await self.closed.note_kept([packed.result.match.match_id])
        return await self._database.write(partial(writing.bring_in, packed=packed))

    async def remove(self, listing: bytes) -> None:
        await self._database.write(partial(writing.remove, listings=[listing]))

    async def expire(self, before_micros: int) -> bool:
        """Delete some matches whose retention began by this time. Gives whether there were any."""
        due = partial(writing.expired, before_micros=before_micros)
        if are_any := bool(await self._database.read(due)):
            await self._database.write(lambda each: writing.remove(each, due(each)))
        return are_any

    # Results

    async def results_of(self, listings: Sequence[bytes]) -> dict[bytes, MatchResult]:
        return await self._database.read(partial(reading.results_of, listings=listings))

    async def results_after(self, number: int) -> list[MatchResult]:
        """The next few, or none if there are no more. Readers share them: change none."""
        async with self._reading_results:
            page = self._result_pages.get(number) or await self._database.read(
                lambda each: reading.results_after(each, number, reading.RESULTS_AT_A_TIME)
            )
            self._result_pages[number] = page
            return page

    async def count_results(self) -> int:
        return await self._database.read(reading.last_number)

    # Players

    async def history(
        self, identity: int, player_id: str, before: bytes, count: int
    ) -> dict[bytes, MatchResult]:
        return await self._database.read(
            lambda connection: terms.history(connection, identity, player_id, before, count)
        )

    async def strength_of(self, key: Key) -> Strength:
        found = await self._database.read(partial(ratings.strengths_of, keys=[key]))
        return found.get(key, Strength())

    async def leaderboard(
        self, game: str, player_id: str, start: int, count: int
    ) -> list[PlayerRating]:
        return await self._database.read(
            lambda connection: ratings.leaderboard(connection, game, player_id, start, count)
        )

    async def replace_ratings(self, strengths: dict[Key, Strength], as_of_number: int) -> None:
        """The results that have come since that one are folded in, in the same transaction."""

        def fold_after(connection: Connection, number: int) -> int:
            later = reading.results_after(connection, number, reading.RESULTS_AT_A_TIME)
            ratings.add_results(connection, [each.match for each in later])
            return len(later)

        rows = iter(strengths.items())
        async with self._database.long_write() as step:
            await step(ratings.clear)
            while some := list(islice(rows, _RATINGS_AT_A_TIME)):
                await step(partial(ratings.add, strengths=some))
            while count := await step(partial(fold_after, number=as_of_number)):
                as_of_number += count

    # All of it

    async def everything(self) -> AsyncIterator[list[Packed]]:
        """In the order of the results that there are when it begins."""
        number, last = 0, await self.count_results()
        while number < last:
            batch = await self._database.read(
                partial(reading.packed_after, number=number, last=last)
            )
            number = batch[-1].result.number
            yield batch

    @asynccontextmanager
    async def filling(self) -> AsyncIterator[Callable[[Sequence[Packed]], Awaitable[None]]]:
        """Gives a way to add to an empty archive. If the block raises, nothing is added."""

        def require_empty(connection: Connection) -> None:
            if count := reading.last_number(connection):
                raise invalid(
                    f"Only an empty server can be restored into, and this one's database has"
                    f" {count:,} results. Start one with a new database and a new Redis."
                )

        async def add(batch: Sequence[Packed]) -> None:
            await self.closed.note_kept([each.result.match.match_id for each in batch])
            await step(partial(writing.store, batch=batch))

        async with self._database.long_write() as step:
            await step(require_empty)
            yield add
