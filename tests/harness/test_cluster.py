"""A real Redis Cluster of three nodes, whose slots move while matches are played."""

import asyncio
import time
from contextlib import ExitStack

import pytest

from tablefold.client import AsyncClient
from tablefold.service.store.layout import SHARD_KEYS
from tests.harness.trial import trial
from tests.support.processes import free_port, wait_until


class Cluster:
    def __init__(self, nodes, bus_ports, clients):
        self.nodes, self.clients = nodes, clients
        self.keys_moved = 0
        self.ids = [self.ask(n, "MYID") for n in range(3)]
        for n, (first, last) in enumerate([(0, 5460), (5461, 10922), (10923, 16383)]):
            self.ask(n, "SET-CONFIG-EPOCH", n + 1)
            self.ask(n, "ADDSLOTSRANGE", first, last)
        for n in (1, 2):
            self.ask(0, "MEET", "127.0.0.1", nodes[n].port, bus_ports[n])
        wait_until(lambda: all(b"cluster_state:ok" in self.ask(n, "INFO") for n in range(3)))

    def ask(self, node, *words):
        return self.clients[node].execute_command("CLUSTER", *words)

    def move_a_slot(self, rng):
        """As `redis-cli --cluster reshard` does, for a slot that has matches."""
        slots = [self.ask(0, "KEYSLOT", keys.feed) for keys in SHARD_KEYS]
        held = [(n, s) for s in slots for n in range(3) if self.ask(n, "COUNTKEYSINSLOT", s)]
        if not held:
            return
        source, slot = rng.choice(held)
        target = (source + 1) % 3
        self.ask(target, "SETSLOT", slot, "IMPORTING", self.ids[source])
        self.ask(source, "SETSLOT", slot, "MIGRATING", self.ids[target])
        while keys := self.ask(source, "GETKEYSINSLOT", slot, 1):
            self.clients[source].migrate("127.0.0.1", self.nodes[target].port, keys, 0, 10_000)
            self.keys_moved += 1
            # Left half done for a moment, which is the state that a script can't run in.
            time.sleep(0.05)
        for node in (target, source, 3 - target - source):
            self.ask(node, "SETSLOT", slot, "NODE", self.ids[target])


@pytest.fixture
def cluster(start_redis):
    bus_ports = [free_port() for _ in range(3)]
    nodes = [start_redis("--cluster-enabled", "yes", "--cluster-port", str(p)) for p in bus_ports]
    with ExitStack() as stack:
        yield Cluster(nodes, bus_ports, [stack.enter_context(node.client()) for node in nodes])


async def test_matches_finish_on_a_cluster_while_its_slots_move(cluster, start_server):
    addresses = [start_server(redis_url=node.url).address for node in cluster.nodes[:2]]
    verdict = await trial(
        addresses,
        lambda rng: asyncio.to_thread(cluster.move_a_slot, rng),
        seed=1,
        actions=500,
        faults=6,
    )
    assert verdict.problems == []
    assert cluster.keys_moved >= 6
    async with AsyncClient(addresses) as client:
        assert len([match async for match in client.list_matches()]) == verdict.matches
        results = 0
        async for frame in client.watch_matches(from_oldest=True, starts_and_results_only=True):
            results += sum(each.match.HasField("outcome") for each in frame.events)
            if frame.caught_up:
                break
        assert results == verdict.matches
