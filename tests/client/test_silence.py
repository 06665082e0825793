"""No call waits for ever on a connection that stays open and gives no answer."""

import asyncio

import pytest

from tablefold.api.v1.match_pb2 import Cursor
from tablefold.api.v1.play_pb2 import PlayRequest, PlayResponse
from tablefold.client import AsyncClient, Client, UnavailableError, transport
from tests.client.seating import events_of, log_of, play_out, sit, start, talks_in

CALL_SECONDS = 2
# Only a call that hangs takes this long.
HANG_SECONDS = 15


def soon(work):
    return asyncio.wait_for(work, HANG_SECONDS)


def everything(method, data):
    return True


@pytest.fixture
async def far(relay):
    async with AsyncClient(relay.address, call_seconds=CALL_SECONDS) as far:
        yield far


@pytest.fixture
def short_quiet(monkeypatch):
    monkeypatch.setattr(transport, "QUIET_SECONDS", 0)


async def test_a_move_that_never_arrives_is_sent_again(client, relay, far):
    match = await start(client)
    seat, _ = await sit(far, match)
    relay.loses_request = lambda method, data: method == "Play" and b"once" in data
    result = await soon(seat.talk("once"))
    assert not result.duplicate
    assert (await soon(seat.receive())).cursor == result.accepted
    assert await talks_in(client, match) == ["once"]


async def test_a_move_whose_answer_never_comes_applies_once_and_all_resume(client, relay, far):
    match = await start(client)
    (seat, _), (other, _) = await sit(far, match, 1), await sit(far, match, 2)
    relay.stall("Play")
    result = await soon(seat.talk("once"))
    assert result.duplicate
    for each in (seat, other):
        assert (await soon(each.receive())).cursor == result.accepted
    assert await talks_in(client, match) == ["once"]


async def test_an_unanswered_move_goes_to_the_next_server(server, client, relay):
    match = await start(client)
    async with AsyncClient([relay.address, server.address], call_seconds=CALL_SECONDS) as far:
        seat, _ = await sit(far, match)
        relay.loses_response = everything
        result = await soon(seat.talk("once"))
        assert (await soon(seat.receive())).cursor == result.accepted
    assert await talks_in(client, match) == ["once"]


@pytest.mark.parametrize("lost", ["move", "subscription"])
async def test_one_part_lost_on_a_busy_stream_is_sent_again_by_itself(client, relay, far, lost):
    match = await start(client)
    seat, _ = await sit(far, match)

    def is_lost(method, data):
        frame = PlayRequest.FromString(data)
        return b"lost" in data or any(asked.id == 2 for asked in frame.subscribe)

    relay.loses_request = lambda method, data: method == "Play" and is_lost(method, data)
    waiting = asyncio.create_task(soon(seat.talk("lost") if lost == "move" else sit(far, match, 2)))
    while not (await asyncio.wait([waiting], timeout=0.1))[0]:
        await seat.talk("busy")
    await waiting
    assert relay.calls["Play"] == 1


async def test_an_unanswered_subscription_starts_on_a_new_stream(client, relay, far):
    match = await start(client)
    await sit(far, match, 1)
    relay.stall("Play")
    _, update = await soon(sit(far, match, 2))
    assert update.seat == 2


async def test_history_that_stops_half_way_is_resumed(client, relay, far):
    match = await start(client)
    await play_out(client, match)

    def is_after_the_first_events(method, data):
        passed = map(PlayResponse.FromString, relay.responses["Play"])
        return relay.calls["Play"] == 1 and any(frame.deliveries for frame in passed)

    relay.loses_response = is_after_the_first_events
    watchers = await soon(
        asyncio.gather(*(far.subscribe(match.id, after=Cursor()) for _ in range(20)))
    )
    log = await log_of(client, match)
    for watcher in watchers:
        assert await soon(events_of(watcher)) == log
    assert relay.calls["Play"] == 2


async def test_subscriptions_that_wait_their_turn_are_not_given_up(client, relay):
    match = await start(client)
    await play_out(client, match)
    relay.response_delay_seconds = CALL_SECONDS / 10
    async with AsyncClient(relay.address, call_seconds=CALL_SECONDS, reconnect_seconds=0) as far:
        # The server opens eight at a time, so the last begin later than `call_seconds`.
        await asyncio.gather(*(far.subscribe(match.id, after=Cursor()) for _ in range(48)))
    assert len(relay.responses["Play"]) > 12
    assert relay.calls["Play"] == 1


async def test_an_export_that_stops_is_fetched_again(client, relay, far):
    match = await start(client)
    await play_out(client, match)
    await events_of(await far.subscribe(match.id))
    relay.loses_response = lambda *_: relay.calls["ExportMatch"] == 1
    assert await soon(far.export_match(match.id)) == await client.export_match(match.id)


async def test_a_subscription_whose_heartbeats_stop_resumes(client, relay, far, short_quiet):
    match = await start(client)
    watcher, _ = await sit(far, match)
    relay.stall("Play")
    await client.pause_match(match.id, match.host)
    assert (await soon(watcher.receive())).cursor == (await client.get_match(match.id)).cursor


async def test_a_feed_whose_heartbeats_stop_resumes(client, relay, far, short_quiet):
    feed = far.watch_matches()
    await anext(feed)
    relay.stall("WatchMatches")
    match = await start(client)
    async with asyncio.timeout(HANG_SECONDS):
        while match.id not in [each.match_id for each in (await anext(feed)).events]:
            pass
    await feed.aclose()


async def test_a_quiet_match_or_feed_may_outlast_call_seconds(client, relay, far):
    seat, _ = await sit(far, await start(client))

    async def follow():
        async for _ in far.watch_matches(game="takeover"):
            pass

    following = asyncio.create_task(follow())
    with pytest.raises(TimeoutError):
        await seat.receive(1.5 * CALL_SECONDS)
    following.cancel()
    assert relay.calls == {"Play": 1, "WatchMatches": 1}


WAITS = {
    "move": lambda client, match, seat: seat.talk("anyone?"),
    "subscribe": lambda client, match, seat: client.subscribe(match.id),
    "export": lambda client, match, seat: client.export_match(match.id),
    "feed": lambda client, match, seat: next(client.watch_matches()),
}


@pytest.mark.parametrize("call", WAITS)
async def test_the_sync_client_gives_up_on_a_server_that_never_answers(client, relay, call):
    match = await start(client)
    relay.loses_request = lambda method, data: b"anyone?" in data
    if call == "export":
        await client.abort_match(match.id, match.host)
        await events_of(await client.subscribe(match.id))
    far = Client(relay.address, call_seconds=CALL_SECONDS, reconnect_seconds=0)
    try:
        seat = await asyncio.to_thread(far.subscribe, match.id, match.tokens[0])
        relay.loses_response = everything
        with pytest.raises(UnavailableError, match=rf"{relay.address}.*\(no answer\)"):
            await soon(asyncio.to_thread(WAITS[call], far, match, seat))
    finally:
        await asyncio.to_thread(far.close)
