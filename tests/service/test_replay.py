"""ReplayService, on matches that are longer than any of its pages."""

import json
from itertools import chain

import pytest

from tablefold.api.v1 import match_pb2, replay_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import ALL, read_archive
from tablefold.engine.present.position import whole_update
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.service.store.layout import log_key
from tablefold.service.store.logs import PAGE
from tests.support.playing import finished, talk_until
from tests.support.wire import Wire, fails, talk

MIB = 1 << 20


async def test_a_view_is_given_on_each_side_of_a_page_of_the_log(wire):
    table = await wire.started("domination")
    await talk_until(wire, table, 2 * PAGE + 2)
    for seq in (2 * PAGE + 1, 2 * PAGE, PAGE + 1, PAGE, PAGE - 1):
        assert (await wire.update_at(table, seq=seq)).cursor.seq == seq
    assert (await wire.update_at(table)).cursor == await wire.head(table)


async def test_views_in_any_order_and_in_a_range_are_those_of_a_plain_fold(wire):
    table = await finished(wire, "soldier-spy", seed=2)
    log = read_archive(await wire.export(table))
    assert len(log) > 65
    match, plain = FoldedMatch.load(log[:1]), {ALL: [], 1: []}
    for entry in [*log[1:], None]:
        for viewer, updates in plain.items():
            updates.append(whole_update(match, viewer))
        if entry:
            match.fold(entry)
    for seq in range(len(log), 0, -1):
        assert await wire.update_at(table, seq=seq, all=True) == plain[ALL][seq - 1]

    viewer = match_pb2.Viewer(seat=1)
    pages = await wire.pages_of_views(table, viewer=viewer, with_legal_actions=True, page_size=32)
    assert all(page[0].HasField("match") for page in pages)
    info = None
    for got, expected in zip(chain(*pages), plain[1], strict=True):
        if got.HasField("match"):
            info = got.match
        else:
            got.match.CopyFrom(info)
        assert got == expected


async def test_the_present_needs_no_log_and_a_step_back_reads_only_a_little(
    start_redis, start_server
):
    redis = start_redis()
    async with Wire(start_server(redis_url=redis.url).address) as wire:
        table = await wire.started()
        await talk_until(wire, table, 900)
        with redis.client() as client:

            def reads():
                return client.info("commandstats").get("cmdstat_xrange", {"calls": 0})["calls"]

            before = reads()
            await wire.update_at(table)
            assert reads() == before
            await wire.update_at(table, seq=899)
            before = reads()
            for seq in range(898, 798, -1):
                await wire.update_at(table, seq=seq)
            assert reads() == before + 100


@pytest.mark.parametrize(
    ("fields", "sizes"),
    [
        ({}, [200] * 10 + [1]),
        ({"after_seq": 1601}, [200, 200]),
        ({"page_size": 5000}, [1000, 1000, 1]),
        ({"page_size": 1000, "after_seq": 1}, [1000, 1000]),
        ({"after_seq": 2001}, [0]),
    ],
)
async def test_pages_of_events_and_views_end_where_they_should(wire, long_table, fields, sizes):
    pages = await wire.pages_of_views(long_table, **fields)
    assert [len(page) for page in pages] == sizes
    events = await wire.events(long_table, **fields)
    assert [event.seq for event in events] == [*range(fields.get("after_seq", 0) + 1, 2002)]
    assert [update.event for update in chain(*pages)] == events


async def test_a_range_of_views_keeps_to_its_ends_and_to_the_callers_rights(wire, long_table):
    [page] = await wire.pages_of_views(long_table, after_seq=190, through_seq=210)
    assert [update.cursor.seq for update in page] == [*range(191, 211)]
    assert [update.HasField("match") for update in page] == [True] + [False] * 19
    with fails("UNKNOWN_CURSOR", "no event 2002"):
        await wire.pages_of_views(long_table, through_seq=2002)
    with fails("INVALID_REQUEST", "is before"):
        await wire.pages_of_views(long_table, after_seq=9, through_seq=3)
    with fails("NOT_ALLOWED"):
        await wire.pages_of_views(long_table, viewer=match_pb2.Viewer(seat=1))
    with fails("MATCH_NOT_CLOSED"):
        await wire.pages_of_views(long_table, viewer=match_pb2.Viewer(all=True))


async def test_large_events_make_short_pages_and_several_chunks(start_server):
    async with Wire(start_server("--max-talk-chars", 100_000).address) as wire:
        table = await wire.started()
        for _ in range(40):
            await wire.submit(table, 1, talk("x" * 50_000))
        await wire.order(table, abort=HostOrder.Abort())
        await wire.closed(table)
        pages = await wire.pages_of_views(table)
        assert len(pages) > 2
        assert all(sum(update.ByteSize() for update in page) < 1.2 * MIB for page in pages)
        events = await wire.events(table)
        assert [update.event for update in chain(*pages)] == events
        request = replay_pb2.ExportMatchRequest(match_id=table.id)
        chunks = [each.chunk async for each in wire.replay.ExportMatch(request)]
        assert [len(chunk) for chunk in chunks[:3]] == [MIB] * 3
        assert len(read_archive(b"".join(chunks))) == len(events) == 46


async def test_damage_that_a_read_finds_is_logged_with_its_match(start_redis, start_server):
    redis = start_redis()
    server = start_server(redis_url=redis.url)
    async with Wire(server.address) as wire:
        table = await wire.started()
        await wire.order(table, abort=HostOrder.Abort())
        with redis.client() as client:
            client.xdel(log_key(table.id), "3-0")

        async def history():
            return [each async for each in wire.watch(table, after=match_pb2.Cursor())]

        reads = (
            lambda: wire.events(table),
            lambda: wire.update_at(table, seq=4),
            lambda: wire.export(table),
            history,
            lambda: wire.pages_of_views(table),
        )
        for count, read in enumerate(reads, start=1):
            with fails("LOG_DAMAGED"):
                await read()
            lines = [json.loads(line) for line in server.log().splitlines() if "damaged" in line]
            assert [line["match_id"] for line in lines] == [table.id] * count
