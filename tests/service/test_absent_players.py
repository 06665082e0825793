"""Stand-ins, a host's bot and the dry run, through a server."""

import asyncio

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import event_pb2, match_pb2, move_pb2, play_pb2
from tablefold.engine import audit, read_archive
from tests.support.clock import bots_due, logged
from tests.support.wire import fails, move, talk


async def check(wire, table, seat, sent):
    request = play_pb2.CheckMoveRequest(match_id=table.id, token=table.tokens[seat], move=sent)
    return await wire.play.CheckMove(request)


async def test_a_stand_in_plays_for_an_absent_player_until_they_come_back(
    clocked, clock, clocked_redis
):
    table = await clocked.started(
        "domination", bank_seconds=100, out_of_time=match_pb2.OUT_OF_TIME_STAND_IN
    )
    away = (await clocked.update_at(table)).prompts[0].seat
    clock.advance(100)
    await logged(clocked_redis, table, 5)
    clock.advance_to(await bots_due(clocked_redis, table, clock))
    await logged(clocked_redis, table, 6)
    update = await clocked.update_at(table)
    assert (update.event.seat, update.event.by_stand_in) == (away, True)
    assert [player.seat for player in update.match.players if player.stood_in] == [away]
    back = await clocked.submit(table, away, move_pb2.Move(request_id="back", come_back={}))
    clock.advance(9)
    assert await clocked.head(table) == back.accepted
    await clocked.order(table, abort={})
    assert audit(read_archive(await clocked.export(table))).passed


async def test_a_bot_that_the_host_seats_plays(wire):
    table = await wire.create()
    with fails("TOO_LARGE", "A bot's name"):
        await wire.order(table, add_bot={"name": "x" * 65})
    for _ in range(2):
        await wire.order(table, add_bot={"reaction_seconds": 0})
    assert (await wire.closed(table)).outcome.standings


async def test_a_dry_run_logs_nothing_and_has_a_rate_of_its_own(start_clocked):
    wire = await start_clocked(max_actions_per_second=2)
    table = await wire.started()
    head = await wire.head(table)
    allowed = await check(wire, table, 1, move(takeover.DeclareWar(), None, request_id=""))
    assert allowed == play_pb2.CheckMoveResponse(cursor=head)
    refused = await check(wire, table, 1, move(takeover.Slap(), head))
    with fails("RATE_LIMITED", "check 2 moves"):
        await check(wire, table, 1, talk())
    assert await wire.head(table) == head
    assert refused.refused == (await wire.submit(table, 1, move(takeover.Slap(), head))).refused


async def test_a_dry_run_waits_for_an_open_window(clocked, clock, clocked_redis):
    table = await clocked.started(seed=1, arbitration=match_pb2.ARBITRATION_REACTION)
    seen = await clocked.act(table, 1, takeover.DeclareWar())
    (seat, assassin), *_ = [
        (seat, action)
        for seat in table.tokens
        for action in await clocked.legal(table, seat)
        if action.Is(takeover.Assassinate.DESCRIPTOR)
    ]
    claiming = asyncio.create_task(clocked.submit(table, seat, move(assassin, seen)))
    await logged(clocked_redis, table, seen.seq + 1)
    checking = asyncio.create_task(check(clocked, table, 3 - seat, move(assassin, seen)))
    assert not (await asyncio.wait([checking], timeout=0.2))[0]
    clock.advance(1)
    assert (await checking).race_lost.winning_seq == (await claiming).accepted.seq
    assert event_pb2.EVENT_KIND_RACE_LOST not in [e.kind for e in await clocked.events(table)]
