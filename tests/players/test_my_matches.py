"""A player's own matches, as pages and as a stream."""

import asyncio

from tablefold.api.v1 import match_pb2, players_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.service.api import my_matches as api_my_matches
from tablefold.service.api import open_streams
from tablefold.service.store.layout import SHARD_KEYS
from tests.archive.steps import abort, left_redis, results_once
from tests.players.steps import leave, my_matches, seated, won_by
from tests.support.clock import soon
from tests.support.login import as_guest, signed_in
from tests.support.wire import fails, talk

ANN = signed_in("ann")


def ids_of(matches):
    return [each.match.match_id for each in matches]


async def test_history_is_whole_across_redis_and_the_archive(
    start_site, database_url, clock, clocked_redis
):
    site, tables = await start_site(database_url=database_url, grace_seconds=0), []
    for number in range(45):
        clock.advance(20)
        private = {"unlisted": True, "spectators": match_pb2.SPECTATORS_NOBODY}
        tables.append(await won_by(site, "ann", f"rival {number}", **private if number % 2 else {}))
    running = await seated(site, "bo", "ann")
    await results_once(site, 45)
    await left_redis(clocked_redis, *tables[:10])
    for size in (0, 15, 44, 45):
        history = await my_matches(site, ANN, closed=True, page_size=size)
        assert ids_of(history) == [table.id for table in tables[::-1]]
    assert {(each.seat, each.match.outcome.standings[0].rank) for each in history} == {(1, 1)}
    assert ids_of(await my_matches(site, signed_in("rival 3"), closed=True)) == [tables[3].id]
    assert ids_of(await my_matches(site, ANN)) == [running.id]

    for table in (tables[0], tables[-1]):
        await site.delete(table)
    assert len(await my_matches(site, ANN, closed=True)) == 43
    await abort(site, running)
    clock.advance(600)
    with clocked_redis.client() as client:
        keys = [key for each in SHARD_KEYS for key in (each.seated, each.seated_in)]
        await soon(lambda: not client.exists(*keys), "the index to empty")


async def test_it_says_whose_turn_it_is_and_needs_no_database(start_clocked):
    wire = await start_clocked()
    first, second = await as_guest(wire), await as_guest(wire)
    table = await wire.create("domination", unlisted=True)
    await wire.join(table, first)
    [lobby] = await my_matches(wire, first)
    assert (lobby.seat, lobby.your_turn, lobby.match.HasField("config")) == (1, False, False)
    await wire.join(table, second)
    [mine], [theirs] = await my_matches(wire, first), await my_matches(wire, second)
    asked = mine.prompts[0].seat
    assert [mine.your_turn, theirs.your_turn] == [asked == 1, asked == 2]
    await wire.order(table, pause=HostOrder.Pause())
    assert not (await my_matches(wire, [first, second][asked - 1]))[0].your_turn
    await abort(wire, table)
    assert await my_matches(wire, first) == []
    assert ids_of(await my_matches(wire, first, closed=True)) == [table.id]
    with fails("INVALID_REQUEST", "page_token"):
        await my_matches(wire, first, page_token="x")


async def test_a_player_who_left_the_lobby_or_was_removed_has_it_no_more(site):
    await leave(site, (await seated(site, "ann", players=2)).id, ANN)
    table = await seated(site, "ann", "bo", "cy")
    await site.order(table, remove=HostOrder.Remove(seat=1))
    assert await my_matches(site, ANN) == []
    await abort(site, table)
    await results_once(site, 1)
    assert await my_matches(site, ANN, closed=True) == []
    assert len(await my_matches(site, signed_in("bo"), closed=True)) == 1


async def test_one_stream_tells_of_new_matches_and_turns_made_through_another_server(start_site):
    here, there = await start_site(), await start_site()
    earlier = await asyncio.gather(*(seated(there, "ann", players=2) for _ in range(45)))
    stream = here.players.WatchMyMatches(players_pb2.WatchMyMatchesRequest(), metadata=ANN)
    frames = [await stream.read()]
    while not frames[-1].caught_up:
        frames.append(await stream.read())
    first = [each for frame in frames for each in frame.matches]
    assert sorted(ids_of(first)) == sorted(table.id for table in earlier)

    async def news():
        while not (matches := (await stream.read()).matches):
            pass
        [mine] = matches
        return mine

    table = await seated(there, "bo", "cy", "ann", game="franchise")
    mine = await news()
    assert (mine.match.match_id, mine.seat, mine.your_turn) == (table.id, 3, True)
    await there.act(table, 3, (await there.legal(table, 3))[0])
    assert not (await news()).your_turn
    await there.submit(table, 1, talk())
    while not await there.legal(table, 3):
        for seat in (1, 2):
            if legal := await there.legal(table, seat):
                await there.act(table, seat, legal[0])
    assert (await news()).your_turn
    await abort(there, table)
    assert (await news()).match.status == match_pb2.MATCH_STATUS_CLOSED
    await leave(there, earlier[0].id, ANN)
    gone = await news()
    assert (gone.match.match_id, gone.seat) == (earlier[0].id, 0)


async def test_a_change_that_comes_while_a_long_list_is_sent_waits_for_no_heartbeat(
    start_site, monkeypatch
):
    monkeypatch.setattr(open_streams, "HEARTBEAT_SECONDS", 3600)
    site, read = await start_site(), api_my_matches._read
    tables = [await seated(site, "ann", players=2) for _ in range(21)]
    changed, is_noted, note = [], asyncio.Event(), api_my_matches.MyMatchesReader._note

    def note_and_say(reader, subject):
        note(reader, subject)
        if subject in changed:
            is_noted.set()

    async def read_and_then_change(hub, match_id, player):
        mine = await read(hub, match_id, player)
        if not changed:
            changed.append(match_id)
            await site.join(next(table for table in tables if table.id == match_id))
            await is_noted.wait()
        return mine

    monkeypatch.setattr(api_my_matches.MyMatchesReader, "_note", note_and_say)
    monkeypatch.setattr(api_my_matches, "_read", read_and_then_change)
    stream = site.players.WatchMyMatches(players_pb2.WatchMyMatchesRequest(), metadata=ANN)
    while not (await stream.read()).caught_up:
        pass
    assert ids_of((await asyncio.wait_for(stream.read(), 10)).matches) == changed
