"""Each of the client's page, frame and cache sizes: just under, at, just over, and twice over."""

import asyncio
from importlib.metadata import entry_points

import grpc
import pytest

from tablefold.api.takeover.v1 import takeover_pb2
from tablefold.api.v1.lobby_pb2 import GetMatchResponse
from tablefold.api.v1.match_pb2 import Cursor, MatchInfo, MatchSettings
from tablefold.api.v1.move_pb2 import Move, Talk
from tablefold.api.v1.play_pb2 import PlayRequest, Subscription
from tablefold.api.v1.replay_pb2 import ExportMatchResponse
from tablefold.client import AccessError, AsyncClient, InvalidRequestError, LimitError, new_token
from tablefold.client.subscription import new_request_id
from tablefold.engine import audit, read_archive
from tests.client import many_games
from tests.client.relay import relay_to
from tests.client.seating import events_of, log_of, sit, start
from tests.support.snatch import Config

MIB = 1 << 20


def around(size):
    """Counts, each with how many pages or frames it needs."""
    return [(size - 1, 1), (size, 1), (size + 1, 2), (2 * size, 2), (2 * size + 1, 3)]


def frames_of(relay):
    """The frames that were sent since the last time of asking."""
    return [PlayRequest.FromString(data) for data in relay.requests.pop("Play", [])]


def padded(build, size):
    """The length of text with which `build` makes a message of exactly this size."""
    return next(n for n in range(size, 0, -1) if build("x" * n).ByteSize() == size)


def talk_filling(size):
    def frame(text):
        move = Move(request_id=new_request_id(), talk=Talk(text=text))
        return PlayRequest(moves=[{"subscription_id": 1, "move": move}])

    return "x" * padded(frame, size)


async def chatter(client, match, count, text="hi"):
    """Adds this many events. The seats share them, as each may talk only so often."""
    seats = [await client.subscribe(match.id, token, with_view=False) for token in match.tokens]
    results = await asyncio.gather(*(seats[n % len(seats)].talk(text) for n in range(count)))
    assert all(result.HasField("accepted") for result in results)
    for seat in seats:
        await seat.close()


async def close(client, match):
    await client.abort_match(match.id, match.host)
    await events_of(await client.subscribe(match.id))


@pytest.fixture
async def far(relay):
    async with AsyncClient(relay.address) as far:
        yield far


# Frames


@pytest.mark.parametrize(("count", "frames"), around(100))
async def test_a_frame_has_a_hundred_parts_of_any_kind(client, relay, far, count, frames):
    match = await start(client)
    seat, _ = await sit(far, match)
    frames_of(relay)
    crowd = await asyncio.gather(*(far.subscribe(match.id) for _ in range(count)))
    assert len(frames_of(relay)) == frames

    await asyncio.gather(*(watcher.close() for watcher in crowd))
    await seat.talk("after them")
    leaving = [frame.unsubscribe for frame in frames_of(relay) if frame.unsubscribe]
    assert (len(leaving), sum(map(len, leaving))) == (frames, count)

    said = [str(number) for number in range(count)]
    results = await asyncio.gather(*map(seat.talk, said))
    assert len(frames_of(relay)) == frames
    first = results[0].accepted.seq
    assert [result.accepted.seq for result in results] == list(range(first, first + count))


async def sizes_sent(relay, seat, *sizes):
    """Talks that the server finds too long, and the frames in which they travel."""
    frames_of(relay)
    talks = [seat.talk(talk_filling(size)) for size in sizes]
    for error in await asyncio.gather(*talks, return_exceptions=True):
        assert isinstance(error, InvalidRequestError)
    return [frame.ByteSize() for frame in frames_of(relay)]


async def test_a_frame_has_64_kibibytes(client, relay, far):
    seat, _ = await sit(far, await start(client))
    whole, half = 64 << 10, 32 << 10
    assert await sizes_sent(relay, seat, whole - 1, whole) == [whole - 1, whole]
    assert await sizes_sent(relay, seat, half, half + 1) == [half, half + 1]
    assert await sizes_sent(relay, seat, *[half] * 5) == [whole, whole, half]
    assert relay.calls == {"Play": 1}
    assert await sizes_sent(relay, seat, whole + 1, 2 * whole + 1) == []
    assert relay.calls == {"Play": 1, "Submit": 2}


