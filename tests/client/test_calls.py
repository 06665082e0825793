import asyncio
import inspect
import subprocess
import sys

import grpc
import pytest

from tablefold import client as package
from tablefold.api.takeover.v1 import takeover_pb2
from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.api.v1.match_pb2 import Cursor, MatchSettings, Viewer
from tablefold.api.v1.move_pb2 import Move, Talk
from tablefold.client import AsyncClient, AsyncSubscription, Client, Subscription, new_token
from tablefold.engine import audit, read_archive
from tests.client.seating import log_of, play_out, sit, start
from tests.support.tools import make_certificate


async def test_a_match_from_creation_to_deletion(client):
    settings = MatchSettings(players=4, host_starts=True)
    created = await client.create_match("takeover", settings=settings, seed=3)
    match_id, host = created.match.match_id, created.host_token
    seats = [await client.join_match(match_id, name, player_id=name) for name in "ABCD"]
    assert (await client.join_match(match_id, token=seats[1].token)).seat == 2
    await client.leave_match(match_id, seats[3].token)
    assert len((await client.remove_player(match_id, host, 3)).players) == 2
    assert (await client.start_match(match_id, host)).status == match_pb2.MATCH_STATUS_PLAYING
    assert (await client.pause_match(match_id, host)).status == match_pb2.MATCH_STATUS_PAUSED
    assert (await client.resume_match(match_id, host)).status == match_pb2.MATCH_STATUS_PLAYING

    token = await client.replace_token(match_id, host, 1)
    found = await client.get_match(match_id, token)
    assert found.seat == 1
    [legal] = [action async for action in client.list_legal_actions(match_id, token)]
    result = await client.submit(match_id, token, Move(seen=found.cursor, action=legal.action))
    assert result.accepted.seq == found.cursor.seq + 1

    assert (await client.abort_match(match_id, host)).outcome.reason == "ABORTED"
    async for _ in await client.subscribe(match_id):
        pass
    whole = await client.get_view(match_id, viewer=Viewer(all=True), seq=found.cursor.seq)
    assert whole.cursor == found.cursor
    assert isinstance(client.unpack(whole.view), takeover_pb2.View)
    assert audit(read_archive(await client.export_match(match_id)), [found.cursor]).passed
    await client.delete_match(match_id, host)
    with pytest.raises(package.NotFoundError):
        await client.delete_match(match_id, host)


async def test_each_error_has_its_type_and_reason(client):
    match = await start(client)
    talk = Move(talk=Talk(text="hi"))
    for call, kind, reason in [
        (client.create_match("chess"), package.NotFoundError, "UNKNOWN_GAME"),
        (client.subscribe("nowhere"), package.NotFoundError, "UNKNOWN_MATCH"),
        (
            client.create_match("takeover", players=99),
            package.InvalidRequestError,
            "INVALID_OPTION",
        ),
        (client.submit(match.id, "", talk), package.AccessError, "TOKEN_MISSING"),
        (client.subscribe(match.id, new_token()), package.AccessError, "TOKEN_INVALID"),
        (client.pause_match(match.id, match.tokens[0]), package.AccessError, "NOT_ALLOWED"),
        (client.export_match(match.id), package.MatchStateError, "MATCH_NOT_CLOSED"),
        (client.subscribe(match.id, after=Cursor(seq=99)), package.CursorError, "UNKNOWN_CURSOR"),
        (anext(client.watch_matches("junk")), package.InvalidRequestError, "INVALID_REQUEST"),
    ]:
        with pytest.raises(kind) as raised:
            await call
        assert errors_pb2.ErrorReason.Name(raised.value.reason) == f"ERROR_REASON_{reason}"
        assert str(raised.value).endswith(".")


_UNPACK_WHOLE = """
import sys
from tablefold.api.v1.match_pb2 import Viewer
from tablefold.client import Client

with Client(sys.argv[1]) as client:
    client.load_types()
    for event in client.list_events(sys.argv[2], viewer=Viewer(all=True)):
        for fact in event.facts:
            name = client.unpack(fact).DESCRIPTOR.full_name
            print(client.descriptor_pool.FindMessageTypeByName(name).name)
"""


async def test_every_fact_of_a_match_seen_whole_can_be_unpacked(server, client):
    match = await start(client)
    await client.leave_match(match.id, match.tokens[0])
    await play_out(client, match)
    # In a process of its own, since the engine, which this one has imported, loads log.proto.
    command = [sys.executable, "-c", _UNPACK_WHOLE, server.address, match.id]
    names = await asyncio.to_thread(subprocess.check_output, command, text=True, timeout=60)
    assert {"MatchKeyed", "SeatKeyed", "MatchClosed"} <= set(names.split())


