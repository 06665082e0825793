"""Each page, batch and queue of the service, at its edge and crossed twice, seen from outside."""

import asyncio
import base64
import hmac
from contextlib import contextmanager
from itertools import count, islice

import pytest

from tablefold.api.v1 import errors_pb2, lobby_pb2, match_pb2, play_pb2, replay_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import audit, read_archive
from tablefold.service.store.layout import SHARD_KEYS, shard_of
from tests.client import many_games
from tests.conftest import QUICK
from tests.support.clock import soon
from tests.support.processes import RedisProcess, ServerProcess
from tests.support.snatch import Config
from tests.support.stream import Stream
from tests.support.wire import Table, Wire, new_token, talk, unpack

MIB = 1 << 20
# The tests freeze processes to make work pile up, which must not count as an outage.
ROOMY = (*QUICK, "--redis-timeout-seconds", 120, "--max-talk-chars", MIB)


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with RedisProcess(tmp_path_factory.mktemp("redis")) as process:
        yield process


@pytest.fixture(scope="module")
def servers(tmp_path_factory, redis):
    folder = tmp_path_factory.mktemp("servers")
    env = many_games.install(folder / "site", 1)
    with (
        ServerProcess(folder, redis.url, *ROOMY, env=env) as first,
        ServerProcess(folder, redis.url, *ROOMY, env=env) as second,
    ):
        yield first, second


@pytest.fixture
async def here(servers):
    async with Wire(servers[0].address) as wire:
        yield wire


@pytest.fixture
async def there(servers):
    async with Wire(servers[1].address) as wire:
        yield wire


@contextmanager
def frozen(process):
    process.pause()
    try:
        yield
    finally:
        process.resume()


