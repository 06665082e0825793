"""Races for a Joker: between servers, and between a near player and a far one."""

import asyncio
from contextlib import AsyncExitStack

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import event_pb2
from tablefold.client import AsyncClient
from tests.support.cable import cable_to
from tests.support.coups import CONFIG, at_a_coup, slap_at_once, way_to_a_coup
from tests.support.wire import Wire


async def races(addresses, count, at_once=4):
    """Each has a racer on every server. Gives how many each seat won, and raises on a bad race."""
    wins, to_run = [0] * len(addresses), iter(range(count))

    async def keep_racing(wires):
        for number in to_run:
            dealer = wires[number % len(wires)]
            table, seen = await at_a_coup(dealer, len(wires))
            winner = await slap_at_once(wires, table, seen)
            logged = await dealer.events(table, after_seq=seen.seq)
            slaps = [event.seat for event in logged if event.kind == event_pb2.EVENT_KIND_ACTION]
            assert slaps == [winner] and len(logged) == len(wires)
            wins[winner - 1] += 1

    async with AsyncExitStack() as stack:
        wires = [await stack.enter_async_context(Wire(address)) for address in addresses]
        await asyncio.gather(*(keep_racing(wires) for _ in range(at_once)))
    return wins


async def far_wins(address, count, *, round_trip, sooner, reaction=0.15, **settings):
    """How many slaps the player with the longer round trip wins, by reacting sooner."""
    seed, [(seat, declare_war)] = way_to_a_coup(2, decisive=False)

    async def slap(subscription, seconds):
        async with subscription:
            await subscription.receive()
            await asyncio.sleep(seconds)
            return (await subscription.act(takeover.Slap())).HasField("accepted")

    async with (
        cable_to(address) as cable,
        AsyncClient(cable.address, connect_seconds=30) as far,
        AsyncClient(address) as near,
        Wire(address) as dealer,
    ):
        cable.delay_seconds, wins = round_trip / 2, 0
        for _ in range(count):
            table = await dealer.started(seed=seed, config=CONFIG, **settings)
            seats = [await c.subscribe(table.id, table.tokens[n]) for n, c in ((1, far), (2, near))]
            for subscription in seats:
                await subscription.receive()
            won_far, won_near, _ = await asyncio.gather(
                slap(seats[0], reaction),
                slap(seats[1], reaction + sooner),
                dealer.act(table, seat, declare_war),
            )
            assert won_far != won_near
            wins += won_far
    return wins
