import asyncio
import time

import pytest

from tablefold.api.takeover.v1 import takeover_pb2
from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.match_pb2 import Cursor
from tablefold.api.v1.move_pb2 import Move, Talk
from tablefold.client import AccessError, AsyncClient, UnavailableError
from tests.client.seating import events_of, log_of, play_out, sit, start, talks_in, until
from tests.support.cable import cable_to
from tests.support.processes import free_port


async def say(client, match, text, seat=2):
    return await client.submit(match.id, match.tokens[seat - 1], Move(talk=Talk(text=text)))


async def test_many_matches_share_one_stream(start_server):
    async with AsyncClient(start_server("--max-streams", 1).address) as client:
        matches = [await start(client, seed=seed) for seed in range(4)]
        watchers = [await client.subscribe(match.id, after=Cursor()) for match in matches]
        await asyncio.gather(*(play_out(client, match) for match in matches))
        for match, watcher in zip(matches, watchers, strict=True):
            assert await events_of(watcher) == await log_of(client, match)


async def test_an_action_quotes_the_update_that_was_given_not_the_newest(client):
    match = await start(client)
    seat, given = await sit(client, match)
    await say(client, match, "one")
    await seat.talk("two")
    assert seat.backlog == 2
    await asyncio.sleep(0.05)
    await seat.act(takeover_pb2.DeclareWar())
    move = (await log_of(client, match, match.tokens[0]))[-1].move
    assert move.seen == given.cursor
    assert move.reaction_micros >= 50_000


async def test_an_action_can_name_an_earlier_update(client):
    match = await start(client)
    seat, first = await sit(client, match)
    await asyncio.sleep(0.05)
    await say(client, match, "one")
    assert (await seat.receive()).cursor.seq == first.cursor.seq + 1
    await seat.act(takeover_pb2.DeclareWar(), seen=first)
    move = (await log_of(client, match, match.tokens[0]))[-1].move
    assert move.seen == first.cursor
    assert move.reaction_micros >= 50_000


async def test_an_action_needs_an_update_to_answer(client):
    match = await start(client)
    seat = await client.subscribe(match.id, match.tokens[0])
    with pytest.raises(ValueError, match="Receive one first"):
        await seat.act(takeover_pb2.DeclareWar())


async def test_a_lost_move_is_sent_again_with_its_first_reaction_time(server, client):
    match = await start(client)
    async with cable_to(server.address) as cable, AsyncClient(cable.address) as far:
        before = time.monotonic()
        seat, _ = await sit(far, match)
        cable.drops_requests = True
        acting = asyncio.create_task(seat.act(takeover_pb2.DeclareWar()))
        await cable.dropped.wait()
        longest_micros = (time.monotonic() - before) * 1e6
        await asyncio.sleep(longest_micros / 1e6)
        cable.cut()
        assert (await acting).HasField("accepted")
    move = (await log_of(client, match, match.tokens[0]))[-1].move
    assert 0 < move.reaction_micros <= longest_micros


async def test_a_move_whose_answer_is_lost_applies_once(server, client):
    match = await start(client)
    async with cable_to(server.address) as cable, AsyncClient(cable.address) as far:
        seat, _ = await sit(far, match)
        cable.drops_responses = True
        talking = asyncio.create_task(seat.talk("once"))
        await until(lambda: talks_in(client, match))
        cable.cut()
        result = await talking
        assert result.duplicate
        assert (await seat.receive()).cursor == result.accepted
    assert await talks_in(client, match) == ["once"]


@pytest.mark.parametrize("lost", ["server", "redis"])
async def test_a_subscription_says_whether_it_is_connected(start_server, start_redis, lost):
    redis = start_redis("--appendfsync", "always")
    server = start_server(redis_url=redis.url)
    process = server if lost == "server" else redis
    async with AsyncClient(server.address) as client:
        seat, _ = await sit(client, await start(client))

        async def is_lost():
            return not seat.connected

        assert seat.connected
        process.kill()
        talking = asyncio.create_task(seat.talk("back"))
        await until(is_lost)
        process.start()
        await talking
        await seat.receive()
        assert seat.connected


async def test_lobby_calls_whose_answers_are_lost_apply_once(server, client):
    async with cable_to(server.address) as cable, AsyncClient(cable.address) as far:
        match_id = (await far.create_match("takeover", players=3)).match.match_id

        async def twice(call, players):
            async def has_applied():
                return len((await client.get_match(match_id)).match.players) == players

            cable.drops_responses = True
            calling = asyncio.create_task(call)
            await until(has_applied)
            cable.cut()
            answer = await calling
            assert await has_applied()
            return answer

        joined = await twice(far.join_match(match_id), players=1)
        await twice(far.leave_match(match_id, joined.token), players=0)


async def test_a_watcher_cut_at_every_event_gets_each_once_and_in_order(server, client):
    match = await start(client)
    async with cable_to(server.address) as cable, AsyncClient(cable.address) as far:
        watcher = await far.subscribe(match.id, after=Cursor())
        seen = [(await watcher.receive()).event for _ in range(4)]
        while not watcher.match.HasField("outcome"):
            # By turns, the event is lost on its way, and is made while the watcher is away.
            is_lost = len(seen) % 2
            cable.drops_responses = True
            if not is_lost:
                cable.cut()
            await one_move(client, match)
            if is_lost:
                cable.cut()
            seen.append((await watcher.receive()).event)
        cable.cut()
        seen += await events_of(watcher)
    assert seen == await log_of(client, match)
    assert cable.cuts >= len(seen) - 5 > 20