async def lengthen(wire, table, events):
    """Two seats talk, a frame each. Gives the new head."""
    for seat, talks in ((1, events // 2), (2, events - events // 2)):
        stream = await Stream(wire).subscribe({1: table}, seat)
        results = await stream.answers([(1, talk()) for _ in range(talks)])
        assert all(result.HasField("accepted") for result in results)
    return await wire.head(table)


async def aborted(wire, table):
    await wire.order(table, abort=HostOrder.Abort())
    await wire.closed(table)
    return table


async def lobbies_in(wire, shard, wanted, **settings):
    """A match's id follows from its host token and request id, so a caller can pick its shard."""
    host, tables = new_token(), []

    def lands_there(request_id):
        digest = hmac.digest(host.encode(), f"match\0{request_id}".encode(), "sha256")
        return shard_of(base64.b32encode(digest[:10]).decode().lower()) == shard

    for request_id in islice(filter(lands_there, map(str, count())), wanted):
        request = lobby_pb2.CreateMatchRequest(
            game="takeover", settings=settings, host_token=host, request_id=request_id
        )
        created = await wire.lobby.CreateMatch(request)
        assert shard_of(created.match.match_id) == shard
        tables.append(Table(created.match.match_id, host, {}, created))
    return tables


# The log, in pages of 200 events


@pytest.mark.parametrize("events", [199, 200, 201, 202, 400, 401, 402])
async def test_a_server_loads_a_match_and_then_catches_up_with_it(servers, here, there, events):
    table = await here.started()
    head = await lengthen(here, table, events - (await here.head(table)).seq)
    assert head.seq == events
    assert await there.update_at(table) == await here.update_at(table)

    stream = await Stream(there).subscribe({1: table})
    with frozen(servers[1]):
        head = await lengthen(here, table, events)
    assert await stream.events_through(1, head.seq) == await here.events(table, after_seq=events)

    # With no subscriber, a server learns what it missed only when its own append is refused.
    unwatched = await here.started()
    before = await there.head(unwatched)
    await lengthen(here, unwatched, events)
    assert (await there.submit(unwatched, 1, talk())).accepted.seq == before.seq + events + 1


async def test_history_comes_whole_from_any_distance(here):
    table = await here.started()
    head = await lengthen(here, table, 410)
    events = await here.events(table)
    for behind in (1, 2, 199, 200, 201, 202, 400, 401, 402):
        after = (await here.update_at(table, seq=head.seq - behind)).cursor
        stream = await Stream(here).subscribe({1: table}, after=after)
        assert await stream.events_through(1, head.seq) == events[-behind:]


# Streams


async def test_a_frame_ends_with_the_delivery_that_takes_it_to_512_kib(here):
    edge, table = 512 << 10, await here.started()

    def sizes_in(stream):
        return [
            [play_pb2.PlayResponse(deliveries=[each]).ByteSize() for each in frame.deliveries]
            for frame in stream.frames
            if frame.deliveries
        ]

    # An event has what was said twice: in its fact and in its text.
    probe = await Stream(here).subscribe({1: table}, after=await here.head(table))
    start = (await here.submit(table, 1, talk("x" * 200_000))).accepted
    await probe.events_through(1, start.seq)
    letters = 200_000 + (edge - sizes_in(probe)[-1][-1]) // 2
    for more in (-2, -1, 0, 1, 2):
        await here.submit(table, 1, talk("x" * (letters + more)))
        head = (await here.submit(table, 1, talk())).accepted

    seen = set()
    # The second id is a byte longer, which gives the sizes in between.
    for number in (1, 128):
        stream = await Stream(here).subscribe({number: table}, after=start)
        events = await stream.events_through(number, head.seq)
        assert events == await here.events(table, after_seq=start.seq)
        for sizes in sizes_in(stream):
            assert sum(sizes[:-1]) < edge
            seen.update(sizes)
    assert seen >= {edge - 1, edge, edge + 1}


@pytest.mark.parametrize("subscriptions", [8, 9, 16, 17])
async def test_subscriptions_beyond_the_8_that_open_at_once_get_their_turn(here, subscriptions):
    table = await here.started()
    tables = dict.fromkeys(range(subscriptions), table)
    stream = await Stream(here).subscribe(tables, after=match_pb2.Cursor())
    head = await lengthen(here, table, 2)
    events = await here.events(table)
    for number in tables:
        assert await stream.events_through(number, head.seq) == events


async def test_a_retry_is_answered_on_the_last_1000_subscriptions_that_ended(here):
    table, said = await here.started(), talk()
    verdict = await here.submit(table, 1, said)
    await aborted(here, table)
    stream = Stream(here)
    for total in (1000, 1001, 2001):
        await stream.subscribe(dict.fromkeys(range(len(stream.ended), total), table), 1)
        await stream.until(lambda total=total: len(stream.ended) == total)
        [again] = await stream.answers([(stream.ended[-1000], said)])
        assert again.duplicate
        assert again.accepted == verdict.accepted
        if total > 1000:
            [forgotten] = await stream.answers([(stream.ended[-1001], said)])
            assert "Subscribe again, or use Submit" in forgotten.error.message


@pytest.mark.parametrize(
    ("spectators", "events"), [(15, 255), (16, 256), (17, 257), (32, 512), (33, 513)]
)
async def test_spectators_served_16_at_a_time_get_a_burst_in_order(here, spectators, events):
    table = await here.started()
    start = await here.head(table)
    crowd = await Stream(here).subscribe(dict.fromkeys(range(spectators), table))
    players = await Stream(here).subscribe({1: table}, 1)
    await players.subscribe({2: table}, 2)
    await players.answers([(1 + number % 2, talk()) for number in range(events)])
    expected = await here.events(table, after_seq=start.seq)
    assert len(expected) == events
    for number in range(spectators):
        assert await crowd.events_through(number, start.seq + events) == expected


@pytest.mark.parametrize("shared", ["stream", "match"])
async def test_20000_moves_may_wait_and_the_next_is_told_to_try_later(redis, here, shared):
    # So that they log nothing, however long Redis is frozen.
    one, other = [await here.started(count_outages=True) for _ in range(2)]
    said = talk()
    first = await Stream(here).subscribe({1: one, 2: other}, 1)
    second = await Stream(here).subscribe({1: one}, 1)
    halves = [(first, 1), (first, 2) if shared == "stream" else (second, 1)]
    ahead = await Stream(here).subscribe({1: await here.started()}, 1)

    async def pile_up(stream, number, moves):
        for start in range(0, moves, 100):
            await stream.send([(number, said)] * min(100, moves - start))
        # A move on no subscription fails at once, which shows that the rest have been read.
        [unknown] = await stream.answers([(99, said)])
        assert unknown.error.reason == errors_pb2.ERROR_REASON_INVALID_REQUEST
        stream.results.clear()

    with frozen(redis):
        await pile_up(ahead, 1, 1)
        for stream, number in halves:
            await pile_up(stream, number, 10_000)
        [refused] = await stream.answers([(number, said)])
        assert refused.error.reason == errors_pb2.ERROR_REASON_SERVER_FULL
        assert "20,000" in refused.error.message
        stream.results.clear()
    for stream in (first, second):
        wanted = 10_000 * [each for each, _ in halves].count(stream)
        await stream.until(lambda got=stream.results, wanted=wanted: len(got) == wanted)
    # They are retries of one move.
    assert {result.accepted.seq for result in first.results + second.results} == {5}
    [later] = await first.answers([(1, talk())])
    assert later.accepted.seq == 6


# Many matches


async def test_moves_in_more_matches_than_a_batch_of_256_are_all_stored(here, there):
    tables = await asyncio.gather(*(here.started() for _ in range(513)))
    stream = await Stream(here).subscribe(dict(enumerate(tables)), 1)
    last = {}
    for matches in (513, 512, 257, 256, 255):
        moves = [(number, talk(request_id=f"{number} {matches}")) for number in range(matches)]
        for result in await stream.answers(moves):
            assert result.HasField("accepted")
            last[int(result.request_id.split()[0])] = result.accepted
    stored = await asyncio.gather(*map(there.head, tables))
    assert dict(enumerate(stored)) == last
    assert [cursor.seq for cursor in stored] == [9] * 255 + [8, 7] + [6] * 255 + [5]


async def test_more_than_100_overdue_deadlines_in_a_shard_all_fire(
    start_server, start_clocked, clock, clocked_redis
):
    flags, tables = ("--lobby-seconds", 600, "--grace-seconds", 0), []
    server = start_server(*flags, redis_url=clocked_redis.url)
    async with Wire(server.address) as wire:
        for shard, matches in enumerate((100, 101, 201)):
            tables += await lobbies_in(wire, shard, matches, count_outages=True)
    server.kill()
    clock.advance(3600)
    with clocked_redis.client() as client:
        indexes = [keys.deadlines for keys in SHARD_KEYS[:3]]
        assert [client.zcount(key, 0, clock.now()) for key in indexes] == [100, 101, 201]
        wire = await start_clocked()
        # Asking the server about a match would itself fire the deadline.
        await soon(lambda: not client.exists(*indexes), "the deadlines to fire")
    found = await asyncio.gather(*(wire.get(table) for table in tables))
    assert {each.match.status for each in found} == {match_pb2.MATCH_STATUS_CLOSED}


# The read that is waiting when the server freezes may take the first.
@pytest.mark.parametrize("appends", [1001, 1002, 2002])
async def test_a_server_finds_news_behind_more_than_1000_other_appends(
    servers, here, there, appends
):
    busy, quiet = await lobbies_in(here, 3, 2, players=5)
    for table in [busy, quiet] * 5:
        await here.join(table)
    talkers = Stream(here)
    for seat in busy.tokens:
        await talkers.subscribe({seat: busy}, seat)
    watcher = await Stream(there).subscribe({1: quiet})
    with frozen(servers[1]):
        for number in range(appends - 1):
            [result] = await talkers.answers([(1 + number % 5, talk())])
        assert result.HasField("accepted")
        news = (await here.submit(quiet, 1, talk())).accepted
    assert [event.seq for event in await watcher.events_through(1, news.seq)] == [news.seq]


# Responses


@pytest.mark.parametrize("sizes", [[499], [500], [500, 1], [500, 500], [500, 500, 1]])
async def test_an_update_has_500_legal_actions_and_a_token_for_the_rest(here, sizes):
    table = await here.started("wide0", config=Config(rounds=sum(sizes)))
    stream = await Stream(here).subscribe({1: table}, 1, with_legal_actions=True)
    pages = [stream.updates[1][-1].legal_actions]
    while token := pages[-1].next_page_token:
        request = play_pb2.ListLegalActionsRequest(
            match_id=table.id, token=table.tokens[1], page_token=token
        )
        pages.append((await here.play.ListLegalActions(request)).legal_actions)
    assert [(len(page.actions), page.total) for page in pages] == [(n, sum(sizes)) for n in sizes]
    numbers = [unpack(each.action).number for page in pages for each in page.actions]
    assert numbers == list(range(sum(sizes)))


async def test_a_page_of_games_ends_with_the_one_that_takes_it_to_1_mib(
    here, start_server, tmp_path
):
    async def pages_of_games(wire):
        pages = [await wire.lobby.ListGames(lobby_pb2.ListGamesRequest())]
        while token := pages[-1].next_page_token:
            pages.append(await wire.lobby.ListGames(lobby_pb2.ListGamesRequest(page_token=token)))
        return [page.games for page in pages]

    def size_of(game):
        return lobby_pb2.ListGamesResponse(games=[game]).ByteSize()

    [[*_, model]] = await pages_of_games(here)
    model.rules = "x" * 100_000
    sizes = [MIB, MIB, MIB - 1, 100_000, MIB + 1]
    letters = [100_000 + size - size_of(model) for size in sizes]
    env = many_games.install(tmp_path / "site", len(sizes), rules_letters=letters)
    async with Wire(start_server(env=env).address) as wire:
        pages = await pages_of_games(wire)
    wide = [[size_of(game) for game in page if "wide" in game.game] for page in pages]
    # The first page also has the games that we ship, so the exact edge is on the second.
    assert wide == [[MIB], [MIB], [MIB - 1, 100_000], [MIB + 1]]


@pytest.mark.parametrize(
    "sizes", [[MIB - 1], [MIB], [MIB, 1], [MIB, MIB], [MIB, MIB, 1]], ids=lambda sizes: sum(sizes)
)
async def test_an_export_comes_in_chunks_of_1_mib(start_clocked, sizes):
    # Times and cards are stored in as few bytes as they need, so both are fixed.
    here, padding = await start_clocked(max_talk_chars=MIB), sum(sizes) - 10_000
    for _ in range(3):
        table = await here.started(seed=1)
        # A letter of talk is stored twice, and one of a request id once.
        letters, odd = divmod(padding, 4)
        await here.submit(table, 1, talk("x" * letters, request_id="a" * (1 + odd)))
        await here.submit(table, 2, talk("x" * letters))
        await aborted(here, table)
        request = replay_pb2.ExportMatchRequest(match_id=table.id)
        chunks = [each.chunk async for each in here.replay.ExportMatch(request)]
        if not (short := sum(sizes) - sum(map(len, chunks))):
            break
        padding += short
    assert [len(chunk) for chunk in chunks] == sizes
    assert audit(read_archive(b"".join(chunks))).passed
