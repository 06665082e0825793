"""One order, one winner."""

import asyncio
from contextlib import AsyncExitStack

import grpc
import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.engine import audit, read_archive
from tablefold.games.takeover import Takeover
from tablefold.testing import Scene
from tests.support.clock import logged
from tests.support.coups import BY_REACTION, at_a_coup, slap_at_once
from tests.support.processes import free_port
from tests.support.redis_setups import metric
from tests.support.stream import Stream
from tests.support.wire import Wire, move, reason_of, talk, unpack


@pytest.fixture
async def eight(server):
    async with AsyncExitStack() as stack:
        yield [await stack.enter_async_context(Wire(server.address)) for _ in range(8)]


@pytest.mark.parametrize(("decisive", "times"), [(False, 200), (True, 20)])
async def test_eight_slap_at_once_and_one_wins(eight, decisive, times):
    for _ in range(times):
        table, seen = await at_a_coup(eight[0], 8, decisive=decisive)
        winner = await slap_at_once(eight, table, seen)
        won = (await eight[0].events(table, after_seq=seen.seq))[0]
        assert (won.kind, won.seat) == (event_pb2.EVENT_KIND_ACTION, winner)
        assert (await eight[0].get(table)).match.HasField("outcome") == decisive


async def test_the_losers_of_the_deciding_slap_are_logged_before_the_close(clocked, clock):
    table, seen = await at_a_coup(clocked, 8, decisive=True)
    await slap_at_once([clocked] * 8, table, seen)
    clock.advance(1)
    await clocked.closed(table)
    kinds = [event.kind for event in await clocked.events(table, after_seq=seen.seq + 1)]
    assert kinds == [event_pb2.EVENT_KIND_RACE_LOST] * 7 + [event_pb2.EVENT_KIND_CLOSED]
    assert audit(read_archive(await clocked.export(table))).passed


async def test_a_slap_after_the_close_is_still_told_what_beat_it(clocked, clock):
    table, seen = await at_a_coup(clocked, 2, decisive=True)
    won = await clocked.act(table, 1, takeover.Slap())
    clock.advance(1)
    await clocked.closed(table)
    closing = await clocked.head(table)
    late = await clocked.submit(table, 2, move(takeover.Slap(), seen))
    assert late.race_lost.winning_seq == won.seq
    assert await clocked.head(table) == closing


def seed_where_all_can_deploy():
    for seed in range(1000):
        scene = Scene(Takeover(), 8, seed=seed)
        scene.act(1, takeover.DeclareWar())
        if all(scene.legal(seat, takeover.Deploy) for seat in range(1, 9)):
            return seed
    raise AssertionError("no seed deals everyone the Trigger's suit")


async def test_eight_deploy_from_one_cursor_and_all_stand(eight):
    table = await eight[0].started(players=8, seed=seed_where_all_can_deploy())
    seen = await eight[0].act(table, 1, takeover.DeclareWar())
    deploys = [(await eight[0].legal(table, seat))[0] for seat in range(1, 9)]
    results = await asyncio.gather(
        *(w.submit(table, n + 1, move(deploys[n], seen)) for n, w in enumerate(eight))
    )
    assert sorted(r.accepted.seq for r in results) == list(range(seen.seq + 1, seen.seq + 9))
    assert len(unpack((await eight[0].update_at(table)).view).battlefield) == 9


async def test_fifty_join_four_seats_and_four_get_in(server, wire):
    table = await wire.create(players=4)

    async def join():
        async with Wire(server.address) as own:
            try:
                return (await own.join(table)).seat
            except grpc.aio.AioRpcError as error:
                return reason_of(error)

    results = await asyncio.gather(*(join() for _ in range(50)))
    assert sorted(seat for seat in results if seat != "MATCH_FULL") == [1, 2, 3, 4]
    assert (await wire.get(table)).match.status == match_pb2.MATCH_STATUS_PLAYING


async def test_claims_are_held_back_until_their_window_closes(clocked, clock, clocked_redis):
    wire = clocked
    table, seen = await at_a_coup(wire, 2, **BY_REACTION)
    watching = wire.watch(table)
    await anext(watching)
    slow = move(takeover.Slap(), seen, reaction_micros=10_000_000)
    quick = move(takeover.Slap(), seen, reaction_micros=0)
    clock.advance(0.5)
    results = asyncio.gather(wire.submit(table, 1, slow), wire.submit(table, 2, quick))
    shown = asyncio.ensure_future(anext(watching))
    await logged(clocked_redis, table, seen.seq + 2)
    await wire.create()
    assert not shown.done() and not results.done()

    clock.advance(1)
    assert (await shown).update.event.kind == event_pb2.EVENT_KIND_CLAIM
    # By the time that the first claim is shown, both have been decided.
    assert [event.kind for event in await wire.events(table, after_seq=seen.seq)] == [
        event_pb2.EVENT_KIND_CLAIM,
        event_pb2.EVENT_KIND_CLAIM,
        event_pb2.EVENT_KIND_ACTION,
        event_pb2.EVENT_KIND_RACE_LOST,
    ]
    lost, won = await results
    assert (lost.race_lost.winning_seq, lost.duplicate) == (won.accepted.seq, False)
    again = await wire.submit(table, 2, quick)
    assert (again.accepted, again.duplicate) == (won.accepted, True)
    await watching.aclose()


@pytest.mark.parametrize("in_time", [True, False])
async def test_a_move_is_timed_by_its_arrival_however_long_the_queue_before_it(
    start_clocked, clock, clocked_redis, in_time
):
    port = free_port()
    wire = await start_clocked(max_actions_per_second=1000, metrics_port=port)
    table = await wire.started(config=takeover.Config(idle_seconds=60))
    head = await wire.head(table)
    stream = await Stream(wire).subscribe({1: table}, seat=1)
    transactions = metric(port, "append_seconds_count")
    war = move(takeover.DeclareWar(), head)

    clock.advance(60, micros=-1 if in_time else 1)
    clocked_redis.pause()
    try:
        # The last has no subscription. Its answer needs no Redis, and shows that all have arrived.
        await stream.send([*((1, talk()) for _ in range(200)), (1, war), (2, talk())])
        await stream.until(lambda: stream.results)
        clock.advance(0.5)
    finally:
        clocked_redis.resume()
    await stream.until(lambda: len(stream.results) == 202)
    [verdict] = [result for result in stream.results if result.request_id == war.request_id]
    assert verdict.HasField("accepted") == in_time
    if in_time:
        assert verdict.accepted.seq == head.seq + 201
        assert metric(port, "append_seconds_count") - transactions >= 3
