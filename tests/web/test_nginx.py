"""deploy/nginx.conf, run by nginx in front of both ports."""

import asyncio
import http.client
import json
import random
import ssl
import struct
from contextlib import asynccontextmanager, closing

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tablefold.api.v1 import lobby_pb2, play_pb2
from tests.archive.steps import back_up, closed_match, restore, results_once
from tests.support.playing import play_out
from tests.support.processes import Process, ServerProcess, free_port
from tests.support.sockets import play_socket
from tests.support.tools import make_certificate, require
from tests.support.wire import ADMIN_KEY, Wire, fails, new_token, talk
from tests.web.test_socket import refusal_of
from tests.web.test_web_app import STATIC
from tests.web.test_web_port import JSON, path_of

# What Debian's own file does, but in a folder of ours. Its timeouts are a second and not a minute,
# so that a test soon sees any that the deployed file leaves in force.
MAIN = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr notice;
events {}
http {
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    client_body_timeout 1s;
    grpc_read_timeout 1s;
    grpc_send_timeout 1s;
    proxy_read_timeout 1s;
    include tablefold.conf;
}
"""
IDLE_SECONDS = 2.5


class Nginx(Process):
    def __init__(self, folder, deployed, server):
        self.certificate, _ = make_certificate(folder)
        self.port, self.web_port = free_port(), free_port()
        for theirs, ours in {
            "listen 50443": f"listen 127.0.0.1:{self.port}",
            "listen 8443": f"listen 127.0.0.1:{self.web_port}",
            "127.0.0.1:50051": server.address,
            "127.0.0.1:8080": f"127.0.0.1:{server.web_port}",
            "/etc/tablefold/": f"{folder}/",
        }.items():
            assert theirs in deployed
            deployed = deployed.replace(theirs, ours)
        (folder / "tablefold.conf").write_text(deployed)
        (folder / "nginx.conf").write_text(MAIN)
        self._pid_file = folder / "nginx.pid"
        program = require("nginx", "/usr/sbin/nginx")
        super().__init__([program, "-p", folder, "-c", "nginx.conf"], folder / "nginx.log")

    def wire(self):
        trusted = grpc.ssl_channel_credentials(self.certificate.read_bytes())
        return Wire(f"127.0.0.1:{self.port}", trusted)

    def post(self, name, body, headers=JSON):
        return self.ask("POST", path_of(name), body, headers)

    def ask(self, verb, path, body=None, headers=JSON):
        context = ssl.create_default_context(cafile=self.certificate)
        https = http.client.HTTPSConnection("127.0.0.1", self.web_port, timeout=20, context=context)
        https.request(verb, path, body, {**headers, "connection": "close"})
        return https.getresponse()

    def socket(self, origin):
        context = ssl.create_default_context(cafile=self.certificate)
        return play_socket(self.web_port, scheme="wss", ssl=context, origin=origin)

    def call(self, name, **request):
        with closing(self.post(name, json.dumps(request))) as response:
            assert response.status == 200, response.read()
            return json.load(response)

    def watch(self, **subscription):
        body = json.dumps({"subscriptions": [subscription]}).encode()
        headers = {"content-type": "application/connect+json"}
        with closing(self.post("Watch", struct.pack(">BI", 0, len(body)) + body, headers)) as sent:
            while head := sent.read(5):
                frame = json.loads(sent.read(struct.unpack(">BI", head)[1]))
                assert "error" not in frame
                yield from (
                    each["update"] for each in frame.get("deliveries", ()) if "update" in each
                )

    def _is_ready(self, printed):
        return self._pid_file.exists()


@pytest.fixture(scope="module")
def nginx(tmp_path_factory, pytestconfig, web_app):
    deployed = (pytestconfig.rootpath / "deploy/nginx.conf").read_text()
    with Nginx(tmp_path_factory.mktemp("nginx"), deployed, web_app) as process:
        yield process


async def test_a_whole_match_over_grpc(nginx):
    async with nginx.wire() as wire:
        table = await wire.started(seed=1)

        async def watch():
            return [each.update async for each in wire.watch(table) if each.HasField("update")]

        seen, match = await asyncio.gather(watch(), play_out(wire, table))
        assert match.HasField("outcome") and seen[-1].cursor == await wire.head(table)
        with fails("UNKNOWN_MATCH"):
            await wire.lobby.GetMatch(lobby_pb2.GetMatchRequest(match_id="abcdefghijklmnop"))


def test_a_whole_match_over_the_web_port_with_each_move_seen_before_the_next(nginx):
    match_id = nginx.call("CreateMatch", game="takeover", seed=1)["match"]["matchId"]
    seats = [
        {"matchId": match_id, "token": nginx.call("JoinMatch", matchId=match_id)["token"]}
        for _ in range(2)
    ]
    updates, rng = nginx.watch(matchId=match_id), random.Random(0)
    cursor = next(updates)["cursor"]

    def choices():
        pages = [(seat, nginx.call("ListLegalActions", **seat)["legalActions"]) for seat in seats]
        return [(seat, each["action"]) for seat, page in pages for each in page.get("actions", ())]

    while legal := choices():
        seat, action = rng.choice(legal)
        move = {"action": action, "seen": cursor, "requestId": new_token()}
        accepted = nginx.call("Submit", move=move, **seat)["result"]["accepted"]
        while cursor != accepted:
            cursor = next(updates)["cursor"]
    list(updates)
    assert "outcome" in nginx.call("GetMatch", matchId=match_id)["match"]


async def test_a_backup_is_made_and_restored(tmp_path_factory, pytestconfig):
    deployed = (pytestconfig.rootpath / "deploy/nginx.conf").read_text()

    @asynccontextmanager
    async def new_site():
        folder, web_port = tmp_path_factory.mktemp("site"), free_port()
        flags = "--admin-key", ADMIN_KEY, "--web-port", web_port, "--grace-seconds", 0
        with ServerProcess(folder, None, *flags) as server:
            server.web_port = web_port
            with Nginx(folder, deployed, server) as nginx:
                async with nginx.wire() as wire:
                    yield wire

    async with new_site() as wire:
        table = await closed_match(wire)
        [result] = await results_once(wire, 1)
        content, _ = await back_up(wire)
    async with new_site() as wire:
        await restore(wire, content, size=100)
        assert await wire.results() == [result]
        assert await wire.head(table) == result.last_event


async def seated(wire):
    table = await wire.started()
    stream = wire.play.Play()
    asked = play_pb2.Subscription(id=1, match_id=table.id, token=table.tokens[1])
    await stream.write(play_pb2.PlayRequest(subscribe=[asked]))
    return table, stream


async def answer_to(stream, text):
    sent = play_pb2.SubscriptionMove(subscription_id=1, move=talk(text))
    await stream.write(play_pb2.PlayRequest(moves=[sent]))
    while True:
        for delivery in (await stream.read()).deliveries:
            if delivery.HasField("result") or delivery.HasField("error"):
                return delivery


async def test_a_play_stream_carries_more_than_a_megabyte(nginx):
    async with nginx.wire() as wire:
        _, stream = await seated(wire)
        for _ in range(6):
            assert not (await answer_to(stream, "a" * 500_000)).result.HasField("accepted")
        assert (await answer_to(stream, "hello")).result.HasField("accepted")


def test_the_page_is_served_and_may_call_under_the_sites_name(nginx):
    with closing(nginx.ask("GET", "/page.js")) as sent:
        assert sent.read() == (STATIC / "page.js").read_bytes()
        assert "default-src 'none'" in sent.headers["content-security-policy"]
    with closing(
        nginx.ask("GET", "/page.js", None, {"if-none-match": sent.headers["etag"]})
    ) as sent:
        assert sent.status == 304
    for origin, status in {"https://cards.example:8443": 200, "https://cards.example": 403}.items():
        headers = JSON | {"host": "cards.example:8443", "origin": origin}
        with closing(nginx.post("ListGames", "{}", headers)) as sent:
            assert sent.status == status


async def test_a_foreign_origin_opens_no_socket(nginx):
    assert (await refusal_of(nginx.socket("https://127.0.0.1")))[0] == 403


async def test_idle_streams_stay_open(nginx):
    async with nginx.wire() as wire, nginx.socket(f"https://127.0.0.1:{nginx.web_port}") as socket:
        table, stream = await seated(wire)
        health = health_pb2_grpc.HealthStub(wire.channel).Watch(health_pb2.HealthCheckRequest())
        await health.read()
        updates = nginx.watch(matchId=table.id)
        next(updates)
        await asyncio.sleep(IDLE_SECONDS)
        assert (await answer_to(stream, "still here")).result.HasField("accepted")
        assert any("still here" in update["event"]["text"] for update in updates)
        assert not health.done()
        await socket.send(subscribe=[{"match_id": table.id, "token": table.tokens[2]}])
        await socket.send(moves=[{"move": talk()}])
        results = (each.result async for each in socket.deliveries() if each.HasField("result"))
        assert (await anext(results)).HasField("accepted")


async def test_one_connection_holds_more_streams_than_nginx_allows_by_default(nginx):
    async with nginx.wire() as wire, asyncio.timeout(20):
        table = await wire.started()
        streams = [wire.watch(table) for _ in range(150)]
        assert all(await asyncio.gather(*map(anext, streams)))
