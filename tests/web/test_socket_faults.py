"""WebSockets whose connections are cut, and whose readers stall or die."""

import random
import socket
from contextlib import AsyncExitStack, asynccontextmanager

import psutil
import pytest

from tablefold.api.v1.match_pb2 import Cursor
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.service.transport import socket_protocol, web_adapter
from tests.support.cable import cable_to
from tests.support.playing import play_one_move
from tests.support.sockets import BINARY, JSON, play_socket
from tests.support.wire import Wire, eventually, talk
from tests.web.test_socket import both_encodings, failure_of

LONG_TALK = "x" * 50_000
QUEUE_BYTES = 1 << 20


def port_of(address):
    return int(address.rpartition(":")[2])


@asynccontextmanager
async def stalled(port, encoding, table):
    """A subscriber that has caught up, and then takes nothing from the network."""
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
    narrow.connect(("127.0.0.1", port))
    async with play_socket(port, encoding, sock=narrow, ping_interval=None) as reader:
        await reader.send(subscribe=[{"match_id": table.id}])
        reader.first_seq = (await anext(reader.deliveries())).update.cursor.seq
        reader.connection.transport.pause_reading()
        try:
            yield reader
        finally:
            reader.connection.transport.abort()


async def say(wire, table, times):
    for _ in range(times):
        assert (await wire.submit(table, 1, talk(LONG_TALK))).HasField("accepted")


@both_encodings
async def test_cut_at_every_event_a_subscriber_gets_each_once(web, wire, encoding):
    """Each event is cut in mid-frame, at a new byte each time, and then just after it has come."""
    table, seen, rng = await wire.started(seed=1), [], random.Random(0)

    @asynccontextmanager
    async def resumed():
        async with play_socket(port_of(cable.address), encoding) as reader:
            after = seen[-1].cursor if seen else Cursor()
            await reader.send(subscribe=[{"match_id": table.id, "after": after}])
            async for each in reader.deliveries():
                if each.update.HasField("event"):
                    seen.append(each.update)
                if each.caught_up:
                    break
            yield reader

    async with cable_to(f"127.0.0.1:{web.web_port}") as cable:
        is_running, moves = True, 0
        while is_running:
            async with resumed() as reader:
                cable.cut_at_response_byte = cable.response_bytes + 1 + moves % 60
                moves += (is_running := bool(await play_one_move(wire, table, rng)))
                if not is_running:
                    cable.cut()
                frames, (code, _) = await reader.ending()
                assert code == 1006
                updates = (each.update for frame in frames for each in frame.deliveries)
                seen.extend(update for update in updates if update.HasField("event"))
            async with resumed():
                cable.cut()
        await wire.closed(table)
        async with resumed():
            assert moves > 20 and cable.cuts > 2 * moves
    assert [update.event for update in seen] == await wire.events(table)


async def test_a_reader_that_stalls_is_cut_off_and_memory_stays_bounded(start_web):
    server = start_web("--max-queue-bytes", QUEUE_BYTES, "--max-talk-chars", len(LONG_TALK))
    process, port = psutil.Process(server.pid), server.web_port
    async with Wire(server.address) as wire, AsyncExitStack() as stack:
        table = await wire.started()
        readers = [
            await stack.enter_async_context(stalled(port, encoding, table))
            for encoding in (JSON, BINARY) * 5
        ]
        keeping_up = await stack.enter_async_context(play_socket(port, BINARY))
        await keeping_up.send(subscribe=[{"match_id": table.id}])
        await anext(heard := keeping_up.deliveries())

        async def say_at_the_crowds_pace(times):
            # Talk that outran the spectators would end their subscriptions, and not their streams.
            for _ in range(times):
                await say(wire, table, 1)
                await anext(heard)

        await say_at_the_crowds_pace(70)
        before = process.memory_info().rss
        await say_at_the_crowds_pace(80)
        # Each talk is in its event twice, so ten readers were owed 80 MB more.
        assert process.memory_info().rss - before < 25 << 20
        await wire.order(table, abort=HostOrder.Abort())
        await wire.closed(table)
        last = (await wire.head(table)).seq
        for reader in readers[:2]:
            reader.connection.transport.resume_reading()
            frames, close = await reader.ending()
            assert (close, frames[-1].error.code) == ((4008, "SLOW_CONSUMER"), 8)
            cursors = [each.update.cursor for frame in frames for each in frame.deliveries]
            assert cursors[-1].seq < reader.first_seq + 70
            async with play_socket(port, reader.connection.subprotocol) as again:
                await again.send(subscribe=[{"match_id": table.id, "after": cursors[-1]}])
                async for each in again.deliveries():
                    if each.ended:
                        break
                    if each.update.HasField("event"):
                        cursors.append(each.update.cursor)
            assert [each.seq for each in cursors] == [*range(reader.first_seq + 1, last + 1)]


@pytest.mark.parametrize("last_act", ["nothing", "a close", "a malformed frame"])
async def test_a_peer_that_never_reads_again_is_dropped(start_clocked, monkeypatch, last_act):
    for module in (socket_protocol, web_adapter):
        monkeypatch.setattr(module, "PING_SECONDS", 1)
    limits = {"max_talk_chars": len(LONG_TALK), "max_actions_per_second": 100_000}
    wire = await start_clocked(web_port=0, max_streams=2, **limits)
    port, table = port_of(wire.server.web_address), await wire.started()

    async def is_dropped():
        ours = psutil.Process().net_connections()
        return not any(each.laddr.port == port and each.raddr == address for each in ours)

    async with play_socket(port) as alive, stalled(port, BINARY, table) as dead:
        address = dead.connection.local_address
        assert not await is_dropped()
        await say(wire, table, 70)
        if last_act == "a close":
            dead.connection.transport.write(b"\x88\x80\0\0\0\0")
        elif last_act == "a malformed frame":
            await dead.connection.send("text")
        await eventually(is_dropped, "the server to let go", seconds=20)
        async with play_socket(port) as in_its_place:
            assert (await in_its_place.read()).server_time_micros
        await alive.send(subscribe=[{"match_id": table.id}])
        assert (await anext(alive.deliveries())).caught_up


async def test_a_crowd_that_hangs_up_gives_its_places_back(start_clocked):
    wire = await start_clocked(web_port=0, max_streams=100)
    port, table = port_of(wire.server.web_address), await wire.started()

    async def fills_the_server():
        async with AsyncExitStack() as stack:
            crowd = [await stack.enter_async_context(play_socket(port)) for _ in range(100)]
            if not all([(await each.read()).server_time_micros for each in crowd]):
                return False
            for each in crowd:
                await each.send(subscribe=[{"match_id": table.id}])
                await each.read()
            async with play_socket(port) as one_more:
                assert (await failure_of(one_more))[0] == "SERVER_FULL"
            for each in crowd:
                each.connection.transport.abort()
        return True

    assert await fills_the_server()
    await eventually(fills_the_server, "every place")
