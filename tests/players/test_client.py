"""A player across their matches, through the client."""

import asyncio
import signal
import subprocess
import sys
import time
from contextlib import AsyncExitStack, aclosing
from itertools import cycle

import pytest

from tablefold.api.v1 import match_pb2
from tablefold.client import AccessError, AsyncClient, MatchStateError
from tests.archive.steps import results_once
from tests.support.cable import cable_to
from tests.support.login import LOGIN_FLAGS, token_of
from tests.support.wire import ADMIN_KEY


@pytest.fixture
async def connect():
    async with AsyncExitStack() as stack:

        def connect(address, player_id="", **options):
            options.setdefault("player_token", player_id and token_of(player_id))
            client = AsyncClient(address, admin_key=ADMIN_KEY, **options)
            stack.push_async_callback(client.close)
            return client

        yield connect


async def waiting(client, **options):
    """The task of a call to `queue`, once its ticket waits."""
    waits = asyncio.Event()
    call = client.players.queue("domination", on_waiting=lambda _: waits.set(), **options)
    task = asyncio.create_task(call)
    await asyncio.wait_for(waits.wait(), 30)
    return task


async def paired(*clients):
    return await asyncio.gather(*(client.players.queue("domination") for client in clients))


async def test_from_the_queue_to_a_rating_and_a_rematch_with_no_seat_token(start_site, connect):
    site = await start_site(grace_seconds=0)
    ann, bo = (connect(site.server.address, name) for name in ("ann", "bo"))
    found, _ = await paired(ann, bo)
    match_id = found.match.match_id
    again = await ann.join_match(match_id)
    assert (again.seat, again.token) == (found.seat, "")

    here, there = await ann.subscribe(match_id, with_presence=True), await bo.subscribe(match_id)
    while await here.receive_presence(30) != {1, 2}:
        pass
    with pytest.raises(ValueError, match="with_presence"):
        await there.receive_presence()
    [mine] = [each async for each in ann.players.list_my_matches()]
    mover = here if mine.your_turn else there
    update = await mover.receive()
    assert (await mover.act(update.legal_actions.actions[0])).HasField("accepted")
    await bo.leave_match(match_id)
    while await here.receive_presence(30) is not None:
        pass

    await results_once(site, 1)
    board = [each async for each in ann.players.list_ratings("domination")]
    assert [each.player_id for each in board] == ["ann", "bo"]
    assert (await ann.admin.rebuild_ratings()).ratings == 2
    assert not (await bo.players.get_rematch(match_id)).HasField("match")
    assert (await ann.players.agree_to_rematch(match_id)).seat == 3 - found.seat
    assert (await bo.players.decline_rematch(match_id)).match.HasField("outcome")


async def test_signing_in_reaches_later_subscriptions(site, connect):
    client = connect(site.server.address)
    match_id = (await client.create_match("takeover", players=2)).match.match_id
    await client.subscribe(match_id)
    guest = await client.players.sign_in_as_guest()
    assert (await client.players.who_am_i()).player_id == guest.player_id
    await client.join_match(match_id, "Ann")
    assert (await (await client.subscribe(match_id)).receive()).seat == 1


async def test_a_token_function_is_asked_for_each_call(site, connect):
    tokens = iter([token_of("ann", exp=time.time() - 60), token_of("ann")])
    client = connect(site.server.address, player_token=lambda: next(tokens))
    with pytest.raises(AccessError, match="expired"):
        await client.players.who_am_i()
    assert (await client.players.who_am_i()).player_id == "ann"
    with pytest.raises(AccessError, match="function gave no token"):
        await client.subscribe("any")


async def test_a_busy_client_that_never_retries_hears_why_its_stream_was_refused(start_server):
    async def hold_up_the_loop():
        """So that the refusal arrives at every point of the stream's opening."""
        for microseconds in cycle(range(0, 1000, 37)):
            time.sleep(microseconds / 1e6)
            await asyncio.sleep(0)

    address, expired = start_server(*LOGIN_FLAGS).address, token_of("ann", exp=1)
    async with AsyncClient(address, player_token=expired, connect_seconds=0) as client:
        busy = asyncio.create_task(hold_up_the_loop())
        try:
            for _ in range(150):
                with pytest.raises(AccessError, match="expired"):
                    await client.subscribe("any")
        finally:
            busy.cancel()


async def test_a_cancel_or_a_timeout_withdraws_the_ticket_for_good(site, connect):
    ann = connect(site.server.address, "ann")
    (task := await waiting(ann, request_id="cancelled")).cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    with pytest.raises(TimeoutError):
        await ann.players.queue("domination", request_id="timed out", timeout_seconds=0.05)
    for request_id in ("cancelled", "timed out"):
        with pytest.raises(MatchStateError, match="withdrawn"):
            await ann.players.queue("domination", request_id=request_id)


async def test_a_ticket_outlives_its_connection_and_a_late_cancel_gives_the_match(site, connect):
    address = site.server.address
    async with cable_to(address) as cable:
        ann = connect([cable.address, address], "ann")
        task = await waiting(ann)
        cable.cut()
        found = await connect(address, "bo").players.queue("domination")
        assert (await task).match == found.match

    # The ticket has its match, and this call gives up before it hears so.
    cy = connect(address, "cy")
    first, _ = await asyncio.gather(
        cy.players.queue("domination", request_id="1"),
        connect(address, "di").players.queue("domination"),
    )
    assert await cy.players.queue("domination", request_id="1", timeout_seconds=0) == first


async def test_my_matches_tell_what_ended_during_a_break_and_nothing_twice(start_site, connect):
    address = (await start_site(grace_seconds=0)).server.address
    ann, bo = connect(address, "ann"), connect(address, "bo")
    ids = [(await paired(ann, bo))[0].match.match_id for _ in range(2)]
    async with cable_to(address) as cable:
        frames = connect([cable.address, address], "ann").players.watch_my_matches()
        async with aclosing(frames):
            assert len((await anext(frames)).matches) == 2
            cable.cut()
            await bo.leave_match(ids[0])
            [ended] = (await anext(frames)).matches
    assert (ended.match.match_id, ended.match.status) == (ids[0], match_pb2.MATCH_STATUS_CLOSED)


async def test_ctrl_c_withdraws_a_blocking_clients_ticket(server, connect):
    guest = connect(server.address)
    token = (await guest.players.sign_in_as_guest()).player_token
    program = f"""
import signal
from tablefold.client import Client
signal.signal(signal.SIGINT, signal.default_int_handler)
client = Client({server.address!r}, player_token={token!r}, connect_seconds=30)
client.players.queue("franchise", players=3, request_id="1", on_waiting=print)
"""
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-uc", program, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    await child.stdout.readline()
    child.send_signal(signal.SIGINT)
    assert b"KeyboardInterrupt" in (await child.communicate())[1]
    with pytest.raises(MatchStateError, match="withdrawn"):
        await guest.players.queue("franchise", players=3, request_id="1", timeout_seconds=30)