async def test_a_failed_move_leaves_its_subscription_running(client):
    seat, update = await sit(client, await start(client))
    with pytest.raises(package.InvalidRequestError) as raised:
        await seat.act(Talk(text="not an action"))
    assert raised.value.reason == errors_pb2.ERROR_REASON_WRONG_GAME
    assert raised.value.code is grpc.StatusCode.INVALID_ARGUMENT
    assert (await seat.act(takeover_pb2.OfferTreaty())).HasField("refused")
    assert (await seat.act(update.legal_actions.actions[0])).HasField("accepted")


async def test_a_move_after_the_close_is_told_so(client):
    match = await start(client)
    seat, _ = await sit(client, match)
    await play_out(client, match)
    async for _ in seat:
        pass
    assert seat.match.status == match_pb2.MATCH_STATUS_CLOSED
    with pytest.raises(package.MatchStateError, match="closed"):
        await seat.talk("well played")
    late = await client.subscribe(match.id)
    assert [update.cursor async for update in late] == [seat.cursor]
    assert late.caught_up
    assert seat.cursor.seq == len(await log_of(client, match))


async def test_a_closed_client_ends_its_subscriptions_and_refuses_calls(client):
    match = await start(client)
    seat, _ = await sit(client, match)
    await client.close()
    assert await seat.receive() is None
    with pytest.raises(package.TablefoldError, match="The client is closed"):
        await client.get_match(match.id)


async def test_no_server_is_an_error_that_names_every_address(dead_addresses):
    async with AsyncClient(dead_addresses, connect_seconds=0) as client:
        for call in (client.get_match("m"), client.subscribe("m"), anext(client.watch_matches())):
            with pytest.raises(package.UnavailableError) as raised:
                await call
            assert f"Can't reach a server at {' or '.join(dead_addresses)}" in str(raised.value)


@pytest.mark.parametrize(
    "address", ["", "a b", "host:0", "host:99999", "http://host:1/path", "a:1,", []]
)
def test_a_bad_address_is_refused_at_once(address):
    with pytest.raises(ValueError, match="address"):
        Client(address)


def test_tls_and_the_api_key(start_server, tmp_path):
    certificate, key = make_certificate(tmp_path)
    server = start_server("--tls-cert", certificate, "--tls-key", key, "--api-key", "sesame")
    trusted = certificate.read_bytes()

    with Client(server.address, root_certificates=trusted, api_key="sesame") as client:
        match_id = client.create_match("takeover").match.match_id
        assert next(client.watch_matches(from_oldest=True)).events[0].match_id == match_id
    with Client(server.address, root_certificates=trusted) as client:
        assert next(client.subscribe(match_id)).cursor.seq == 1
        with pytest.raises(package.AccessError, match="API key"):
            client.create_match("takeover")
    for address, cause in [
        (f"tls://{server.address}", "not trusted"),
        (f"https://{server.address}/", "not trusted"),
        (f"http://{server.address}", "hung up"),
        (server.address, "TLS"),
    ]:
        with (
            Client(address, connect_seconds=0) as client,
            pytest.raises(package.UnavailableError, match=cause),
        ):
            client.get_match(match_id)


@pytest.mark.parametrize(
    ("blocking", "awaited"), [(Client, AsyncClient), (Subscription, AsyncSubscription)]
)
def test_the_sync_and_async_surfaces_are_the_same(blocking, awaited):
    def surface(kind):
        members = inspect.getmembers(kind)
        return {
            name: inspect.signature(member) if callable(member) else None
            for name, member in members
            if not name.startswith("_")
        }

    assert surface(blocking) == surface(awaited)
    assert inspect.signature(Client) == inspect.signature(AsyncClient)


def test_the_sync_client_plays_a_match(server):
    with Client(server.address) as client:
        match_id = client.create_match("takeover", seed=5).match.match_id
        token = client.join_match(match_id, "Ann").token
        with client.subscribe(match_id, token) as seat:
            assert next(seat).match.status == match_pb2.MATCH_STATUS_LOBBY
            assert seat.caught_up
            assert seat.view is None
            with pytest.raises(TimeoutError):
                seat.receive(timeout_seconds=0.01)
            client.join_match(match_id, "Bob")
            assert seat.resign().HasField("accepted")
            assert [update.event for update in seat] == list(
                client.list_events(match_id, token, after_seq=2)
            )
        assert isinstance(seat.view, takeover_pb2.View)
        assert [standing.rank for standing in seat.match.outcome.standings] == [2, 1]


def test_the_client_loads_only_the_contracts(server):
    program = f"""
import sys
from tablefold.client import Client
client = Client({server.address!r})
config = client.unpack(client.create_match("takeover").match.config)
print(type(config).__module__, *sys.modules)
"""
    run = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    home, *modules = run.stdout.split()
    assert home == takeover_pb2.__name__
    assert run.stderr == ""
    assert not {"redis", "textual", "tablefold.engine", "tablefold.cli"} & set(modules)
