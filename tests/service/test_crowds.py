"""Spectators, and a seat's subscriptions after its fourth, are served later and together."""

import asyncio

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import errors_pb2, play_pb2
from tests.support.clock import logged
from tests.support.coups import BY_REACTION, at_a_coup
from tests.support.stream import Stream
from tests.support.wire import move, talk


async def test_a_crowd_gets_every_event_in_order_and_then_the_end(wire):
    table = await wire.started()
    head = await wire.head(table)
    seats = [1] * 8 + [0] * 8
    streams = [await Stream(wire).subscribe({1: table}, seat) for seat in seats]
    talker = await Stream(wire).subscribe({1: table}, seat=2)
    for burst in (1, 100, 1, 30):
        await talker.answers([(1, talk("x" * 400)) for _ in range(burst)])
    await wire.act(table, 1, takeover.DeclareWar())
    await wire.order(table, abort={})
    for seat, stream in zip(seats, streams, strict=True):
        await stream.until(lambda stream=stream: stream.ended)
        expected = await wire.events(table, table.tokens.get(seat), after_seq=head.seq)
        assert len(expected) == 135
        assert [update.event for update in stream.updates[1][1:]] == expected


async def test_a_mover_in_a_crowd_gets_its_verdicts_and_nobody_else_does(wire):
    # With no Joker to turn, a slap is always refused.
    table = await wire.started(config=takeover.Config(jokers_per_deck=0))
    head = await wire.head(table)
    *others, mover = [await Stream(wire).subscribe({1: table}, seat=1) for _ in range(6)]
    war = move(takeover.DeclareWar(), head)
    [accepted] = await mover.answers([(1, war)])
    [again] = await mover.answers([(1, war)])
    [refused] = await mover.answers([(1, move(takeover.Slap(), accepted.accepted))])
    assert (accepted.request_id, accepted.accepted.seq) == (war.request_id, head.seq + 1)
    assert (again.accepted, again.duplicate) == (accepted.accepted, True)
    assert refused.HasField("refused")
    last = (await wire.submit(table, 2, talk())).accepted
    expected = await wire.events(table, table.tokens[1], after_seq=head.seq)
    for stream in (*others, mover):
        assert await stream.events_through(1, last.seq) == expected
    assert [len(stream.results) for stream in (*others, mover)] == [0] * 5 + [3]


async def test_a_crowd_that_events_outpace_is_cut_and_resumes_whole(
    start_clocked, clock, clocked_redis
):
    wire = await start_clocked(max_queue_bytes=4096)
    table, seen = await at_a_coup(wire, 2, **BY_REACTION)
    call = wire.play.Play()
    await call.write(play_pb2.PlayRequest(subscribe=[{"match_id": table.id, "after": seen}]))
    while not (await call.read()).deliveries:
        pass
    # A window's events are all released at once.
    sent = [asyncio.create_task(wire.submit(table, 1, move(takeover.Slap(), seen)))]
    await logged(clocked_redis, table, seen.seq + 1)
    sent += [asyncio.create_task(wire.submit(table, 2, talk("語" * 500))) for _ in range(10)]
    await logged(clocked_redis, table, seen.seq + 11)
    clock.advance(1)
    await asyncio.gather(*sent)

    expected, events, cursor, cuts = await wire.events(table, after_seq=seen.seq), [], seen, 0
    while len(events) < len(expected):
        for delivery in (await call.read()).deliveries:
            if delivery.HasField("error"):
                assert delivery.error.reason == errors_pb2.ERROR_REASON_SLOW_CONSUMER
                cuts += 1
                again = {"match_id": table.id, "after": cursor}
                await call.write(play_pb2.PlayRequest(subscribe=[again]))
            else:
                events.append(delivery.update.event)
                cursor = delivery.update.cursor
    call.cancel()
    assert (events, cuts) == (expected, 1)
