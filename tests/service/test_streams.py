"""Subscriptions: history and live events, with no gap, repeat or unbounded queue."""

import asyncio

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import errors_pb2, event_pb2, match_pb2, move_pb2, play_pb2
from tablefold.api.v1.match_pb2 import Cursor
from tablefold.service.api import open_streams
from tests.support.playing import QUICK_BOT, finished, play_out
from tests.support.wire import Wire, fails, move, talk


async def collect(deliveries):
    return [delivery async for delivery in deliveries]


async def deliveries_of(call):
    async for frame in call:
        for delivery in frame.deliveries:
            yield delivery


def subscribing(table, *seats, **fields):
    asked = [
        play_pb2.Subscription(
            id=seat, match_id=table.id, token=table.tokens.get(seat, ""), **fields
        )
        for seat in seats
    ]
    return play_pb2.PlayRequest(subscribe=asked)


def moving(number, *moves):
    tagged = [play_pb2.SubscriptionMove(subscription_id=number, move=each) for each in moves]
    return play_pb2.PlayRequest(moves=tagged)


@pytest.mark.parametrize("game", ["takeover", "franchise"])
async def test_the_replayed_table_equals_the_live_one_for_every_viewer_and_event(wire, game):
    table = await wire.started(game, 3, host_starts=True)
    tokens = ["", *table.tokens.values()]
    watches = [wire.watch(table, t, with_view=True, with_legal_actions=True) for t in tokens]
    for watching in watches:
        await anext(watching)
    collecting = asyncio.gather(*map(collect, watches))
    await wire.order(table, start=move_pb2.HostOrder.Start())
    await play_out(wire, table)
    last = (await wire.head(table)).seq
    for token, deliveries in zip(tokens, await collecting, strict=True):
        assert [each.update.event.seq for each in deliveries] == list(range(5, last + 1))
        for live in (each.update for each in deliveries):
            replayed = await wire.update_at(table, token, live.event.seq)
            assert live.HasField("view")
            if not live.HasField("match"):
                replayed.ClearField("match")
            assert replayed == live


async def test_a_watch_from_any_cursor_gives_each_later_event_once(wire):
    table = await finished(wire, seed=5)
    events = await wire.events(table)
    for cursor in [Cursor(), *(Cursor(seq=e.seq, mark=e.mark) for e in events)]:
        deliveries = await collect(wire.watch(table, after=cursor, with_view=True))
        got = [each.update.event for each in deliveries if each.update.HasField("event")]
        assert got == events[cursor.seq :]
        only_last = [False] * (len(deliveries) - 1) + [True]
        assert [each.caught_up for each in deliveries] == only_last
        assert [each.update.HasField("view") for each in deliveries] == only_last


async def test_history_joins_live_events_while_the_match_runs(wire):
    table = await wire.create("mad", players=4, bots=[QUICK_BOT] * 4)
    watches = []
    async for delivery in wire.watch(table):
        if delivery.update.cursor.seq % 25 == 0:
            watches.append(asyncio.create_task(collect(wire.watch(table, after=Cursor()))))
    events = await wire.events(table)
    assert len(watches) > 1
    for deliveries in await asyncio.gather(*watches):
        assert [each.update.event for each in deliveries] == events


async def test_a_cursor_that_the_log_does_not_have_is_an_error(wire):
    table = await wire.started()
    head = await wire.head(table)
    for cursor in (Cursor(seq=head.seq + 1, mark=head.mark), Cursor(seq=2, mark=head.mark)):
        with fails("UNKNOWN_CURSOR"):
            await anext(wire.watch(table, after=cursor))
        with fails("UNKNOWN_CURSOR"):
            await wire.submit(table, 1, move(takeover.DeclareWar(), cursor))
    with fails("UNKNOWN_CURSOR"):
        await wire.update_at(table, seq=head.seq + 1)
    with fails("UNKNOWN_CURSOR"):
        await wire.events(table, after_seq=head.seq + 1)


async def test_one_play_stream_carries_many_seats_and_the_result_rides_on_the_update(wire):
    table = await wire.started()
    call = wire.play.Play()
    await call.write(subscribing(table, 1, 2, 0, with_view=True))
    incoming = deliveries_of(call)
    present = [await anext(incoming) for _ in range(3)]
    assert [(d.subscription_id, d.update.seat, d.caught_up) for d in present] == [
        (1, 1, True),
        (2, 2, True),
        (0, 0, True),
    ]
    await call.write(moving(2, move(takeover.DeclareWar(), present[0].update.cursor)))
    after = {d.subscription_id: d for d in [await anext(incoming) for _ in range(3)]}
    assert after[2].result.accepted == after[2].update.cursor
    assert [after[n].HasField("result") for n in (0, 1, 2)] == [False, False, True]
    assert [after[n].update.event.HasField("move") for n in (0, 1, 2)] == [False, False, True]
    call.cancel()


async def test_a_failure_on_a_play_stream_leaves_the_rest_running(wire):
    table = await wire.started()
    call = wire.play.Play()
    frame = subscribing(table, 1)
    frame.subscribe.add(id=7, match_id="nonesuch")
    await call.write(frame)
    incoming = deliveries_of(call)
    failed, present = await anext(incoming), await anext(incoming)
    assert (failed.subscription_id, failed.error.reason) == (
        7,
        errors_pb2.ERROR_REASON_UNKNOWN_MATCH,
    )
    await call.write(moving(7, talk(request_id="a")))
    assert (await anext(incoming)).result.error.reason == errors_pb2.ERROR_REASON_INVALID_REQUEST
    await call.write(moving(1, move(takeover.Slap(), present.update.cursor), talk()))
    results = [(await anext(incoming)).result for _ in range(2)]
    assert {result.WhichOneof("verdict") for result in results} == {"refused", "accepted"}
    await call.write(play_pb2.PlayRequest(unsubscribe=[1]))
    await call.done_writing()
    assert await collect(incoming) == [play_pb2.Delivery(subscription_id=1, ended=True)]


