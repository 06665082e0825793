"""The web port, through connectrpc's own client and through plain HTTP."""

import http.client
import json
import logging
import signal
import socket
import ssl
import struct
import subprocess
import sys
from contextlib import closing, contextmanager

import grpc
import pytest
from connectrpc.client import ConnectClient
from connectrpc.code import Code
from connectrpc.compat import google_protobuf_binary_codec, google_protobuf_json_codec
from connectrpc.errors import ConnectError
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.protocol import ProtocolType
from google.protobuf.message_factory import GetMessageClass
from google.rpc.error_details_pb2 import ErrorInfo

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.service import Settings, StartError, running_server
from tablefold.service.api.routes import SERVICES
from tests.support.processes import free_port, wait_until
from tests.support.tools import make_certificate
from tests.support.wire import Wire, eventually, move, pack, reason_of, unpack

METHODS = {method.name: method for service in SERVICES.values() for method in service.methods}
CODECS = {"binary": google_protobuf_binary_codec(), "json": google_protobuf_json_codec()}
JSON = {"content-type": "application/json"}


class Caller:
    def __init__(self, url, protocol=ProtocolType.CONNECT, codec="binary"):
        self._client = ConnectClient(url, protocol=protocol, codec=CODECS[codec])

    def __call__(self, name, headers=None, /, **fields):
        """An awaitable of the response, or an async iterator of them."""
        method = METHODS[name]
        info = MethodInfo(
            name=name,
            service_name=method.containing_service.full_name,
            input=GetMessageClass(method.input_type),
            output=GetMessageClass(method.output_type),
            idempotency_level=IdempotencyLevel.UNKNOWN,
            stream_type=StreamType.SERVER_STREAM if method.server_streaming else StreamType.UNARY,
        )
        client = self._client
        execute = client.execute_server_stream if method.server_streaming else client.execute_unary
        return execute(request=info.input(**fields), method=info, headers=headers)


@pytest.fixture(
    params=[(p, c) for p in (ProtocolType.CONNECT, ProtocolType.GRPC_WEB) for c in CODECS],
    ids=lambda pair: f"{pair[0].name}-{pair[1]}",
)
def call(request, web):
    return Caller(web.url, *request.param)


def reason_in(error):
    (detail,) = error.details
    info = ErrorInfo.FromString(detail.message_bytes)
    assert (detail.type_name, info.domain) == ("google.rpc.ErrorInfo", "tablefold")
    return info.reason


@contextmanager
def fails(reason):
    with pytest.raises(ConnectError) as caught:
        yield
    assert reason_in(caught.value) == reason


def path_of(name):
    return f"/{METHODS[name].containing_service.full_name}/{name}"


def fetch(port, path, body=b"", headers=JSON, verb="POST"):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(verb, path, body, headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()


def stream_request(name, request):
    body = json.dumps(request).encode()
    head = f"POST {path_of(name)} HTTP/1.1\r\nhost: test\r\ncontent-length: {len(body) + 5}\r\n"
    head += "content-type: application/connect+json\r\n\r\n"
    return head.encode() + struct.pack(">BI", 0, len(body)) + body


async def test_a_match_is_created_played_watched_and_exported(call, wire):
    config = pack(takeover.Config(jokers_per_deck=0))
    created = await call("CreateMatch", game="takeover", config=config)
    assert unpack(created.match.config).jokers_per_deck == 0
    match_id = created.match.match_id
    zoe, other = [await call("JoinMatch", match_id=match_id, name=n) for n in ("Zoë 象", "")]
    asked = {"match_id": match_id, "token": zoe.token, "with_view": True}
    frames = call("Watch", subscriptions=[asked])

    async def next_update():
        while not (frame := await anext(frames)).deliveries:
            pass
        return frame.deliveries[0].update

    war = move(takeover.DeclareWar(), (await next_update()).cursor)
    result = (await call("Submit", match_id=match_id, token=zoe.token, move=war)).result
    update = await next_update()
    assert update.cursor == result.accepted
    assert update.event.text.startswith("Zoë 象 turns")
    assert isinstance(unpack(update.event.facts[-1]), takeover.BattleOpened)
    assert len(unpack(update.view).seats[0].hand) == 5

    await call("LeaveMatch", match_id=match_id, token=other.token)
    rest = [frame async for frame in frames]
    closed = await call("GetMatch", match_id=match_id)
    assert rest[-1].deliveries[-1].update.cursor == closed.cursor
    exported = b"".join([each.chunk async for each in call("ExportMatch", match_id=match_id)])
    request = GetMessageClass(METHODS["ExportMatch"].input_type)(match_id=match_id)
    assert exported == b"".join([each.chunk async for each in wire.replay.ExportMatch(request)])


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("GetMatch", {"match_id": "nö 100%\r\n"}),
        ("CreateMatch", {"game": "takeover", "settings": {"players": 999}}),
        ("Watch", {}),
        # This one fails after the first frame.
        ("Watch", {"subscriptions": [{"match_id": "abcdefghijklmnop"}]}),
    ],
)
async def test_an_error_is_the_same_as_over_grpc(call, wire, name, fields):
    async def finish(answer):
        return [each async for each in answer] if name == "Watch" else await answer

    stub = getattr(wire.play if name == "Watch" else wire.lobby, name)
    with pytest.raises(grpc.aio.AioRpcError) as expected:
        await finish(stub(GetMessageClass(METHODS[name].input_type)(**fields)))
    with pytest.raises(ConnectError) as caught:
        await finish(call(name, **fields))
    assert caught.value.code.name == expected.value.code().name
    assert caught.value.message == expected.value.details()
    assert reason_in(caught.value) == reason_of(expected.value)


