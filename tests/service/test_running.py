"""`tablefold serve` as an operator meets it."""

import asyncio
import json
import resource
import socket
import subprocess
import urllib.request
from pathlib import Path

import grpc
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.service import Settings, StartError, process, running_server
from tablefold.service.transport import grpc_adapter
from tests.support.cable import cable_to
from tests.support.processes import free_port, has_ended, refused_start, wait_until
from tests.support.tools import make_certificate, require
from tests.support.wire import Wire, eventually, fails, new_token

pytestmark = pytest.mark.unforked


def metrics_at(address):
    with urllib.request.urlopen(f"http://{address}/metrics") as page:
        return page.read().decode().splitlines()


def test_a_port_or_data_folder_in_use(start_server, tmp_path):
    server = start_server(redis_url="")
    assert "is in use by another server" in refused_start("--data-dir", tmp_path / "data")
    for flag in ("--port", "--metrics-port"):
        said = refused_start(flag, server.port, "--data-dir", tmp_path / "other")
        assert f"Port {server.port} on 127.0.0.1 is in use" in said and flag in said


def test_an_unreachable_redis_is_named_without_its_password():
    # Bound but not listening, so that it is ours and refuses connections.
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        said = refused_start("--redis-url", f"redis://:hunter2@127.0.0.1:{ours.getsockname()[1]}")
    assert "Can't use Redis at redis://***@127.0.0.1" in said and "hunter2" not in said


def test_wrong_settings(tmp_path):
    assert "--max-streams must be at least 1" in refused_start("--max-streams", 0, exit_code=2)
    assert "both --tls-cert and --tls-key" in refused_start("--tls-cert", "a", exit_code=2)
    (junk := tmp_path / "junk").write_text("not a certificate")
    assert "not a matching PEM pair" in refused_start("--tls-cert", junk, "--tls-key", junk)
    assert "Can't use the data folder" in refused_start("--data-dir", junk)


def test_a_redis_that_may_evict_or_does_not_persist_is_warned_of(start_redis, start_server):
    risky = start_redis("--maxmemory-policy", "allkeys-lru", "--appendonly", "no")
    said = start_server(redis_url=risky.url).log()
    assert "may evict" in said and "no append-only file" in said
    safe = start_redis("--appendfsync", "always")
    assert '"warning"' not in start_server(redis_url=safe.url).log()


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_the_private_redis_ends_with_its_server(start_server, ending):
    server = start_server(redis_url="")
    children = psutil.Process(server.pid).children(recursive=True)
    assert any("-server" in child.name() for child in children)
    getattr(server, ending)()
    assert wait_until(lambda: all(map(has_ended, children)))


async def test_with_no_redis_on_path_the_bundled_one_keeps_matches(start_server, tmp_path):
    server = start_server(redis_url="", env={"PATH": str(tmp_path)})
    assert any("valkey" in c.name() for c in psutil.Process(server.pid).children(recursive=True))
    async with Wire(server.address) as wire:
        table = await wire.started(count_outages=True)
        head = await wire.head(table)
    server.stop()
    async with Wire(server.start().address) as wire:
        assert await wire.head(table) == head


async def test_sigterm_sends_streams_elsewhere_and_exits_cleanly(start_server):
    server = start_server("--drain-seconds", 600)
    async with Wire(server.address) as wire:
        watching = wire.watch(await wire.started())
        await anext(watching)
        server.popen.terminate()
        with fails("SHUTTING_DOWN"):
            await anext(watching)
    assert server.popen.wait(60) == 0
    lines = [json.loads(line) for line in server.log().splitlines() if line.startswith("{")]
    assert [line["message"] for line in lines[-2:]] == ["Draining.", "Stopped."]


async def test_metrics_count_events_and_errors_and_idle_matches_leave_memory(start_server):
    port = free_port()
    server = start_server("--idle-seconds", 0.05, env={"TABLEFOLD_METRICS_PORT": str(port)})
    async with Wire(server.address) as wire:
        table = await wire.started()
        with fails("MATCH_FULL"):
            await wire.join(table)
        wait_until(lambda: "tablefold_live_matches 0.0" in metrics_at(f"127.0.0.1:{port}"))
        await wire.act(table, 1, takeover.DeclareWar())
    assert {
        "tablefold_events_total 5.0",
        'tablefold_errors_total{reason="MATCH_FULL"} 1.0',
        "tablefold_redis_up 1.0",
    } <= set(metrics_at(f"127.0.0.1:{port}"))


async def test_reflection_knows_the_services_and_the_games_messages(wire):
    stub, ask = (
        reflection_pb2_grpc.ServerReflectionStub(wire.channel),
        reflection_pb2.ServerReflectionRequest,
    )
    questions = [
        ask(list_services=""),
        ask(file_containing_symbol="tablefold.api.takeover.v1.Slap"),
    ]
    services, file = [answer async for answer in stub.ServerReflectionInfo(iter(questions))]
    names = {service.name for service in services.list_services_response.service}
    assert {"tablefold.api.v1.PlayService", "grpc.health.v1.Health"} <= names
    assert (
        file.file_descriptor_response.file_descriptor_proto[0] == takeover.DESCRIPTOR.serialized_pb
    )


