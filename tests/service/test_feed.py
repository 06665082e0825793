"""WatchMatches."""

import asyncio

from tablefold.api.v1 import errors_pb2, event_pb2, lobby_pb2, match_pb2, play_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.service.store.layout import SHARD_KEYS, SHARDS, Growth, log_key
from tests.support.playing import finished
from tests.support.wire import Table, Wire, eventually, fails, new_token, talk


async def read_feed(wire, gaps=None, **fields):
    """The events up to now, and the cursor after them. Its gaps are added to `gaps`."""
    call, events = wire.play.WatchMatches(play_pb2.WatchMatchesRequest(**fields)), []
    async for frame in call:
        events += frame.events
        if gaps is not None:
            gaps += frame.gaps
        if frame.caught_up:
            call.cancel()
            return events, frame.feed_cursor
    raise AssertionError("the feed ended")


async def test_the_feed_gives_each_public_event_once_and_resumes_from_any(wire):
    labels = {"test": new_token()}
    _, start = await read_feed(wire)
    by_reaction = {"arbitration": match_pb2.ARBITRATION_REACTION, "max_lag_seconds": 0.01}
    tables = await asyncio.gather(
        finished(wire, labels=labels), finished(wire, labels=labels, **by_reaction), finished(wire)
    )
    events, end = await read_feed(wire, feed_cursor=start, labels=labels)
    for table in tables[:2]:
        assert [e.event for e in events if e.match_id == table.id] == await wire.events(table)
    assert tables[2].id not in {each.match_id for each in events}

    def places(some):
        return sorted((each.match_id, each.event.seq) for each in some)

    for index in [*range(6), *range(6, len(events), 7)]:
        rest, _ = await read_feed(wire, feed_cursor=events[index].feed_cursor, labels=labels)
        assert places(rest) == places(events[index + 1 :])
    assert (await read_feed(wire, feed_cursor=end, labels=labels))[0] == []


async def test_the_feed_resumes_from_within_a_batch(shared_redis, wire):
    labels = {"test": new_token()}
    # More matches than shards, so some share a feed, and one frame of moves makes one batch.
    tables = [await wire.create(labels=labels) for _ in range(SHARDS + 4)]
    frame, call = play_pb2.PlayRequest(), wire.play.Play()
    for number, table in enumerate(tables):
        await wire.join(table)
        frame.subscribe.add(id=number, match_id=table.id, token=table.tokens[1])
        frame.moves.add(subscription_id=number, move=talk())
    _, start = await read_feed(wire)
    await call.write(frame)
    results = 0
    while results < len(tables):
        results += sum(each.HasField("result") for each in (await call.read()).deliveries)
    call.cancel()
    with shared_redis.client() as client:
        entries = [entry for keys in SHARD_KEYS for _, entry in client.xrange(keys.feed)]
    assert max(len(Growth.all_in(entry[b"g"])) for entry in entries) > 1

    events, _ = await read_feed(wire, feed_cursor=start, labels=labels)
    assert sorted(each.match_id for each in events) == sorted(table.id for table in tables)
    for index, event in enumerate(events):
        rest, _ = await read_feed(wire, feed_cursor=event.feed_cursor, labels=labels)
        assert [each.match_id for each in rest] == [each.match_id for each in events[index + 1 :]]


async def test_a_result_stands_alone_and_comes_live(wire):
    labels = {"test": new_token()}
    request = play_pb2.WatchMatchesRequest(
        game="takeover", labels=labels, starts_and_results_only=True
    )
    call = wire.play.WatchMatches(request)
    await call.read()
    await finished(wire, "mad", labels=labels)
    table, events = await finished(wire, labels=labels, seed=3), []
    while len(events) < 2:
        events += (await call.read()).events
    call.cancel()
    start, result = events
    assert (start.event.kind, start.match.HasField("outcome")) == (
        event_pb2.EVENT_KIND_STARTED,
        False,
    )
    assert (result.match.match_id, result.match.seeded) == (table.id, True)
    assert [player.bot for player in result.match.players] == [match_pb2.BOT_LEVEL_SENSIBLE] * 2
    assert result.match.outcome == (await wire.get(table)).match.outcome


async def test_a_deleted_match_does_not_stop_the_feed(wire):
    labels = {"test": new_token()}
    _, start = await read_feed(wire)
    gone, kept = await finished(wire, labels=labels), await finished(wire, labels=labels)
    await wire.lobby.DeleteMatch(lobby_pb2.DeleteMatchRequest(match_id=gone.id, token=gone.host))
    events, _ = await read_feed(wire, feed_cursor=start, labels=labels)
    assert {each.match_id for each in events} == {kept.id}


