"""The quiet match: two seats that move at leisure and a spectator, who time what they wait for."""

import asyncio
import os
import random
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import grpc
from toy_cards import toy_pb2

from tests.bench.generator import PLAYS
from tests.bench.isolation.tally import reason_in
from tests.bench.lean_stream import LeanStream
from tests.support.wire import Wire, move, reason_of

# Seat 1's and seat 2's. A new call can queue behind other calls, where an open stream does not.
CALLS = ("Play", "Submit")
IDLE_MOVES = 20
# Far under a seat's rate, and uneven, so as not to fall in step with the server's work.
PAUSE_SECONDS = (0.005, 0.025)


class Moment(NamedTuple):
    wall: float
    loop_cpu: float


class Sample(NamedTuple):
    call: str
    sent: Moment
    answered: Moment
    watched: Moment


class QuietMatch:
    def __init__(self, target, patience):
        self.errors = Counter()
        self._target, self._patience = target, patience
        self._schedstat = Path(f"/proc/{target.pid}/task/{target.pid}/schedstat")
        self._results = asyncio.Queue()
        self._moves = {}
        self._watched = {}

    def _now(self):
        return Moment(monotonic(), int(self._schedstat.read_bytes().split()[0]) / 1e9)

    async def open(self):
        self._wire = wire = Wire(self._target.address)
        self._table = table = await wire.started("toy", config=toy_pb2.Config(max_moves=100_000))
        self._cursor = await wire.head(table)
        self._player = await self._subscribed(table.tokens[1], self._to_player)
        self._spectator = await self._subscribed("", self._to_spectator)
        await self.until_watched()

    async def _subscribed(self, token, on_delivery):
        stream = await LeanStream.open(self._target.port, on_delivery)
        stream.outgoing.subscribe.add(match_id=self._table.id, token=token, with_view=True)
        stream.flush()
        return stream

    def _to_player(self, delivery):
        assert not delivery.HasField("error"), delivery.error
        if delivery.HasField("result"):
            self._results.put_nowait(delivery.result)

    def _to_spectator(self, delivery):
        assert not delivery.HasField("error"), delivery.error
        self._watched[delivery.update.cursor.seq] = self._now()

    async def _by_play(self, asked):
        self._player.outgoing.moves.add(move=asked)
        self._player.flush()
        result = await self._results.get()
        if not result.HasField("error"):
            return result
        self.errors[reason_in(result.error)] += 1
        return None

    async def _by_submit(self, asked):
        try:
            return await self._wire.submit(self._table, 2, asked)
        except grpc.aio.AioRpcError as error:
            self.errors[reason_of(error)] += 1
            return None

    async def move(self, call):
        """After an error, such as a Redis timeout, it is sent again and the wait goes on."""
        send = self._by_play if call == "Play" else self._by_submit
        asked, sent, result = move(PLAYS[0], self._cursor), None, None
        try:
            async with asyncio.timeout(self._patience):
                while result is None:
                    await asyncio.sleep(random.uniform(*PAUSE_SECONDS))
                    sent = sent or self._now()
                    result = await send(asked)
        finally:
            self._moves[self._cursor.seq + 1] = call, sent, self._now()
        assert result.HasField("accepted"), result
        self._cursor = result.accepted

    async def until_watched(self):
        async with asyncio.timeout(self._patience):
            while self._cursor.seq not in self._watched:
                await asyncio.sleep(0.01)

    def samples(self):
        """A wait that was given up counts as far as it went."""
        now = self._now()
        return [Sample(*made, self._watched.get(seq, now)) for seq, made in self._moves.items()]

    async def raise_if_cut_off(self):
        failures = [self._player.failure, self._spectator.failure]
        done, _ = await asyncio.wait(failures, return_when="FIRST_COMPLETED")
        raise done.pop().result()


async def _play_until_told(match, parent):
    # Each call is made once more after the load, so that each has a move to show for it.
    moves_after = 0
    for number in count():
        if number == IDLE_MOVES:
            parent.send("ready")
        await match.move(CALLS[number % 2])
        moves_after += parent.poll()
        if moves_after > len(CALLS):
            break
    await match.until_watched()


async def play(parent, target, patience):
    """Says when it has timed the idle server, and then plays until its parent speaks or is gone."""
    with suppress(PermissionError):
        os.nice(-10)
    match = QuietMatch(target, patience)
    await match.open()
    async with asyncio.TaskGroup() as tasks:
        guard = tasks.create_task(match.raise_if_cut_off())
        try:
            await _play_until_told(match, parent)
        except TimeoutError:
            match.errors["UNANSWERED"] += 1
        guard.cancel()
    parent.recv()
    parent.send((match.samples(), dict(match.errors)))
