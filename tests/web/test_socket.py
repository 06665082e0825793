"""`Play` over a WebSocket: its encodings, who may open one, and what it refuses."""

import json
import ssl

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync import client as blocking

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.layout_pb2 import LAYOUT_MODE_CHANGES
from tests.support.login import LOGIN_FLAGS, signed_in, token_of
from tests.support.processes import wait_until
from tests.support.sockets import BINARY, JSON, PATH, play_socket
from tests.support.tools import make_certificate
from tests.support.wire import Wire, eventually, move, talk

both_encodings = pytest.mark.parametrize("encoding", [JSON, BINARY])
LARGEST = 1 << 20


async def failure_of(socket):
    """The error in the last frame, with which the close must agree."""
    frames, (code, reason) = await socket.ending()
    error = frames[-1].error
    assert code == 4000 + error.code
    assert errors_pb2.ErrorReason.Name(error.reason) == f"ERROR_REASON_{reason}"
    return reason, error.message


async def refusal_of(opening):
    with pytest.raises(InvalidStatus) as caught:
        async with opening:
            pass
    return caught.value.response.status_code, caught.value.response.body.decode()


@pytest.mark.parametrize(
    ("offered", "chosen"), [((), None), ((JSON,), JSON), (("chat", BINARY, JSON), BINARY)]
)
async def test_both_seats_play_a_whole_match_on_one_socket(web, wire, offered, chosen):
    table = await wire.started(seed=1)
    asked = {"match_id": table.id, "with_legal_actions": True, "layout": LAYOUT_MODE_CHANGES}
    seen, ended = {1: [], 2: []}, 0
    async with play_socket(web.web_port, *offered) as socket:
        assert socket.connection.subprotocol == chosen
        assert not socket.connection.protocol.extensions
        assert (await socket.read()).server_time_micros
        await socket.send(
            subscribe=[{"id": s, "token": t, **asked} for s, t in table.tokens.items()]
        )
        async for delivery in socket.deliveries():
            assert not (delivery.HasField("error") or delivery.result.HasField("error"))
            if (ended := ended + delivery.ended) == 2:
                break
            if (update := delivery.update).cursor.seq:
                seen[update.seat].append(update)
            if actions := update.legal_actions.actions:
                sent = move(actions[update.cursor.seq % len(actions)].action, update.cursor)
                await socket.send(moves=[{"subscription_id": update.seat, "move": sent}])
    assert (await wire.get(table)).match.HasField("outcome")
    for first, *rest in seen.values():
        assert first.layout.whole and any(update.layout.elements for update in rest)
        last = (await wire.head(table)).seq
        assert [update.cursor.seq for update in rest] == [*range(first.cursor.seq + 1, last + 1)]


@pytest.mark.parametrize(
    "origin", ["https://cards.example", "http://localhost:8000", "http://127.0.0.1:{port}"]
)
async def test_a_listed_origin_and_the_servers_own_are_let_in(web, origin):
    async with play_socket(web.web_port, origin=origin.format(port=web.web_port)) as socket:
        assert (await socket.read()).server_time_micros


@pytest.mark.parametrize(
    "origin", ["https://other.example", "http://cards.example", "http://127.0.0.1:1", "null", ""]
)
async def test_a_foreign_origin_is_refused(web, origin):
    status, text = await refusal_of(play_socket(web.web_port, origin=origin))
    assert (status, "--cors-origins" in text) == (403, True)


async def test_a_wrong_path_or_subprotocol_is_named(web):
    status, text = await refusal_of(connect(f"ws://127.0.0.1:{web.web_port}/", proxy=None))
    assert (status, "PlayService/Play" in text) == (404, True)
    status, text = await refusal_of(play_socket(web.web_port, "tablefold.player.a.b.c"))
    assert (status, text) == (400, f"Offer the subprotocol {JSON} or {BINARY}.\n")