async def test_a_deleted_matchs_notes_are_not_taken_for_one_that_has_its_id(wire):
    labels = {"test": new_token()}
    _, start = await read_feed(wire)
    request = lobby_pb2.CreateMatchRequest(game="takeover", host_token=new_token())
    request.settings.labels.update(labels)
    table = Table(
        (await wire.lobby.CreateMatch(request)).match.match_id, request.host_token, {}, None
    )
    await wire.order(table, abort=HostOrder.Abort())
    await wire.lobby.DeleteMatch(lobby_pb2.DeleteMatchRequest(match_id=table.id, token=table.host))
    await wire.lobby.CreateMatch(request)
    await wire.join(table)
    events, _ = await read_feed(wire, feed_cursor=start, labels=labels)
    assert [each.event for each in events] == await wire.events(table)


async def test_a_cursor_that_the_feed_has_passed_or_lost_is_an_error(start_redis, start_server):
    redis = start_redis()
    async with Wire(start_server("--feed-length", 5, redis_url=redis.url).address) as wire:
        table = await wire.started()
        _, early = await read_feed(wire)
        for _ in range(250):
            await wire.submit(table, 1, talk())
        with fails("CURSOR_EXPIRED"):
            await read_feed(wire, feed_cursor=early)
        events, late = await read_feed(wire, from_oldest=True)
        assert events[-1].event.seq == (await wire.head(table)).seq
        with redis.client() as client:
            client.flushall()
        with fails("CURSOR_EXPIRED"):
            await read_feed(wire, feed_cursor=late)


def told(gaps):
    return {(gap.match_id, errors_pb2.ErrorReason.Name(gap.error.reason)[13:]) for gap in gaps}


async def test_a_consumer_is_told_of_each_match_that_it_cannot_be_given(start_redis, start_server):
    redis = start_redis()
    server = start_server(redis_url=redis.url)
    async with Wire(server.address) as wire:
        _, start = await read_feed(wire)
        kept, deleted, damaged = [await finished(wire) for _ in range(3)]
        await wire.delete(await finished(wire, unlisted=True))
        last = (await wire.head(deleted)).seq
        await wire.delete(deleted)
        with redis.client() as client:
            client.xdel(log_key(damaged.id), f"{(await wire.head(damaged)).seq - 1}-0")

        events, end = await read_feed(wire, gaps := [], feed_cursor=start)
        assert told(gaps) == {(deleted.id, "UNKNOWN_MATCH"), (damaged.id, "LOG_DAMAGED")}
        missing = [range(g.after_seq, g.through_seq) for g in gaps if g.match_id == deleted.id]
        assert [seq for part in missing for seq in part] == [*range(last)]
        assert [e.event for e in events if e.match_id == kept.id] == await wire.events(kept)
        assert damaged.id in server.log()

        await read_feed(wire, gaps := [], feed_cursor=start, game="mad")
        assert (deleted.id, "UNKNOWN_MATCH") in told(gaps)
        await read_feed(wire, gaps := [], feed_cursor=end)
        assert gaps == []


async def test_a_match_that_passed_its_retention_is_a_gap(start_clocked, clock):
    wire = await start_clocked(retention_seconds=60, grace_seconds=0)
    _, start = await read_feed(wire)
    table = await wire.create()
    await wire.order(table, abort=HostOrder.Abort())
    await wire.closed(table)
    clock.advance(61)

    async def is_gone():
        return not (await wire.lobby.ListMatches(lobby_pb2.ListMatchesRequest())).matches

    await eventually(is_gone)
    await read_feed(wire, gaps := [], feed_cursor=start, starts_and_results_only=True)
    assert told(gaps) == {(table.id, "UNKNOWN_MATCH")}


async def test_a_backlog_of_several_reads_and_frames_comes_whole(start_server):
    async with Wire(start_server().address) as wire:
        table = await wire.started()
        _, start = await read_feed(wire)
        # One at a time, each has a note of its own. A read takes 100, counting the cursor's own.
        for _ in range(301):
            await wire.submit(table, 1, talk("語" * 500))
        events, _ = await read_feed(wire, feed_cursor=start)
        assert [each.event.seq for each in events] == [*range(5, 306)]
        assert sum(each.ByteSize() for each in events) > 3 * (256 << 10)
        for behind in (98, 99, 100, 101, 198, 199, 200):
            rest, _ = await read_feed(wire, feed_cursor=events[-behind - 1].feed_cursor)
            assert rest == events[-behind:]
