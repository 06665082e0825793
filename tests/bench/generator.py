"""The load generator: players who each move as soon as they see that they may."""

import asyncio
import random
from itertools import count
from time import perf_counter

from toy_cards import toy_pb2

from tests.bench.lean_socket import BinarySocket
from tests.bench.lean_stream import LeanStream
from tests.support.wire import Wire, pack

PLAYS = [pack(toy_pb2.Play(index=index)) for index in range(5)]
PATIENCE_SECONDS = 300


class Table:
    """One match, and the moves that it has yet to make in this round."""

    def __init__(self, match):
        self.match = match
        self.players = []
        self.moves_left = 0
        self.pause_seconds = 0
        self.finished = None
        self.sent_at = {}
        """When each accepted move was sent, by its event's number."""
        self.seen_at = {}
        """When the last of the other players saw each event."""

    def begin(self, moves, pause_seconds):
        self.moves_left, self.pause_seconds = moves, pause_seconds
        self.finished = asyncio.get_running_loop().create_future()
        self.sent_at, self.seen_at = {}, {}
        for player in self.players:
            player.consider()
        self.check()

    def check(self):
        """A round is over when nothing is in flight, and everyone has seen the same."""
        if self.moves_left > 0 or self.finished is None or self.finished.done():
            return
        if len({p.update.cursor.seq for p in self.players}) == 1 and not any(
            p.sent_at for p in self.players
        ):
            self.finished.set_result(None)


class Player:
    """Plays the toy game from its view, and any other game at random from its legal actions."""

    def __init__(self, table, seat, stream, number):
        self.table, self.seat, self.stream, self.number = table, seat, stream, number
        self.is_toy = table.match.created.match.game == "toy"
        self.update = None
        self.sent_at = 0
        self.moves = 0
        self.rng = random.Random(number)

    def receive(self, delivery):
        table = self.table
        if delivery.HasField("update"):
            self.update = update = delivery.update
            if update.event.seat != self.seat:
                table.seen_at[update.cursor.seq] = perf_counter()
            if not update.prompts:
                table.moves_left = 0
        if delivery.HasField("result"):
            result = delivery.result
            if result.HasField("accepted"):
                table.sent_at[result.accepted.seq] = self.sent_at
            elif self.is_toy or result.HasField("error"):
                raise AssertionError(result)
            self.sent_at = 0
        elif delivery.HasField("error"):
            raise AssertionError(delivery.error)
        if table.pause_seconds:
            asyncio.get_running_loop().call_later(table.pause_seconds, self._after_pause)
        else:
            self.consider()
        table.check()

    def _after_pause(self):
        self.consider()
        self.stream.flush()

    def consider(self):
        table, update = self.table, self.update
        if self.sent_at or table.moves_left <= 0:
            return
        if self.is_toy:
            if update.prompts[0].seat != self.seat:
                return
            action = PLAYS[toy_pb2.View.FromString(update.view.value).played % 5]
        elif update.legal_actions.actions and any(p.seat == self.seat for p in update.prompts):
            action = self.rng.choice(update.legal_actions.actions).action
        else:
            return
        self.moves += 1
        table.moves_left -= 1
        move = self.stream.outgoing.moves.add(subscription_id=self.number).move
        move.request_id = f"{self.moves:016}"
        move.seen.CopyFrom(update.cursor)
        move.action.CopyFrom(action)
        self.sent_at = perf_counter()


class Generator:
    def __init__(self, servers, *, multiplexed=False, split=False, sockets=False):
        """With several servers, each match is on one, or if `split` each seat is."""
        self._servers, self._multiplexed, self._split = servers, multiplexed, split
        self._sockets = sockets
        self._streams = {}
        self._receivers = {}
        self._numbers = count(1)
        self._waiting = {}

    async def __aenter__(self):
        self.wires = [Wire(server.address) for server in self._servers]
        return self

    async def __aexit__(self, *_):
        for stream in self._streams.values():
            stream.close()
        for wire in self.wires:
            await wire.channel.close()

    async def open(self, matches, game="toy", players=2, max_moves=100_000):
        tables = []
        while len(tables) < matches:
            batch = range(len(tables), min(matches, len(tables) + 50))
            tables += await asyncio.gather(
                *(self._open(n, game, players, max_moves) for n in batch)
            )
        return tables

    async def _open(self, index, game, players, max_moves):
        config = toy_pb2.Config(max_moves=max_moves) if game == "toy" else None
        wire = self.wires[index % len(self.wires)]
        table = Table(await wire.started(game, players, config=config, seed=index))
        for seat, token in table.match.tokens.items():
            server = self._servers[(index + seat * self._split) % len(self._servers)]
            number = next(self._numbers)
            player = Player(table, seat, await self._stream(server, number), number)
            await self._subscribe(
                player.stream, number, player.receive, table, token, not player.is_toy
            )
            table.players.append(player)
        return table

    async def add_spectator(self, table, on_delivery):
        number = next(self._numbers)
        stream = await self._stream(self._servers[0], number)
        await self._subscribe(stream, number, on_delivery, table, "", False)

    async def _stream(self, server, number):
        key = server if self._multiplexed else number
        if key not in self._streams:
            if self._sockets:
                opened = await BinarySocket(self._route).connect(server.web_port)
            else:
                opened = await LeanStream.open(server.port, self._route)
            if self._streams.setdefault(key, opened) is not opened:
                opened.close()
        return self._streams[key]

    async def _subscribe(self, stream, number, receiver, table, token, with_legal_actions):
        self._receivers[number] = receiver
        self._waiting[number] = caught_up = asyncio.get_running_loop().create_future()
        stream.outgoing.subscribe.add(
            id=number,
            match_id=table.match.id,
            token=token,
            with_view=True,
            with_legal_actions=with_legal_actions,
        )
        stream.flush()
        await self._unless_failing(caught_up, [stream])

    def _route(self, delivery):
        self._receivers[delivery.subscription_id](delivery)
        if delivery.caught_up:
            self._waiting.pop(delivery.subscription_id).set_result(None)

    async def play(self, tables, moves, pause_seconds=0):
        """Make this many moves at each table. Gives each accepted one's latency in seconds."""
        for table in tables:
            table.begin(moves, pause_seconds)
        streams = {player.stream for table in tables for player in table.players}
        for stream in streams:
            stream.flush()
        await self._unless_failing(asyncio.gather(*(t.finished for t in tables)), streams)
        return [t.seen_at[seq] - sent for t in tables for seq, sent in t.sent_at.items()]

    async def _unless_failing(self, work, streams):
        waits = [work, *(stream.failure for stream in streams)]
        done, _ = await asyncio.wait(waits, timeout=PATIENCE_SECONDS, return_when="FIRST_COMPLETED")
        if work not in done:
            raise done.pop().result() if done else TimeoutError("the load did not finish")