async def one_move(client, match):
    for token in match.tokens:
        legal = [action async for action in client.list_legal_actions(match.id, token)]
        if legal:
            seen = (await client.get_match(match.id)).cursor
            result = await client.submit(match.id, token, Move(seen=seen, action=legal[0].action))
            assert result.HasField("accepted")
            return


async def test_history_resumes_from_every_cursor_and_after_a_cut_within_a_frame(server, client):
    match = await start(client)
    await play_out(client, match)
    log = await log_of(client, match)
    for event in log[:-1]:
        rest = await client.subscribe(match.id, after=Cursor(seq=event.seq, mark=event.mark))
        assert await events_of(rest) == log[event.seq :]
    async with cable_to(server.address) as cable, AsyncClient(cable.address) as far:
        await far.get_match(match.id)
        offsets = range(1, sum(event.ByteSize() for event in log), 2000)
        for offset in offsets:
            cable.cut_at_response_byte = cable.response_bytes + offset
            assert await events_of(await far.subscribe(match.id, after=Cursor())) == log
        assert cable.cuts == len(offsets)


@pytest.mark.parametrize("max_backlog", [1, 5])
async def test_an_unread_subscription_is_bounded_and_holds_up_no_other(client, max_backlog):
    match = await start(client)
    idle, first = await sit(client, match, max_backlog=max_backlog)
    for number in range(10):
        assert (await idle.talk(str(number))).HasField("accepted")
    await play_out(client, match)
    assert idle.backlog == max_backlog
    log = await log_of(client, match, match.tokens[0])
    assert await events_of(idle) == log[first.cursor.seq :]
    assert await talks_in(client, match) == list("0123456789")


async def test_a_stream_that_is_cut_off_as_slow_resumes(start_server):
    port = free_port()
    server = start_server("--max-queue-bytes", 1024, "--metrics-port", port)
    async with AsyncClient(server.address) as client, AsyncClient(server.address) as crowd:
        match = await start(client)
        watchers = [await crowd.subscribe(match.id, after=Cursor()) for _ in range(8)]
        await play_out(client, match)
        log = await log_of(client, match)
        for watcher in watchers:
            assert await events_of(watcher) == log
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(b"GET /metrics HTTP/1.0\r\n\r\n")
    assert b"SLOW_CONSUMER" in await reader.read()
    writer.close()


async def test_a_replaced_token_ends_only_its_own_subscription(client):
    match = await start(client)
    (old, _), (other, _) = await sit(client, match, 1), await sit(client, match, 2)
    await client.replace_token(match.id, match.host, 1)
    with pytest.raises(AccessError):
        await events_of(old)
    assert (await other.talk("still here")).HasField("accepted")


async def test_play_goes_on_through_a_killed_server_a_stopped_one_and_a_killed_redis(
    start_server, start_redis, dead_addresses
):
    redis = start_redis("--appendfsync", "always")
    first, second = (start_server(redis_url=redis.url) for _ in range(2))

    def stop_second_for_first():
        first.start()
        second.stop()

    def restart(process):
        process.kill()
        process.start()

    async with AsyncClient([dead_addresses[0], first.address, second.address]) as client:
        feed = client.watch_matches()
        await anext(feed)
        match = await start(client)
        seat = await client.subscribe(match.id, match.tokens[0], after=Cursor())
        said = []
        for fault in (
            first.kill,
            stop_second_for_first,
            lambda: restart(first),
            lambda: restart(redis),
        ):
            failing = asyncio.create_task(asyncio.to_thread(fault))
            is_over = False
            while not is_over:
                is_over = failing.done()
                said.append(str(len(said)))
                assert (await seat.talk(said[-1])).HasField("accepted")
                await asyncio.wait([failing], timeout=0.1)
            await failing
        await play_out(client, match)

        assert await talks_in(client, match) == said
        assert await events_of(seat) == await log_of(client, match, match.tokens[0])
        public, fed = await log_of(client, match), []
        while len(fed) < len(public):
            fed += [each.event for each in (await anext(feed)).events]
        assert fed == public


async def test_the_wait_for_a_server_or_its_redis_is_bounded(start_server, start_redis):
    redis = start_redis()
    server = start_server(redis_url=redis.url)
    async with AsyncClient(server.address, reconnect_seconds=0.2) as client:
        seat, _ = await sit(client, await start(client))
        redis.kill()
        with pytest.raises(UnavailableError) as raised:
            await seat.talk("anyone?")
        assert raised.value.reason == errors_pb2.ERROR_REASON_STORE_UNAVAILABLE
        server.kill()
        with pytest.raises(UnavailableError):
            await seat.receive()
        with pytest.raises(UnavailableError, match=f"Lost the server at {server.address}"):
            await seat.talk("anyone?")
