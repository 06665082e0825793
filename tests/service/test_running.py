"""`tablefold serve` as an operator meets it."""

import json
import socket
import subprocess
import urllib.request

import grpc
import psutil
import pytest
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tests.support.processes import TABLEFOLD, free_port, wait_until
from tests.support.tools import make_certificate
from tests.support.wire import Wire, fails


def refused_start(*flags, exit_code=1):
    command = [*TABLEFOLD, "serve", "--port", "0", *map(str, flags)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == exit_code, done.stderr
    assert "Traceback" not in done.stderr
    return " ".join(done.stderr.split())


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

    def is_gone(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert wait_until(lambda: all(map(is_gone, children)))


async def test_with_no_redis_on_path_the_bundled_one_keeps_matches(start_server, tmp_path):
    server = start_server(redis_url="", env={"PATH": str(tmp_path)})
    assert any("valkey" in c.name() for c in psutil.Process(server.pid).children(recursive=True))
    async with Wire(server.address) as wire:
        table = await wire.started()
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

    def metrics():
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as page:
            return page.read().decode().splitlines()

    async with Wire(server.address) as wire:
        table = await wire.started()
        with fails("MATCH_FULL"):
            await wire.join(table)
        wait_until(lambda: "tablefold_live_matches 0.0" in metrics())
        await wire.act(table, 1, takeover.DeclareWar())
    assert {
        "tablefold_events_total 5.0",
        'tablefold_errors_total{reason="MATCH_FULL"} 1.0',
        "tablefold_redis_up 1.0",
    } <= set(metrics())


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


async def test_tls(start_server, tmp_path):
    cert, key = make_certificate(tmp_path)
    server = start_server("--tls-cert", cert, "--tls-key", key)
    async with Wire(server.address, grpc.ssl_channel_credentials(cert.read_bytes())) as secure:
        assert (await secure.started()).tokens
    async with Wire(server.address) as plain:
        with fails("UNAVAILABLE"):
            await plain.create()
