"""Streams whose callers have gone are ended in slices, and leave nothing behind."""

import asyncio
import gc

from tablefold.api.v1.play_pb2 import PlayRequest, Subscription
from tablefold.service import Settings, running_server
from tablefold.service.api.session import Session
from tablefold.service.scheduler import Scheduler
from tablefold.service.transport.hang_ups import HangUps
from tests.support.wire import Wire, eventually


async def test_a_lone_stream_that_hangs_up_gives_up_its_place_at_once():
    waiting = asyncio.Future()

    async def stream():
        await waiting

    call = asyncio.create_task(HangUps(Scheduler()).serve(stream()))
    for _ in range(2):
        await asyncio.sleep(0)
    call.cancel()
    await asyncio.sleep(0)
    assert waiting.cancelled()
    await asyncio.wait([call])


async def test_a_crowd_that_hangs_up_at_once_is_ended_a_few_at_a_time():
    hang_ups, ended, seen = HangUps(Scheduler()), [], [0]

    async def stream(number):
        try:
            await asyncio.Future()
        finally:
            ended.append(number)

    calls = [asyncio.create_task(hang_ups.serve(stream(number))) for number in range(1000)]
    await asyncio.sleep(0)
    for call in calls:
        call.cancel()
    async with asyncio.timeout(20):
        while not all(call.done() for call in calls):
            await asyncio.sleep(0)
            assert len(ended) - seen[-1] <= 50
            seen.append(len(ended))
    assert ended == list(range(1000))
    assert all(call.cancelled() for call in calls)


async def test_streams_that_hung_up_are_freed_without_the_cycle_collector(start_redis):
    def sessions():
        return sum(type(each) is Session for each in gc.get_objects())

    settings = Settings(port=0, redis_url=start_redis().url)
    gc.collect()
    gc.disable()
    try:
        async with running_server(settings) as server, Wire(server.address) as wire:
            table, before = await wire.started(), sessions()
            calls = [wire.play.Play() for _ in range(100)]
            for call in calls:
                await call.write(PlayRequest(subscribe=[Subscription(match_id=table.id)]))
                while not (await call.read()).deliveries:
                    pass
            assert sessions() == before + 100
            for call in calls:
                call.cancel()

            async def are_freed():
                return sessions() == before

            assert await eventually(are_freed, seconds=20)
    finally:
        gc.enable()