async def test_after_one_is_turned_away_a_frame_has_a_kibibyte(start_server):
    server = start_server("--max-message-bytes", 1024, "--max-talk-chars", 10)
    async with relay_to(server.address) as relay, AsyncClient(relay.address) as far:
        match = await start(far)
        seat, _ = await sit(far, match)
        assert await sizes_sent(relay, seat, 1024) == [1024]
        assert relay.calls["Play"] == 1
        await sizes_sent(relay, seat, 512, 513)
        accepted = (await seat.talk("again")).accepted
        assert (await seat.receive()).cursor == accepted

        assert await sizes_sent(relay, seat, 1023, 1024) == [1023, 1024]
        assert await sizes_sent(relay, seat, 512, 513) == [512, 513]
        assert await sizes_sent(relay, seat, *[512] * 5) == [1024, 1024, 512]
        for size in (1025, 2049):
            with pytest.raises(LimitError):
                await seat.talk(talk_filling(size))
        assert (frames_of(relay), relay.calls["Play"]) == ([], 2)


@pytest.mark.parametrize(("size", "streams"), [(1014, 1), (1015, 1), (1016, 2), (2031, 2)])
async def test_a_large_subscription_has_a_stream_to_itself(client, relay, far, size, streams):
    match = await start(client)
    await sit(far, match)
    asked = {"match_id": match.id, "with_view": True, "with_legal_actions": True}
    with pytest.raises(AccessError):
        await far.subscribe(match.id, "x" * padded(lambda t: Subscription(token=t, **asked), size))
    assert relay.calls["Play"] == streams


async def test_a_response_may_have_64_mebibytes():
    def answer(text):
        return GetMatchResponse(match=MatchInfo(match_id=text))

    overhead = answer("x" * 8 * MIB).ByteSize() - 8 * MIB

    async def get_match(request, context):
        return answer("x" * (size - overhead)).SerializeToString()

    methods = {"GetMatch": grpc.unary_unary_rpc_method_handler(get_match)}
    service = grpc.method_handlers_generic_handler("tablefold.api.v1.LobbyService", methods)
    server = grpc.aio.server(handlers=[service])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    async with AsyncClient(f"127.0.0.1:{port}") as client:
        size = 64 * MIB
        assert (await client.get_match("m")).ByteSize() == size
        size += 1
        with pytest.raises(LimitError) as raised:
            await client.get_match("m")
    await server.stop(None)
    assert "--max-message-bytes" not in str(raised.value)


# What a subscription keeps


async def test_a_thousand_updates_wait_and_none_is_missed(client, relay, far):
    match = await start(client, names="ABCDE")
    (idle, first), (witness, _) = await sit(far, match), await sit(far, match, max_backlog=3000)

    def asked():
        frames = frames_of(relay)
        return sum(len(f.unsubscribe) for f in frames), sum(len(f.subscribe) for f in frames)

    async def after_a_round_trip():
        with pytest.raises(InvalidRequestError):
            await witness.talk("")
        return idle.backlog, *asked()

    asked()
    for more, backlog, leavings in [(999, 999, 0), (1, 1000, 1), (1, 1000, 0), (1100, 1000, 0)]:
        await chatter(client, match, more)
        for _ in range(more):
            await witness.receive()
        assert await after_a_round_trip() == (backlog, leavings, 0)

    seen = [(await idle.receive()).event for _ in range(499)]
    assert await after_a_round_trip() == (501, 0, 0)
    seen.append((await idle.receive()).event)
    assert (await after_a_round_trip())[2] == 1
    await close(client, match)
    seen += await events_of(idle)
    assert seen == (await log_of(client, match, match.tokens[0]))[first.cursor.seq :]


async def test_a_negative_backlog_is_refused(client):
    with pytest.raises(ValueError, match="max_backlog"):
        await client.subscribe("m", max_backlog=-1)


