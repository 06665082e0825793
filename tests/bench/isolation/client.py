"""The load's client, which repeats a load and notes when the server was under it."""

import asyncio
import os
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from time import monotonic
from typing import NamedTuple

from tests.bench.isolation.tally import Tally
from tests.support.wire import Wire

MOST_ROUNDS = 100
REST_SECONDS = 0.1
SET_UP_SECONDS = 120


class Target(NamedTuple):
    """The server under test, and its Redis."""

    pid: int
    port: int
    web_port: int
    redis_url: str

    @property
    def address(self):
        return f"127.0.0.1:{self.port}"


class Plan(NamedTuple):
    load: str
    scale: float
    seconds: float
    """No round begins after this long."""
    patience: float
    """A round is given up after this long."""


class Phase(NamedTuple):
    name: str
    start: float
    end: float


class Client:
    def __init__(self, target, plan, wire):
        self.target, self.plan, self.wire = target, plan, wire
        self.phases = []
        self.tallies = defaultdict(Tally)
        self.counts = Counter()

    def scaled(self, number):
        return max(1, round(number * self.plan.scale))

    def copies(self, size):
        """The sizes of requests that a limit keeps from growing, so that there are more of them."""
        copies = self.scaled(1)
        return [min(size, self.scaled(size) // copies)] * copies

    @contextmanager
    def phase(self, name):
        start = monotonic()
        try:
            yield
        finally:
            self.phases.append(Phase(name, start, monotonic()))


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


async def apply(parent, target, plan, load):
    """`load` sets itself up, and gives the function that makes one round of it."""
    os.nice(5)
    async with Wire(target.address) as wire:
        client = Client(target, plan, wire)
        one_round = await asyncio.wait_for(load(client), SET_UP_SECONDS)
        rounds, end = 0, monotonic() + plan.seconds
        with suppress(TimeoutError):
            while not rounds or (rounds < MOST_ROUNDS and monotonic() < end):
                rounds += 1
                await asyncio.wait_for(one_round(), plan.patience)
                await asyncio.sleep(REST_SECONDS)
        work = {unit: tally.figures() for unit, tally in client.tallies.items()}
        parent.send((client.phases, {"rounds": rounds, "work": work, "counts": client.counts}))
