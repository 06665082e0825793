"""Sends the transactions of many matches to Redis together."""

import asyncio
from collections import OrderedDict
from itertools import islice
from time import perf_counter
from typing import Protocol

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.service.metrics import Metrics
from tablefold.service.runtime.health import StoreHealth
from tablefold.service.runtime.outages import Outages
from tablefold.service.scheduler import BUSY_SHARE, SLICE_SECONDS
from tablefold.service.store.failures import unavailable
from tablefold.service.store.logs import Append, Logs, Reply

_URGENT_IN_A_BATCH = 256
_FEWEST_OTHERS_IN_A_BATCH = 16
_ONE_MATCHS_SECONDS = 2 * SLICE_SECONDS
_PASSES_FROM_SOCKET_TO_INBOX = 3
# About as long as a move takes, so that it meets few steps that can't be split, such as a deal.
_REST_SECONDS = 0.005


class Batched(Protocol):
    """A match, as a batch sees it. After `begin` and `prepare` comes one of the others."""

    def begin(self, until: float) -> None: ...

    def prepare(self) -> Append: ...

    def finish(self, reply: Reply) -> None: ...

    def fail(self, error: MatchError) -> None: ...

    def give_up(self, cause: Exception) -> None: ...


class Batcher:
    """For the shards that one script call can reach: all of them, or on a Cluster just one.

    It has one batch in flight, and what arrives meanwhile makes the next. So a quiet server adds
    no delay, and a busy one makes few round trips. A batch has the matches with urgent work, and
    then a slice of the others. After a slice that ran well over, the others rest.
    """

    def __init__(self, shards: list[int], logs: Logs, metrics: Metrics) -> None:
        self.shards = shards
        self.health, self.outages = StoreHealth(shards), Outages()
        self._logs, self._metrics = logs, metrics
        self._urgent: dict[Batched, None] = {}
        self._others: OrderedDict[Batched, None] = OrderedDict()
        self._has_work = asyncio.Event()
        self._passed_over_others = False
        self._are_others_resting = False

    def schedule(self, match: Batched, *, is_urgent: bool) -> None:
        if is_urgent:
            self._urgent[match] = None
            if self._others:
                self._others.pop(match, None)
        elif match not in self._urgent:
            self._others[match] = None
        self._has_work.set()

    def cancel(self, match: Batched) -> None:
        self._urgent.pop(match, None)
        self._others.pop(match, None)

    async def run(self) -> None:
        while True:
            await self._has_work.wait()
            self._has_work.clear()
            while self._urgent or (self._others and not self._are_others_resting):
                await self._gather()
                await self._send(self._begin())

    async def _gather(self) -> None:
        """Let the last batch's updates leave, and the moves that have already come be read."""
        if not self._urgent:
            for _ in range(_PASSES_FROM_SOCKET_TO_INBOX):
                await asyncio.sleep(0)
        count = 1
        while count < len(self._urgent) < _URGENT_IN_A_BATCH:
            count = len(self._urgent)
            for _ in range(_PASSES_FROM_SOCKET_TO_INBOX):
                await asyncio.sleep(0)

    def _begin(self) -> dict[Batched, Append]:
        batch: dict[Batched, Append] = {}
        started = perf_counter()
        # Each step is taken for all matches before the next, which suits the CPU's caches.
        begun = []
        for match in list(islice(self._urgent, _URGENT_IN_A_BATCH)):
            del self._urgent[match]
            if _begun(match, perf_counter() + _ONE_MATCHS_SECONDS):
                begun.append(match)
        for match in begun:
            _prepare(match, batch)
        # A lone move goes by itself, but never twice running, or the others could wait for ever.
        self._passed_over_others = len(batch) == 1 and not self._passed_over_others
        if self._others and not (self._passed_over_others or self._are_others_resting):
            now = perf_counter()
            until = now + max(SLICE_SECONDS, (now - started) * BUSY_SHARE)
            most = max(_FEWEST_OTHERS_IN_A_BATCH, int(len(batch) * BUSY_SHARE))
            for match in [each for each in islice(self._others, most) if each not in batch]:
                self.cancel(match)
                if _begun(match, until):
                    _prepare(match, batch)
                if perf_counter() > until:
                    break
            if perf_counter() > until + SLICE_SECONDS:
                self._are_others_resting = True
                asyncio.get_running_loop().call_later(_REST_SECONDS, self._end_rest)
        return batch

    def _end_rest(self) -> None:
        self._are_others_resting = False
        self._has_work.set()

    async def _send(self, batch: dict[Batched, Append]) -> None:
        started = perf_counter()
        try:
            if not self.health.is_up:
                raise unavailable()
            replies = await self._logs.append(list(batch.values())) if batch else []
        except MatchError as error:
            await self._fail(batch, error)
            return
        self._metrics.append_seconds.observe(perf_counter() - started)
        events = 0
        for (match, append), reply in zip(batch.items(), replies, strict=True):
            if reply == "written":
                events += len(append.entries)
            elif append.entries:
                self._metrics.conflicts.inc()
            try:
                match.finish(reply)
            except Exception as error:
                match.give_up(error)
        self._metrics.events.inc(events)

    async def _fail(self, batch: dict[Batched, Append], error: MatchError) -> None:
        spared = {}
        if error.reason == errors_pb2.ERROR_REASON_STORE_UNAVAILABLE:
            self.health.note_down(error)
        else:
            self.health.note_full(error)
            if any(append.needs_room for append in batch.values()):
                # The whole batch was refused, but a head can still be confirmed, or a match ended.
                spared = {match: append for match, append in batch.items() if not append.needs_room}
        for match in batch:
            if match not in spared:
                try:
                    match.fail(error)
                except Exception as cause:
                    match.give_up(cause)
        await (self._send(spared) if spared else asyncio.sleep(0))


def _begun(match: Batched, until: float) -> bool:
    try:
        match.begin(until)
    except Exception as error:
        match.give_up(error)
        return False
    return True


def _prepare(match: Batched, batch: dict[Batched, Append]) -> None:
    try:
        batch[match] = match.prepare()
    except Exception as error:
        match.give_up(error)
