"""How many tables of a site one server carries. docs/performance.md has the method."""

import asyncio
import json
import random
import secrets
import sys
import tempfile
from contextlib import ExitStack
from time import perf_counter, process_time

from tests.bench.browser import Seat, call
from tests.bench.served import quantile_ms, real_games, running

GAMES = real_games()
P99_MS = 50
PAUSE_SECONDS = 1, 3
"""Before each of a table's moves: the least and the most."""
RESIGNING_CHANCE = 0.01
"""At each move, so that matches end at an even rate from the start."""
AMONG_PEOPLE = {"unlisted": True, "arbitration": "ARBITRATION_REACTION", "lastWordSeconds": 30}
FIRST_TABLES, GROWTH, MOST_STEPS, CLOSE_ENOUGH = 200, 1.5, 9, 1.07
SETTLING_SECONDS, STEP_SECONDS = 4, 25
OPENING_AT_A_TIME = 4
PATIENCE_SECONDS = 60


class Table:
    """The same guests play one match of a game after another."""

    def __init__(self, site, number):
        self._site, self._game = site, GAMES[number % len(GAMES)]
        self._rng, self._changed = random.Random(number), asyncio.Event()
        self._seats = []
        self.is_seated = asyncio.Event()

    async def run(self):
        port, guests = self._site.port, []
        for _ in range(self._game.min_players):
            guests.append((await call(port, "PlayerService/SignInAsGuest"))["playerToken"])
        while True:
            with ExitStack() as sockets:
                await self._sit_down(guests, sockets)
                self.is_seated.set()
                await self._play()
            self._site.matches_ended += 1

    async def _sit_down(self, guests, sockets):
        port, self._seats = self._site.port, []
        asked = {"game": self._game.id, "settings": AMONG_PEOPLE | {"players": len(guests)}}
        created = await call(port, "LobbyService/CreateMatch", guests[0], **asked)
        match_id = created["match"]["matchId"]
        for guest in guests:
            keys = {"matchId": match_id, "token": secrets.token_hex(16)}
            await call(port, "LobbyService/JoinMatch", guest, name="Guest", **keys)
            await call(port, "LobbyService/GetMatch", guest, **keys)
            seat = await Seat(self._changed).connect(port, f"tablefold.player.{guest}")
            sockets.callback(seat.close)
            seat.follow(*keys.values())
            self._seats.append(seat)
        await self._until(lambda: all(seat.is_caught_up for seat in self._seats))

    async def _play(self):
        rng, seats = self._rng, self._seats
        while True:
            await asyncio.sleep(rng.uniform(*PAUSE_SECONDS))
            self._check_sockets()
            if seats[0].has_outcome:
                return
            if rng.random() < RESIGNING_CHANCE:
                for seat in seats[1:]:
                    await self._move(seat, resign={})
                return
            for seat in rng.sample(seats, len(seats)):
                if offers := seat.offers():
                    await self._act(seat, rng.choice(offers))
                    break

    async def _act(self, seat, offer):
        sent_at = perf_counter()
        if await self._move(seat, seen=seat.update.cursor, action=offer.action):
            self._site.actions += 1
            # A contested action waits for its reaction window, however idle the server is.
            if not offer.contested:
                self._site.latencies.append(perf_counter() - sent_at)

    async def _move(self, seat, **move):
        """Waits for its verdict, and until every seat has seen it. Gives its event's number."""
        seat.move(**move)
        await self._until(lambda: seat.verdict)
        seq = seat.verdict.get("accepted", {}).get("seq", 0)
        await self._until(lambda: all(each.update.cursor.seq >= seq for each in self._seats))
        return seq

    async def _until(self, condition):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not condition():
                self._check_sockets()
                self._changed.clear()
                await self._changed.wait()

    def _check_sockets(self):
        for seat in self._seats:
            if seat.failure.done():
                raise seat.failure.result()


class Site:
    def __init__(self, stack, group):
        self._stack, self._group, self._tasks = stack, group, []
        self.port = stack.servers[0].web_port
        self.latencies, self.actions, self.matches_ended = [], 0, 0

    async def resize(self, tables):
        while len(self._tasks) > tables:
            self._tasks.pop().cancel()
        while (first := len(self._tasks)) < tables:
            new = [Table(self, n) for n in range(first, min(tables, first + OPENING_AT_A_TIME))]
            self._tasks += (self._group.create_task(table.run()) for table in new)
            for table in new:
                await table.is_seated.wait()

    async def measure(self, tables):
        await self.resize(tables)
        await asyncio.sleep(SETTLING_SECONDS)
        self.latencies, self.actions, self.matches_ended = [], 0, 0
        before = self._times()
        await asyncio.sleep(STEP_SECONDS)
        seconds, server, with_redis, own = (
            end - start for start, end in zip(before, self._times(), strict=True)
        )
        figures = {
            "tables": tables,
            "p50_ms": quantile_ms(self.latencies, 0.5),
            "p99_ms": quantile_ms(self.latencies, 0.99),
            "actions_per_second": self.actions / seconds,
            "matches_per_minute": 60 * self.matches_ended / seconds,
            "server_us_per_action": 1e6 * server / self.actions,
            "server_busy": server / seconds,
            "redis_busy": (with_redis - server) / seconds,
            "generator_busy": own / seconds,
            "server_mib": self._stack.server_kib() / 1024,
        }
        print(f"site: {json.dumps(figures)}", file=sys.stderr)
        return figures

    def _times(self):
        stack = self._stack
        return perf_counter(), stack.server_cpu_seconds(), stack.cpu_seconds(), process_time()


async def most_tables(measure):
    """The figures of the largest size that was carried. It grows until one isn't, then bisects."""
    best, carried, too_many, tables = None, 0, None, FIRST_TABLES
    for _ in range(MOST_STEPS):
        if (figures := await measure(tables))["p99_ms"] < P99_MS:
            best, carried = figures, tables
        else:
            too_many = tables
        if too_many and too_many <= carried * CLOSE_ENOUGH:
            break
        tables = (carried + too_many + 1) // 2 if too_many else round(tables * GROWTH)
    if best is None:
        raise SystemExit(f"site: p99 was over {P99_MS} ms at every size. Is the machine idle?")
    return best


async def site(tables=None):
    """With `tables`, just that size is measured."""
    with (
        tempfile.TemporaryDirectory() as folder,
        running("--guests", "--database-url", f"sqlite:///{folder}/archive", web=True) as stack,
    ):
        async with asyncio.TaskGroup() as group:
            site = Site(stack, group)
            figures = await (site.measure(tables) if tables else most_tables(site.measure))
            await site.resize(0)
    return figures
