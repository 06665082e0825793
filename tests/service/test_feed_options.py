"""What a consumer of `WatchMatches` can ask for: its part, prompts, labels and fewer cursors."""

import asyncio

from tablefold.api.v1 import play_pb2
from tests.support.wire import fails, talk


async def frames_so_far(wire, **fields):
    call, frames = wire.play.WatchMatches(play_pb2.WatchMatchesRequest(**fields)), []
    while not (frames and frames[-1].caught_up):
        frames.append(await call.read())
    call.cancel()
    return frames


async def events_so_far(wire, **fields):
    frames = await frames_so_far(wire, from_oldest=True, **fields)
    return [event for frame in frames for event in frame.events]


async def test_each_part_has_its_own_matches_whole(clocked):
    for _ in range(30):
        await clocked.started()
    parts = [await events_so_far(clocked, partition={"index": i, "count": 3}) for i in range(3)]
    ids = [{event.match_id for event in part} for part in parts]
    assert all(ids) and sum(map(len, ids)) == len(set().union(*ids)) == 30
    assert sum(map(len, parts)) == len(await events_so_far(clocked))
    with fails("INVALID_REQUEST", "no part 4 of 3"):
        await events_so_far(clocked, partition={"index": 4, "count": 3})


async def test_prompts_and_labels_come_only_if_asked_for(start_clocked):
    wire, labels = await start_clocked(), {"league": "winter"}
    table = await wire.started("franchise", players=3, turn_seconds=30, labels=labels)
    await wire.act(table, 2, (await wire.legal(table, 2))[0])
    events = await events_so_far(wire, with_prompts=True, with_labels=True)
    [updates] = await wire.pages_of_views(table)
    assert [event.prompts for event in events] == [update.prompts for update in updates]
    assert [prompt.seat for prompt in events[-1].prompts] == [1, 3]
    assert all(event.labels == labels for event in events)
    assert not any(event.prompts or event.labels for event in await events_so_far(wire))


async def test_with_frame_cursors_only_they_are_a_small_part_and_still_resume(clocked):
    [start] = await frames_so_far(clocked)
    asked = {"feed_cursor": start.feed_cursor, "frame_cursors_only": True}
    call = clocked.play.WatchMatches(play_pb2.WatchMatchesRequest(**asked))
    table, frames = await clocked.started(), []
    frames.append(await call.read())
    await asyncio.gather(*(clocked.submit(table, 1, talk()) for _ in range(150)))
    while sum(len(frame.events) for frame in frames) < 154:
        frames.append(await call.read())
    call.cancel()
    assert not any(event.feed_cursor for frame in frames for event in frame.events)
    cursor_bytes = sum(len(frame.feed_cursor) for frame in frames)
    assert cursor_bytes < sum(frame.ByteSize() for frame in frames) / 5
    rest = await frames_so_far(clocked, **asked | {"feed_cursor": frames[0].feed_cursor})
    seqs = [event.event.seq for frame in (frames[0], *rest) for event in frame.events]
    assert seqs == list(range(1, 155))
