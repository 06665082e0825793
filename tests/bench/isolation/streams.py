"""The loads' `Play` streams, which count a refusal and go on."""

import asyncio
from collections import Counter
from contextlib import suppress

import grpc

from tablefold.api.v1.play_pb2 import PlayRequest
from tests.bench.isolation.client import until
from tests.bench.isolation.tally import reason_in
from tests.support.wire import Wire, reason_of


class FullStream:
    """As a `LeanStream`, but through gRPC, whose flow control a large frame needs."""

    def __init__(self, port, on_delivery):
        self.outgoing = PlayRequest()
        self.end_reason = None
        self._frames = asyncio.Queue()
        self._is_accepted = asyncio.Event()
        self._task = asyncio.create_task(self._run(port, on_delivery))

    @classmethod
    async def open(cls, port, on_delivery):
        return cls(port, on_delivery)

    def flush(self):
        self._frames.put_nowait(self.outgoing)
        self.outgoing = PlayRequest()

    def close(self):
        self._task.cancel()

    async def _write(self, call):
        await self._is_accepted.wait()
        # The reader reports why a call has ended.
        with suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
            while True:
                await call.write(await self._frames.get())

    async def _run(self, port, on_delivery):
        async with Wire(f"127.0.0.1:{port}") as wire:
            call = wire.play.Play()
            writer = asyncio.create_task(self._write(call))
            try:
                async for frame in call:
                    self._is_accepted.set()
                    for delivery in frame.deliveries:
                        on_delivery(delivery)
                self.end_reason = "OK"
            except grpc.aio.AioRpcError as error:
                self.end_reason = reason_of(error)
            finally:
                writer.cancel()


class Mover:
    """Sends moves in one frame. If the stream ends, those with no verdict count as refused."""

    def __init__(self, port, tally, on_delivery=lambda _: None):
        self._stream = FullStream(port, self._receive)
        self._subscribed = set()
        self._tally, self._on_delivery = tally, on_delivery
        self._waiting = 0

    async def sit_at(self, table, seats):
        """Each subscription has its seat's number as its id."""
        for seat in seats:
            self._stream.outgoing.subscribe.add(
                id=seat, match_id=table.id, token=table.tokens[seat]
            )
        self._stream.flush()
        await until(lambda: self._subscribed.issuperset(seats))

    def send(self, frame):
        self._waiting += len(frame.moves)
        self._tally.asked += len(frame.moves)
        self._stream.outgoing = frame
        self._stream.flush()

    def _receive(self, delivery):
        self._on_delivery(delivery)
        if delivery.HasField("result"):
            self._waiting -= 1
            self._tally.note(delivery.result)
        else:
            self._subscribed.add(delivery.subscription_id)

    def is_answered(self):
        return not self._waiting or self._stream.end_reason

    def close(self):
        if reason := self._stream.end_reason:
            self._tally.refused[reason] += self._waiting
        self._stream.close()


class Listeners:
    """The subscriptions of one stream. Each is done once it has heard every talk."""

    def __init__(self, tally):
        self._tally = tally
        self._deliveries = Counter()
        """For each subscription that has not failed. The first is the one that catches it up."""

    async def open(self, kind, port, table, token, number):
        self._stream = stream = await kind.open(port, self._receive)
        self._tally.asked += number
        for id_ in range(number):
            self._deliveries[id_] = 0
            stream.outgoing.subscribe.add(id=id_, match_id=table.id, token=token, with_view=True)
        stream.flush()

    def _receive(self, delivery):
        if delivery.HasField("error"):
            self._tally.refused[reason_in(delivery.error)] += 1
            del self._deliveries[delivery.subscription_id]
        else:
            self._deliveries[delivery.subscription_id] += 1

    def have_heard(self, talks):
        return self._stream.end_reason or all(n > talks for n in self._deliveries.values())

    def close(self, talks):
        done = sum(n > talks for n in self._deliveries.values())
        self._tally.done += done
        if reason := self._stream.end_reason:
            self._tally.refused[reason] += len(self._deliveries) - done
        self._stream.close()
