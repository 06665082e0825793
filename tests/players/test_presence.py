"""Who is connected."""

import asyncio

from tablefold.api.v1 import play_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.service.store.layout import site_key
from tablefold.service.streams import presence
from tests.players.steps import seated
from tests.support.clock import soon
from tests.support.login import signed_in
from tests.support.wire import Wire


def subscribe(wire, table, metadata=(), **fields):
    asked = play_pb2.Subscription(match_id=table.id, **fields)
    return wire.play.Watch(play_pb2.WatchRequest(subscriptions=[asked]), metadata=metadata)


async def until_present(call, *seats):
    async with asyncio.timeout(30):
        while True:
            for delivery in (await call.read()).deliveries:
                if delivery.HasField("presence") and tuple(delivery.presence.seats) == seats:
                    return


async def test_it_follows_seats_across_servers_and_is_not_in_the_log(start_site):
    here, there = await start_site(), await start_site()
    table = await seated(here, "ann", players=4)
    await here.join(table, seat=4)
    watcher, unasked = subscribe(here, table, with_presence=True), subscribe(here, table)
    await until_present(watcher)
    phone = subscribe(there, table, signed_in("ann"))
    laptop, other = (subscribe(here, table, token=table.tokens[seat]) for seat in (1, 4))
    await until_present(watcher, 1, 4)
    await here.order(table, start=HostOrder.Start())
    await until_present(watcher, 1, 2)
    laptop.cancel()
    other.cancel()
    await until_present(watcher, 1)
    phone.cancel()
    await until_present(watcher)

    await here.order(table, abort=HostOrder.Abort())
    deliveries = [each async for frame in unasked for each in frame.deliveries]
    assert not any(each.HasField("presence") for each in deliveries)
    assert (await here.head(table)).seq == 6


async def test_the_players_of_a_dead_server_lapse(
    start_server, start_clocked, clocked_redis, clock
):
    here, dying = await start_clocked(), start_server(redis_url=clocked_redis.url)
    table = await here.create()
    await here.join(table)
    watcher = subscribe(here, table, with_presence=True)
    async with Wire(dying.address) as there:
        player = subscribe(there, table, token=table.tokens[1])
        await until_present(watcher, 1)
        dying.kill()
        player.cancel()
    clock.advance(3600)
    await until_present(watcher)
    with clocked_redis.client() as client:
        await soon(lambda: not client.keys(site_key("present*")))


async def test_it_comes_back_to_an_emptied_board_in_several_steps(
    start_clocked, clocked_redis, clock, monkeypatch
):
    monkeypatch.setattr(presence, "_MATCHES_AT_A_TIME", 3)
    here, there = await start_clocked(), await start_clocked()
    tables = [await here.started("domination") for _ in range(7)]
    players = [subscribe(there, table, token=table.tokens[2]) for table in tables]
    for _ in range(2):
        watchers = [subscribe(here, table, with_presence=True) for table in tables]
        for watcher in watchers:
            await until_present(watcher, 2)
        with clocked_redis.client() as client:
            client.delete(*client.keys(site_key("present*")))
        await until_present(watchers[0])
        clock.advance(4)
    assert not any(player.done() for player in players)