async def test_a_guest_signs_in_queues_and_sees_their_hand(call):
    guest = {"Tablefold-Player-Token": (await call("SignInAsGuest")).player_token}
    *_, word = [each async for each in call("Queue", guest, game="takeover", bots_after_seconds=0)]
    seen = await call("GetView", guest, match_id=word.match.match_id)
    assert unpack(seen.update.view).seats[word.seat - 1].hand
    await call("LeaveMatch", guest, match_id=word.match.match_id)
    with fails("PLAYER_TOKEN_INVALID"):
        await call("WhoAmI", {"Tablefold-Player-Token": "x"})
    with fails("ADMIN_KEY_INVALID"):
        await call("ListAllMatches", guest)


async def test_play_says_what_to_use_instead(call):
    with pytest.raises(ConnectError, match="Use Submit and Watch") as caught:
        await anext(call("Play"))
    assert caught.value.code == Code.UNIMPLEMENTED


@pytest.mark.parametrize(
    ("kind", "body", "saying"),
    [
        ("proto", b"\xff\xff", "Those bytes are not a"),
        ("json", b"\xff", "utf-8"),
        ("json", b"{", "That JSON is not a"),
        ("json", b'{"settings": {"invitationOnli": true}}', "invitationOnli"),
        ("json", b'{"config": {"@type": "type.googleapis.com/no.Such"}}', "no.Such"),
        ("json", b'{"config": {"@type": "\\ud800"}}', "That JSON is not a"),
    ],
)
def test_a_malformed_request_is_named(web, kind, body, saying):
    headers = {"content-type": f"application/{kind}"}
    status, _, text = fetch(web.web_port, path_of("CreateMatch"), body, headers)
    assert (status, json.loads(text)["code"]) == (400, "invalid_argument")
    assert saying in json.loads(text)["message"]


def test_a_caller_at_the_wrong_port_is_told(web):
    status, _, text = fetch(web.web_port, "/", verb="GET")
    assert (status, "gRPC-Web" in text) == (404, True)
    grpc_itself = {"content-type": "application/grpc"}
    assert fetch(web.web_port, path_of("ListGames"), headers=grpc_itself)[0] == 415


def test_a_header_that_is_not_utf8_does_no_harm(web):
    assert fetch(web.web_port, path_of("ListGames"), b"{}", {**JSON, "cookie": b"\xe9"})[0] == 200


@pytest.mark.parametrize(
    ("origin", "is_allowed"),
    [
        ("https://cards.example", True),
        ("http://localhost:8000", True),
        ("http://localhost:8001", False),
        ("null", False),
    ],
)
def test_only_listed_origins_may_call(web, origin, is_allowed):
    asking = {"origin": origin, "access-control-request-headers": "authorization,x-grpc-web"}
    status, preflight, _ = fetch(web.web_port, path_of("GetMatch"), headers=asking, verb="OPTIONS")
    _, failure, _ = fetch(web.web_port, path_of("GetMatch"), b"{}", {**JSON, "origin": origin})
    assert status == (200 if is_allowed else 403)
    for headers in (preflight, failure):
        assert headers["access-control-allow-origin"] == (origin if is_allowed else None)
    if is_allowed:
        assert preflight["access-control-allow-headers"] == "authorization,x-grpc-web"
        assert "grpc-status-details-bin" in failure["access-control-expose-headers"]


@pytest.mark.parametrize("origin", ["https://cards.example", "http://localhost:8001"])
def test_what_a_browsers_preflight_is_told(web, origin):
    asking = {"origin": origin, "access-control-request-method": "POST"}
    status, headers, text = fetch(web.web_port, path_of("GetMatch"), headers=asking, verb="OPTIONS")
    cors = {name: value for name, value in headers.items() if name.startswith("access-control-")}
    if origin == "https://cards.example":
        assert status == 200
        assert cors["access-control-allow-methods"] == "POST"
        assert cors["access-control-max-age"] == "7200"
        assert "access-control-allow-credentials" not in cors
    else:
        assert (status, text, cors) == (403, "Add the origin to --cors-origins.\n", {})