@pytest.mark.parametrize(
    ("encoding", "frame", "is_text", "saying"),
    [
        (JSON, b"{", True, "That JSON is not a tablefold.api.v1.PlayRequest"),
        (JSON, b"", True, "That JSON is not a"),
        (JSON, b'{"subscibe": []}', True, "subscibe"),
        (JSON, b'{"moves": "\xff"}', True, "utf-8"),
        (JSON, b"[" * 5000, True, "That JSON is not a"),
        (
            JSON,
            b"{}",
            False,
            f"only text frames. For the other kind, offer the subprotocol {BINARY}",
        ),
        (BINARY, b"\xff\xff", False, "Those bytes are not a tablefold.api.v1.PlayRequest"),
        (BINARY, b"{}", True, "only binary frames"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_a_malformed_frame_is_named(web, encoding, frame, is_text, saying):
    async with play_socket(web.web_port, encoding) as socket:
        await socket.connection.send(frame, text=is_text)
        reason, message = await failure_of(socket)
    assert (reason, saying in message) == ("MALFORMED_MESSAGE", True), message


@both_encodings
@pytest.mark.parametrize("sizes", [[LARGEST + 1], [8 * LARGEST], [LARGEST // 2] * 3], ids=str)
def test_an_oversize_message_closes_with_1009(web, encoding, sizes):
    fragments = [(" " if encoding == JSON else b" ") * size for size in sizes]
    url = f"ws://127.0.0.1:{web.web_port}{PATH}"
    # This client reads nothing while it sends a frame, so a reset would lose it the reason.
    opening = blocking.connect(url, subprotocols=[encoding], proxy=None)
    with opening as socket, pytest.raises(ConnectionClosed) as caught:
        socket.send(fragments if len(sizes) > 1 else fragments[0])
        list(socket)
    close = caught.value.rcvd
    assert (close.code, f"limit of {LARGEST} bytes" in close.reason) == (1009, True), close


async def test_the_largest_message_is_taken_in_fragments_and_a_flood_in_order(web, wire):
    table = await wire.started()
    text = json.dumps({"subscribe": [{"id": 1, "matchId": table.id}]}).ljust(LARGEST)
    async with play_socket(web.web_port) as socket:
        await socket.connection.send([text[:9], "", text[9:500], text[500:]])
        for number in range(2000):
            await socket.send(moves=[{"subscription_id": 2, "move": talk(request_id=str(number))}])
        deliveries = socket.deliveries()
        got = [await anext(deliveries) for _ in range(2001)]
    assert [each.result.request_id for each in got if not each.caught_up] == [
        *map(str, range(2000))
    ]


async def test_a_players_token_opens_their_seat_and_is_neither_echoed_nor_logged(start_web):
    server = start_web(*LOGIN_FLAGS, "--log-level", "debug")
    good, bad = token_of("zoe"), token_of("zoe", exp=1)
    async with Wire(server.address) as wire:
        table = await wire.create(players=2)
        await wire.join(table, signed_in("zoe"))
    for offered, headers in [([f"tablefold.player.{good}"], []), ([], signed_in("zoe"))]:
        opening = play_socket(server.web_port, *offered, JSON, additional_headers=headers)
        async with opening as socket:
            assert good not in str(socket.connection.response.headers)
            await socket.send(subscribe=[{"match_id": table.id}])
            assert (await anext(socket.deliveries())).update.seat == 1
    async with play_socket(server.web_port, BINARY, f"tablefold.player.{bad}") as socket:
        assert (await failure_of(socket))[0] == "PLAYER_TOKEN_INVALID"
    server.stop()
    assert not any(token.rpartition(".")[2] in server.log() for token in (good, bad))


@pytest.mark.unforked
async def test_over_tls_sockets_count_as_streams_and_drain(start_web, tmp_path):
    cert, key = make_certificate(tmp_path)
    server = start_web("--tls-cert", cert, "--tls-key", key, "--max-streams", 1)
    port, trusting = server.web_port, ssl.create_default_context(cafile=cert)

    def secure(origin=f"https://127.0.0.1:{port}"):
        return play_socket(port, scheme="wss", ssl=trusting, origin=origin)

    async def is_let_in():
        async with secure() as socket:
            if is_in := (await socket.read()).server_time_micros:
                server.popen.terminate()
                assert (await failure_of(socket))[0] == "SHUTTING_DOWN"
            return is_in

    assert (await refusal_of(secure(f"http://127.0.0.1:{port}")))[0] == 403
    async with secure() as first:
        await first.read()
        async with secure() as second:
            assert (await failure_of(second))[0] == "SERVER_FULL"
        await first.connection.send(" " * (LARGEST + 1))
        assert (await first.ending())[1][0] == 1009
    await eventually(is_let_in, "the stream's place")
    wait_until(lambda: not server.is_running, "the server to stop")
    assert (server.popen.returncode, "Traceback" in server.log()) == (0, False)