def on_curve(name):
    return f"ec -pkeyopt ec_paramgen_curve:{name}"


@pytest.mark.parametrize("kind", ["rsa:2048", on_curve("P-256"), on_curve("P-384")])
async def test_tls(start_server, tmp_path, kind):
    cert, key = make_certificate(tmp_path, kind)
    server = start_server("--tls-cert", cert, "--tls-key", key)
    async with Wire(server.address, grpc.ssl_channel_credentials(cert.read_bytes())) as secure:
        assert (await secure.started()).tokens
    async with Wire(server.address) as plain:
        with fails("UNAVAILABLE"):
            await plain.create()


async def why_not(**settings):
    with pytest.raises(StartError) as caught:
        async with running_server(Settings(port=0, **settings)):
            pass
    return str(caught.value)


@pytest.mark.parametrize(
    "kind", ["ed25519", "ed448", "rsa-pss", "rsa:1024", on_curve("P-521"), on_curve("secp256k1")]
)
async def test_a_key_that_cannot_be_served_is_refused_at_start(tmp_path, kind):
    cert, key = make_certificate(tmp_path, kind)
    assert "Use RSA of 2048 bits or more" in await why_not(tls_cert=cert, tls_key=key)


async def test_a_key_with_a_passphrase_is_refused_at_start(tmp_path):
    cert, key = make_certificate(tmp_path)
    locked = tmp_path / "locked.pem"
    command = [require("openssl"), "pkey", "-aes256", "-passout", "pass:word"]
    subprocess.run([*command, "-in", key, "-out", locked], check=True)
    assert "needs a passphrase" in await why_not(tls_cert=cert, tls_key=locked)


async def test_open_health_and_reflection_streams_do_not_hold_a_shutdown(start_server):
    server = start_server("--drain-seconds", 600)
    async with Wire(server.address) as wire, asyncio.timeout(20):
        health = health_pb2_grpc.HealthStub(wire.channel).Watch(health_pb2.HealthCheckRequest())
        assert (await health.read()).status == health_pb2.HealthCheckResponse.SERVING
        reflection = reflection_pb2_grpc.ServerReflectionStub(wire.channel).ServerReflectionInfo()
        await reflection.write(reflection_pb2.ServerReflectionRequest(list_services=""))
        await reflection.read()
        server.popen.terminate()
        assert (await health.read()).status == health_pb2.HealthCheckResponse.NOT_SERVING
        for stream in (health, reflection):
            with fails("UNAVAILABLE", "stopping"):
                await stream.read()
        assert await asyncio.to_thread(server.popen.wait, 20) == 0
    assert "Traceback" not in server.log()


async def test_a_client_that_answers_no_ping_is_dropped(shared_redis, monkeypatch):
    monkeypatch.setattr(grpc_adapter, "_PING_MS", 500)
    settings = Settings(port=0, metrics_port=0, redis_url=shared_redis.url)
    async with (
        running_server(settings) as server,
        cable_to(server.address) as cable,
        Wire(cable.address) as wire,
    ):

        async def has_no_stream():
            return "tablefold_streams 0.0" in metrics_at(server.metrics_address)

        watching = wire.watch(await wire.started())
        await anext(watching)
        assert not await has_no_stream()
        cable.drops_requests = cable.drops_responses = True
        # Unless told otherwise, gRPC waits a minute for the answer.
        await eventually(has_no_stream, seconds=20)


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="this machine has no IPv6")
async def test_on_the_ipv6_wildcard_every_port_takes_ipv4_too(start_redis):
    ports = {"port": 0, "web_port": 0, "metrics_port": 0}
    settings = Settings(host="::", api_key=new_token(), redis_url=start_redis().url, **ports)
    async with running_server(settings) as server:
        for address in (server.address, server.web_address, server.metrics_address):
            with socket.create_connection(("127.0.0.1", address.rpartition(":")[2])) as connected:
                assert connected.family == socket.AF_INET


@pytest.mark.parametrize(
    ("soft", "hard", "raised"),
    [
        (1024, 524_288, 524_288),
        (256, resource.RLIM_INFINITY, 10_240),
        (65_536, resource.RLIM_INFINITY, 65_536),
    ],
)
def test_the_limit_on_open_files_is_raised_as_far_as_macos_allows(monkeypatch, soft, hard, raised):
    limits = [(soft, hard)]

    def set_as_macos_does(_, asked):
        if asked[0] == resource.RLIM_INFINITY:
            raise ValueError("current limit exceeds maximum limit")
        limits.append(asked)

    monkeypatch.setattr(resource, "getrlimit", lambda _: limits[-1])
    monkeypatch.setattr(resource, "setrlimit", set_as_macos_does)
    monkeypatch.setattr(process, "log_to_stderr", lambda _: None)
    with pytest.raises(StartError, match="Can't use the data folder"):
        process.serve(Settings(port=0, data_dir=Path(__file__)), "info", print)
    assert limits[-1] == (raised, hard)