@pytest.mark.parametrize("origin", [{}, {"origin": "https://cards.example"}, {"origin": "null"}])
def test_every_answer_tells_a_proxy_not_to_share_or_buffer_it(web, origin):
    for verb in ("OPTIONS", "POST"):
        _, headers, _ = fetch(web.web_port, path_of("ListGames"), b"{}", JSON | origin, verb)
        assert "Origin" in headers.get_all("vary")
        assert headers["x-accel-buffering"] == "no"


async def test_the_api_key_size_limit_and_any_origin(start_web):
    server = start_web("--api-key", "sesame", "--max-message-bytes", 2000, "--cors-origins", "*")
    for protocol in (ProtocolType.CONNECT, ProtocolType.GRPC_WEB):
        call = Caller(server.url, protocol)
        with fails("API_KEY_INVALID"):
            await call("CreateMatch", {"authorization": "Bearer wrong"}, game="takeover")
        with fails("API_KEY_INVALID"):
            await anext(call("WatchMatches"))
        created = await call("CreateMatch", {"authorization": "Bearer sesame"}, game="takeover")
        assert (await call("JoinMatch", match_id=created.match.match_id)).seat == 1
        with pytest.raises(ConnectError) as caught:
            await call("GetMatch", match_id="x" * 2001)
        assert caught.value.code == Code.RESOURCE_EXHAUSTED
    _, headers, _ = fetch(server.web_port, "/", headers={"origin": "http://a.example"})
    assert headers["access-control-allow-origin"] == "http://a.example"


def test_tls(start_web, tmp_path):
    cert, key = make_certificate(tmp_path)
    port = start_web("--tls-cert", cert, "--tls-key", key).web_port
    trusting = ssl.create_default_context(cafile=cert)
    with closing(http.client.HTTPSConnection("127.0.0.1", port, context=trusting)) as secure:
        secure.request("POST", path_of("ListGames"), b"{}", JSON)
        assert b'"takeover"' in secure.getresponse().read()
    with pytest.raises((ConnectionError, http.client.HTTPException)):
        fetch(port, path_of("ListGames"), b"{}")


async def test_a_disconnect_frees_its_stream(start_web):
    server = start_web("--max-streams", 1)
    call = Caller(server.url)

    async def is_let_in():
        try:
            return await anext(call("WatchMatches"))
        except ConnectError as error:
            assert reason_in(error) == "SERVER_FULL"
            return False

    with socket.create_connection(("127.0.0.1", server.web_port)) as first:
        first.sendall(stream_request("WatchMatches", {}))
        assert first.recv(12) == b"HTTP/1.1 200"
        assert not await is_let_in()
    await eventually(is_let_in, "the stream's place")


@pytest.mark.unforked
async def test_stopping_ends_streams_and_waits_for_no_stalled_caller(start_web):
    server = start_web("--drain-seconds", 0.5)
    async with Wire(server.address) as wire:
        table = await wire.started()
    with socket.create_connection(("127.0.0.1", server.web_port)) as stalled:
        stalled.sendall(stream_request("WatchMatches", {})[:-1])
        frames = Caller(server.url)("Watch", subscriptions=[{"match_id": table.id}])
        await anext(frames)
        server.popen.terminate()
        with fails("SHUTTING_DOWN"):
            async for _ in frames:
                pass
        wait_until(lambda: not server.is_running, "the server to stop")
    assert server.popen.returncode == 0
    lines = [line for line in server.log().splitlines() if not line.startswith("Serving ")]
    messages = [json.loads(line)["message"] for line in lines]
    assert messages[messages.index("Serving.") :] == ["Serving.", "Draining.", "Stopped."]


async def test_a_server_in_your_loop_leaves_signals_and_logging_alone(shared_redis):
    def process_state():
        handlers = [logging.getLogger(name).handlers[:] for name in ("", "uvicorn")]
        return signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM), handlers

    before, port = process_state(), free_port()
    settings = Settings(port=0, web_port=port, redis_url=shared_redis.url)
    async with running_server(settings) as server:
        assert (await Caller(f"http://{server.web_address}")("ListGames")).games
        assert process_state() == before
    # It also gives its port back, even if it stops before it has served anything.
    async with running_server(settings):
        pass
    socket.create_server(("127.0.0.1", port)).close()


async def test_what_stops_it_starting_is_named(shared_redis):
    async def start(**web):
        async with running_server(Settings(port=0, redis_url=shared_redis.url, **web)):
            pass

    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(StartError, match=f"Port {port} .* in use.* --web-port"):
            await start(web_port=port)
    for origin in ("localhost:8000", "http://a.example/page", "https://*.example"):
        with pytest.raises(StartError, match="--cors-origins takes"):
            await start(web_port=0, cors_origins=origin)


def test_a_server_with_no_web_port_loads_no_web_library():
    code = "import sys, tablefold.service.server; print({'uvicorn', 'connectrpc'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