async def test_a_move_is_answered_though_its_subscription_has_ended(wire):
    table = await wire.started()
    call = wire.play.Play()
    await call.write(subscribing(table, 1, 2))
    incoming = deliveries_of(call)
    for _ in range(2):
        await anext(incoming)
    frame = moving(1, talk())
    frame.unsubscribe.append(1)
    await call.write(frame)
    await wire.order(table, abort=move_pb2.HostOrder.Abort())
    await wire.closed(table)
    await call.write(moving(2, talk()))
    await call.done_writing()
    results = {d.subscription_id: d.result async for d in incoming if d.HasField("result")}
    assert sorted(results) == [1, 2]
    assert results[2].error.reason == errors_pb2.ERROR_REASON_MATCH_CLOSED


async def test_many_subscriptions_can_begin_at_once_on_a_small_queue(start_server):
    async with Wire(start_server("--max-queue-bytes", 20_000).address) as wire:
        table = await finished(wire, seed=5)
        head = (await wire.head(table)).seq
        near_the_end = (await wire.update_at(table, seq=head - 3)).cursor
        asked = subscribing(table, *range(10, 510), after=near_the_end, with_view=True).subscribe
        call = wire.play.Watch(play_pb2.WatchRequest(subscriptions=asked))
        got = [(d.subscription_id, d.update.event.seq) async for d in deliveries_of(call)]
        assert sorted(got) == [
            (n, seq) for n in range(10, 510) for seq in range(head - 2, head + 1)
        ]


async def test_the_first_frame_has_the_servers_time(wire):
    table = await wire.started()
    call = wire.play.Watch(play_pb2.WatchRequest(subscriptions=subscribing(table, 0).subscribe))
    created = table.created.match.created_micros
    assert created <= (await call.read()).server_time_micros < created + 600_000_000
    call.cancel()


async def test_a_seat_that_loses_its_token_loses_its_subscription(wire):
    table = await wire.started()
    watching = wire.watch(table, table.tokens[1], with_view=True)
    await anext(watching)
    await wire.order(table, replace_token=move_pb2.HostOrder.ReplaceToken(seat=1))
    last = (await anext(watching)).update
    assert (last.event.kind, last.seat) == (event_pb2.EVENT_KIND_TOKEN_REPLACED, 0)
    with fails("TOKEN_INVALID"):
        await anext(watching)


async def test_a_spectator_that_never_reads_is_cut_off_and_misses_nothing(start_server):
    server = start_server("--max-queue-bytes", 50_000, "--max-talk-chars", 50_000)
    async with Wire(server.address) as players, Wire(server.address) as stalled:
        table = await players.started()
        watching = stalled.watch(table)
        cursor = (await anext(watching)).update.cursor
        # Far more than gRPC's own buffers take. Each is answered, though nobody is reading.
        for _ in range(400):
            assert (await players.submit(table, 1, talk("x" * 50_000))).HasField("accepted")
        await players.order(table, abort=move_pb2.HostOrder.Abort())
        seen = [cursor.seq]
        with fails("SLOW_CONSUMER"):
            async for delivery in watching:
                seen.append((cursor := delivery.update.cursor).seq)
        seen += [each.update.cursor.seq async for each in stalled.watch(table, after=cursor)]
        assert seen == list(range(seen[0], (await players.head(table)).seq + 1))


async def test_a_heartbeat_never_cuts_off_a_reader_of_history(start_clocked, monkeypatch):
    monkeypatch.setattr(open_streams, "HEARTBEAT_SECONDS", 0.001)
    wire = await start_clocked(max_queue_bytes=1024, max_talk_chars=50_000)
    table = await wire.started()
    # Each of these fills the queue by itself.
    for _ in range(100):
        last = (await wire.submit(table, 1, talk("x" * 50_000))).accepted.seq
    watching = wire.watch(table, after=Cursor())
    seen = [(await anext(watching)).update.cursor.seq for _ in range(last)]
    assert seen == list(range(1, last + 1))


async def test_a_watcher_on_one_server_gets_what_another_stores(start_server):
    async with Wire(start_server().address) as one, Wire(start_server().address) as other:
        table = await one.create(players=2)
        watching = asyncio.create_task(collect(other.watch(table, after=Cursor())))
        await one.join(table)
        await other.join(table)
        # Seat 1 joined on one server, and acts on the other at once.
        await other.act(table, 1, takeover.DeclareWar())
        assert (await play_out(one, table)).status == match_pb2.MATCH_STATUS_CLOSED
        assert [each.update.event for each in await watching] == await one.events(table)


async def test_a_token_that_took_a_seat_through_another_server_sees_as_that_seat(start_server):
    async with Wire(start_server().address) as one, Wire(start_server().address) as other:
        table = await one.create(players=2)
        await other.join(table, token=table.host)
        await other.join(table)
        first = await anext(one.watch(table, table.host, with_legal_actions=True))
    assert (first.update.seat, first.update.legal_actions.total) == (1, 1)


async def test_many_subscriptions_that_fail_at_once_are_each_told(wire):
    table = await wire.started()
    frame = subscribing(table, *range(10, 30))
    for number in range(100, 400):
        frame.subscribe.add(id=number, match_id="nonesuch")
    call = wire.play.Play()
    await call.write(frame)
    incoming = deliveries_of(call)
    deliveries = [await anext(incoming) for _ in range(320)]
    call.cancel()
    assert [d.subscription_id for d in deliveries if d.HasField("error")] == [*range(100, 400)]
