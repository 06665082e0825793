"""What layouts cost: the bytes of their changes, and a server's CPU to send them as JSON."""

import asyncio
import random
from collections import Counter, defaultdict
from contextlib import AsyncExitStack
from itertools import count
from statistics import mean

import msgspec

from tablefold.api.v1.layout_pb2 import LAYOUT_MODE_CHANGES, LAYOUT_MODE_WHOLE
from tablefold.api.v1.play_pb2 import PlayRequest, PlayResponse
from tests.bench.served import real_games, running
from tests.support.sockets import BINARY, JSON, play_socket
from tests.support.wire import Wire

MATCHES = 20
WARM_UP_TURNS, TURNS, MOVES_IN_A_TURN = 10, 30, 5
SIZED_MATCHES, MOST_SIZED_MOVES = 3, 1000


class BinaryViews:
    """A seat that gets views and legal actions, in binary."""

    subprotocol = BINARY

    def __init__(self, connection):
        self.connection, self.seq, self.verdict = connection, 0, None

    async def subscribe(self, **seat):
        await self._send(subscribe=[seat | {"with_legal_actions": True, "with_view": True}])

    async def move(self, listed, request_id):
        move = {"request_id": request_id, "seen": self.cursor, "action": listed.action}
        await self._send(moves=[{"move": move}])

    async def read(self):
        for delivery in PlayResponse.FromString(await self.connection.recv()).deliveries:
            assert not delivery.HasField("error"), delivery
            self._take(delivery)

    def _take(self, delivery):
        if delivery.HasField("update"):
            update = delivery.update
            self.cursor, self.seq = update.cursor, update.cursor.seq
            is_prompted = any(each.seat == update.seat for each in update.prompts)
            self.actions = update.legal_actions.actions if is_prompted else ()
        if delivery.HasField("result"):
            self.verdict = delivery.result.accepted.seq

    async def _send(self, **request):
        await self.connection.send(PlayRequest(**request).SerializeToString())


class JsonLayouts(BinaryViews):
    """A seat that gets layout changes, and legal actions with their picks, in JSON."""

    subprotocol = JSON

    async def subscribe(self, match_id, token):
        asked = {"matchId": match_id, "token": token, "withLegalActions": True}
        await self._send(subscribe=[asked | {"layout": "LAYOUT_MODE_CHANGES"}])

    async def move(self, listed, request_id):
        move = {"requestId": request_id, "seen": self.cursor, "action": listed["action"]}
        await self._send(moves=[{"move": move}])

    async def read(self):
        for delivery in msgspec.json.decode(await self.connection.recv()).get("deliveries", ()):
            assert "error" not in delivery, delivery
            if update := delivery.get("update"):
                self.cursor, self.seq = update["cursor"], update["cursor"]["seq"]
                asked = [each.get("seat") for each in update.get("prompts", ())]
                legal = update["legalActions"] if update["seat"] in asked else {}
                self.actions = legal.get("actions", ())
            if "result" in delivery:
                self.verdict = delivery["result"].get("accepted", {}).get("seq", 0)

    async def _send(self, **request):
        await self.connection.send(msgspec.json.encode(request), text=True)


class BothModes(BinaryViews):
    """A seat that notes the bytes of each event's layout, as changes and whole."""

    async def subscribe(self, **seat):
        self.sizes = defaultdict(dict)
        changes = seat | {"layout": LAYOUT_MODE_CHANGES, "with_legal_actions": True}
        await self._send(subscribe=[changes, seat | {"layout": LAYOUT_MODE_WHOLE, "id": 1}])

    def _take(self, delivery):
        if delivery.update.HasField("layout"):
            update = delivery.update
            self.sizes[update.cursor.seq][delivery.subscription_id] = update.layout.ByteSize()
        if not delivery.subscription_id:
            super()._take(delivery)


class Table:
    """A seeded match with a socket for each seat. It goes alike for every kind of seat."""

    def __init__(self, seed):
        self.seats, self.sockets = [], AsyncExitStack()
        self._seed, self._rng, self._ids = seed, random.Random(seed), count()

    async def open(self, server, game, kind):
        async with Wire(server.address) as wire:
            match = await wire.started(game.id, game.min_players, seed=self._seed)
        for token in match.tokens.values():
            opening = play_socket(server.web_port, kind.subprotocol)
            seat = kind((await self.sockets.enter_async_context(opening)).connection)
            await seat.subscribe(match_id=match.id, token=token)
            while not seat.seq:
                await seat.read()
            self.seats.append(seat)
        return self

    @property
    def movers(self):
        return [seat for seat in self.seats if seat.actions]

    async def play(self, moves):
        """Each move waits until every seat has seen the last. Gives how many were accepted."""
        accepted = 0
        while accepted < moves and self.movers:
            mover = self._rng.choice(self.movers)
            mover.verdict = None
            await mover.move(self._rng.choice(mover.actions), f"{next(self._ids):016}")
            while mover.verdict is None:
                await mover.read()
            accepted += bool(mover.verdict)
            for seat in self.seats:
                while seat.seq < max(mover.seq, mover.verdict):
                    await seat.read()
        return accepted


class Load:
    """Matches of one game and one kind of seat. A match that ends is replaced, off the clock."""

    def __init__(self, stack, game, kind):
        self._stack, self._game, self._kind = stack, game, kind
        self._tables, self._seeds = [], count()

    async def take_turn(self):
        for table in [table for table in self._tables if not table.movers]:
            await table.sockets.aclose()
            self._tables.remove(table)
        while len(self._tables) < MATCHES:
            table = Table(next(self._seeds))
            self._tables.append(await table.open(self._stack.servers[0], self._game, self._kind))
        before = self._stack.server_cpu_seconds()
        played = await asyncio.gather(*(table.play(MOVES_IN_A_TURN) for table in self._tables))
        return Counter(actions=sum(played), seconds=self._stack.server_cpu_seconds() - before)

    async def close(self):
        await asyncio.gather(*(table.sockets.aclose() for table in self._tables))


async def share_of_changes(server, game):
    sizes = []
    for seed in range(SIZED_MATCHES):
        table = await Table(seed).open(server, game, BothModes)
        async with table.sockets:
            await table.play(MOST_SIZED_MOVES)
        sizes += [pair for seat in table.seats for pair in seat.sizes.values() if len(pair) == 2]
    changes, whole = (mean(pair[mode] for pair in sizes) for mode in (0, 1))
    return {"changes_bytes": changes, "whole_bytes": whole, "changes_over_whole": changes / whole}


async def costs(stack, game):
    loads = [Load(stack, game, kind) for kind in (BinaryViews, JsonLayouts)]
    totals = [Counter(), Counter()]
    for turn in range(WARM_UP_TURNS + TURNS):
        for load, total in zip(loads, totals, strict=True):
            spent = await load.take_turn()
            if turn >= WARM_UP_TURNS:
                total.update(spent)
    for load in loads:
        await load.close()
    binary, json = (1e6 * total["seconds"] / total["actions"] for total in totals)
    return {"binary_views_us": binary, "json_layouts_us": json, "json_over_binary": json / binary}


async def of_game(game):
    with running(web=True) as stack:
        [server] = stack.servers
        # Costs come first, or the server would remember parts of the very matches to come.
        return await costs(stack, game) | await share_of_changes(server, game)


async def layouts():
    figures = {}
    for game in real_games():
        figures |= {f"{game.id}_{name}": each for name, each in (await of_game(game)).items()}
    return figures