async def test_the_last_256_updates_have_a_reaction_time(client, relay, far):
    match = await start(client)
    seat, first = await sit(far, match)
    given = [first]

    async def is_timed(update):
        await seat.act(takeover_pb2.OfferTreaty(), seen=update)
        return frames_of(relay)[-1].moves[0].move.HasField("reaction_micros")

    for count in (255, 256, 257, 512, 513):
        await chatter(client, match, count - len(given))
        given += [await seat.receive() for _ in range(count - len(given))]
        assert await is_timed(given[-256:][0])
        if count > 256:
            assert not await is_timed(given[-257])


async def test_types_are_found_after_more_unknown_packages_than_are_remembered(client):
    for number in range(513):
        with pytest.raises(LookupError):
            client.message_type(f"tablefold.api.absent{number}.v1.View")
        if number + 1 in (255, 256, 257, 512, 513):
            assert AsyncClient().message_type("tablefold.api.takeover.v1.View") is takeover_pb2.View


# Pages


async def test_events_come_a_thousand_to_a_page(client, relay, far):
    match = await start(client, names="ABCDE")
    await chatter(client, match, 2001)
    await close(client, match)
    log = await events_of(await client.subscribe(match.id, after=Cursor()))
    for count, pages in around(1000):
        relay.calls.clear()
        listed = [event async for event in far.list_events(match.id, after_seq=len(log) - count)]
        assert listed == log[-count:]
        assert relay.calls == {"ListEvents": pages}


async def test_matches_come_a_hundred_to_a_page(client):
    settings, made = MatchSettings(labels={"batch": new_token()}), []
    for count, _ in around(100):
        while len(made) < count:
            made.append((await client.create_match("takeover", settings=settings)).match.match_id)
        listed = [match.match_id async for match in client.list_matches(labels=settings.labels)]
        assert sorted(listed) == sorted(made)


@pytest.mark.parametrize(("count", "pages"), [(100, 1), (200, 2), (201, 3)])
async def test_games_come_a_hundred_to_a_page(start_server, tmp_path, count, pages):
    shipped = entry_points(group="tablefold.games").names
    added = count - len(shipped)
    server = start_server(env=many_games.install(tmp_path / "site", added))
    async with relay_to(server.address) as relay, AsyncClient(relay.address) as far:
        listed = [game.game async for game in far.list_games()]
    assert listed == sorted([*shipped, *(f"wide{number}" for number in range(added))])
    assert relay.calls == {"ListGames": pages}


async def test_legal_actions_come_two_thousand_to_a_page(start_server, tmp_path):
    server = start_server(env=many_games.install(tmp_path / "site", 1))
    async with relay_to(server.address) as relay, AsyncClient(relay.address) as far:
        for count, pages in around(2000):
            created = await far.create_match("wide0", config=Config(rounds=count))
            match_id = created.match.match_id
            token, _ = [(await far.join_match(match_id, name)).token for name in "AB"]
            relay.calls.clear()
            listed = [each.action async for each in far.list_legal_actions(match_id, token)]
            assert [far.unpack(action).number for action in listed] == list(range(count))
            assert relay.calls == {"ListLegalActions": pages}


async def test_an_export_of_many_chunks_is_whole_though_it_stops_after_two(start_server):
    server = start_server("--max-talk-chars", 20_000, "--max-queue-bytes", 64 * MIB)
    async with (
        AsyncClient(server.address) as client,
        relay_to(server.address) as relay,
        AsyncClient(relay.address, call_seconds=2) as far,
    ):
        match = await start(client)
        await chatter(client, match, 60, "x" * 20_000)
        await close(client, match)
        passed = relay.responses["ExportMatch"]
        relay.loses_response = lambda *_: len(passed) == 2 and relay.calls["ExportMatch"] == 1
        content = await far.export_match(match.id)
        assert audit(read_archive(content), [(await client.get_match(match.id)).cursor]).passed
    sizes = [len(ExportMatchResponse.FromString(data).chunk) for data in passed]
    assert sizes == [MIB, MIB, MIB, MIB, len(content) - 2 * MIB]
