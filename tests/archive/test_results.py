"""`WatchResults`."""

import asyncio

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import move_pb2, play_pb2
from tablefold.api.v1 import result_pb2 as pb
from tests.archive.steps import abort, closed_lobbies, closed_match, results_once
from tests.support.wire import AS_OPERATOR, fails


async def test_a_result_stands_alone(start_archiving, clock):
    wire = await start_archiving()
    created = clock.now()
    table = await wire.create("franchise", players=5, turn_seconds=10, labels={"league": "winter"})
    clock.advance(1)
    for number in range(5):
        await wire.join(table, name=f"Player {number}", player_id=f"id-{number}")
    await wire.submit(table, 1, move_pb2.Move(request_id="bye", resign=move_pb2.Resign()))
    await wire.order(table, remove=move_pb2.HostOrder.Remove(seat=2))
    await wire.act(table, 3, (await wire.legal(table, 3))[0])
    clock.advance(10)
    await wire.act(table, 4, (await wire.legal(table, 4))[0])
    await abort(wire, table)
    [result] = await results_once(wire, 1)
    got = await wire.get(table)
    got.match.ClearField("config")
    assert (result.number, result.match, result.last_event) == (1, got.match, got.cursor)
    times = result.match.created_micros, result.started_micros, result.ended_micros
    assert [(each - created) / 1e6 for each in (*times, result.closed_micros)] == [0, 1, 11, 11]
    assert [(each.seat, each.departure, each.timeouts) for each in result.seats] == [
        (1, pb.DEPARTURE_RESIGNED, 0),
        (2, pb.DEPARTURE_REMOVED, 0),
        (3, pb.DEPARTURE_PLAYED_OUT, 0),
        (4, pb.DEPARTURE_PLAYED_OUT, 1),
        (5, pb.DEPARTURE_OUT_OF_TIME, 1),
    ]


async def test_a_games_own_timer_puts_no_seat_out_of_time(start_archiving, clock):
    wire = await start_archiving()
    # With no Jokers, the first Trigger can't be a coup.
    config = takeover.Config(treaty_seconds=1, jokers_per_deck=0)
    table = await wire.started(turn_seconds=100, config=config)
    await wire.act(table, 1, takeover.DeclareWar())
    await wire.act(table, 1, takeover.OfferTreaty())
    clock.advance(1)
    assert "Time runs out for Seat 2" in (await wire.events(table))[-1].text
    await abort(wire, table)
    [result] = await results_once(wire, 1)
    assert {(each.departure, each.timeouts) for each in result.seats} == {
        (pb.DEPARTURE_PLAYED_OUT, 0)
    }


async def test_a_follower_gets_each_result_of_three_servers_once_and_in_order(
    start_archiving, database_url, monkeypatch
):
    # Three servers and their load share one interpreter, which can starve the database's threads.
    monkeypatch.setattr("tablefold.service.archive.database._READ_SECONDS", 60)
    wires = [await start_archiving(database_url=database_url) for _ in range(3)]
    call = wires[0].play.WatchResults(play_pb2.WatchResultsRequest(), metadata=AS_OPERATOR)
    first = await call.read()
    assert first.caught_up and not first.results
    followed = []

    async def follow():
        while len(followed) < 450:
            followed.extend((await call.read()).results)

    _, *closed = await asyncio.gather(follow(), *(closed_lobbies(wire, 150) for wire in wires))
    ids = [table.id for tables in closed for table in tables]
    assert [result.number for result in followed] == list(range(1, 451))
    assert sorted(result.match.match_id for result in followed) == sorted(ids)

    assert await wires[1].results(results_cursor=first.results_cursor) == followed
    for done in (199, 200, 201, 250, 450):
        rest = await wires[2].results(results_cursor=followed[done - 1].results_cursor)
        assert rest == followed[done:]
    for indexes in (range(3), range(1, 4)):
        parts = [await wires[1].results(partition={"index": i, "count": 3}) for i in indexes]
        assert min(map(len, parts)) > 100
        assert sorted((each for part in parts for each in part), key=lambda r: r.number) == followed


async def test_filters_choose_results_and_a_frames_cursor_passes_the_others(start_archiving):
    wire = await start_archiving()
    [wanted] = await closed_lobbies(wire, 1, game="mad", labels={"a": "1", "b": "2"})
    await closed_lobbies(wire, 1, game="mad", labels={"a": "1"})
    await closed_lobbies(wire, 1, labels={"a": "1", "b": "2"})
    last = (await results_once(wire, 3))[-1]
    request = play_pb2.WatchResultsRequest(game="mad", labels={"a": "1", "b": "2"})
    call = wire.play.WatchResults(request)
    frame = await call.read()
    assert [each.match.match_id for each in frame.results] == [wanted.id]
    while not frame.caught_up:
        frame = await call.read()
        assert not frame.results
    assert frame.results_cursor == last.results_cursor


async def test_the_largest_labels_make_frames_that_a_default_client_takes(start_archiving):
    wire = await start_archiving(max_name_chars=256)
    labels = {chr(0x1F600 + number) * 256: "😀" * 256 for number in range(16)}
    await closed_lobbies(wire, 140, labels=labels)
    assert sum(each.ByteSize() for each in await results_once(wire, 140)) > 4 << 20


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"results_cursor": "x"}, "INVALID_REQUEST"),
        ({"results_cursor": "9" * 30 + "-00000000"}, "INVALID_REQUEST"),
        ({"results_cursor": "1-00000000"}, "UNKNOWN_CURSOR"),
        ({"results_cursor": "2-00000000"}, "UNKNOWN_CURSOR"),
        ({"partition": {"index": 3, "count": 2}}, "INVALID_REQUEST"),
        ({"partition": {"index": 1}}, "INVALID_REQUEST"),
        ({"partition": {"count": 1025}}, "INVALID_REQUEST"),
    ],
)
async def test_a_bad_request_is_refused(start_archiving, fields, reason):
    wire = await start_archiving()
    await closed_match(wire)
    await results_once(wire, 1)
    with fails(reason):
        await wire.results(**fields)


async def test_without_a_database_the_flag_is_named(clocked):
    with fails("NO_DATABASE", "--database-url"):
        await clocked.results(())
