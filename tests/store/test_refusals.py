"""A Redis that refuses: its ACL, its own errors, and a password that is wrong or badly written."""

import asyncio
import subprocess

import pytest
import redis as redis_py

from tablefold.api.v1 import lobby_pb2, play_pb2
from tablefold.engine import audit, read_archive
from tablefold.service import Settings, StartError, running_server
from tests.support.cable import dead_address
from tests.support.playing import play_out
from tests.support.processes import TABLEFOLD
from tests.support.redis_setups import (
    SYNCS_AT_ONCE,
    SentinelProcess,
    address_of,
    as_user,
    ask,
    guide_block,
    replicate,
    start_cluster,
    until_health,
    until_logged,
)
from tests.support.wire import Wire, fails, talk


async def use_everything(server):
    async with Wire(server.address) as wire:
        feed = wire.play.WatchMatches(play_pb2.WatchMatchesRequest(starts_and_results_only=True))
        await feed.read()
        table = await wire.started(seed=1)
        await play_out(wire, table)
        while not any(each.match.HasField("outcome") for each in (await feed.read()).events):
            pass
        feed.cancel()
        assert len(await wire.events(table)) == (await wire.head(table)).seq
        assert audit(read_archive(await wire.export(table))).passed
        assert (await wire.lobby.ListMatches(lobby_pb2.ListMatchesRequest())).matches
        request = lobby_pb2.DeleteMatchRequest(match_id=table.id, token=table.host)
        await wire.lobby.DeleteMatch(request)
        assert not (await wire.lobby.ListMatches(lobby_pb2.ListMatchesRequest())).matches
    assert "Redis failed" not in server.log()


async def test_it_runs_without_the_dangerous_commands(start_redis, start_server):
    server = start_server(redis_url=as_user(start_redis(), "+@all", "-@dangerous"))
    assert "denies INFO" in server.log()
    await use_everything(server)


@pytest.mark.parametrize("kind", ["replicated", "cluster"])
async def test_the_guides_acl_is_enough(start_redis, start_server, kind):
    if kind == "cluster":
        [redis], flags, database = start_cluster(start_redis, [(0, 16383)]), (), ""
    else:
        redis, flags, database = start_redis(*SYNCS_AT_ONCE), ("--redis-replicas", 1), "/2"
        await replicate(start_redis(), redis)
    ask(redis, *guide_block("ACL SETUSER").split())
    url = f"redis://tablefold:PASSWORD@{address_of(redis)}{database}"
    await use_everything(start_server(*flags, redis_url=url))


async def test_each_denial_is_named_and_harms_no_match(start_redis, start_server):
    redis = start_redis()
    server = start_server(redis_url=as_user(redis, "+@all"))
    async with Wire(server.address) as wire:
        table = await wire.started(count_outages=True)
        written = "XADD", "ZADD", "ZREM", "HSET"
        for name in (*written, "XREAD", "XRANGE", "XREVRANGE", "HMGET", "TIME"):
            head = await wire.head(table)
            as_user(redis, f"-{name}")
            if name not in ("XREAD", "TIME"):
                with fails("STORE_UNAVAILABLE"):
                    await wire.submit(table, 1, talk())
            await until_health(wire, serving=False)
            await until_logged(server, f'NOPERM The ACL denies {name}"')
            as_user(redis, "+@all")
            await until_health(wire, serving=True)
            assert await wire.head(table) == head

        await play_out(wire, table)
        as_user(redis, "-HDEL", "-ZREVRANGEBYLEX")
        with fails("STORE_UNAVAILABLE"):
            request = lobby_pb2.DeleteMatchRequest(match_id=table.id, token=table.host)
            await wire.lobby.DeleteMatch(request)
        with fails("STORE_UNAVAILABLE"):
            await wire.lobby.ListMatches(lobby_pb2.ListMatchesRequest())
        assert "denies HDEL" in server.log()
        assert "denies ZREVRANGEBYLEX" in server.log()
        assert audit(read_archive(await wire.export(table))).passed


async def test_the_log_has_redis_own_words(start_redis, start_server):
    redis = start_redis("--busy-reply-threshold", "10")
    server = start_server(redis_url=redis.url)
    ask(redis, "CONFIG", "SET", "min-replicas-to-write", 1)
    await until_logged(server, "NOREPLICAS Not enough good replicas to write")
    ask(redis, "CONFIG", "SET", "min-replicas-to-write", 0)
    endless = asyncio.create_task(asyncio.to_thread(ask, redis, "EVAL", "while true do end", 0))
    with redis.client() as client:
        client.ping()
        try:
            await until_logged(server, "is busy running a script")
        finally:
            client.script_kill()
    with pytest.raises(redis_py.ResponseError, match="killed"):
        await endless
    assert ": BUSY " in server.log()


async def refusal(url):
    with pytest.raises(StartError) as caught:
        async with running_server(Settings(port=0, redis_url=url)):
            pass
    return str(caught.value)


async def test_a_denial_at_start_is_named(start_redis):
    url = as_user(start_redis(), "+@all", "-XADD", "-XREAD")
    assert "The ACL denies XADD, XREAD" in await refusal(url)


@pytest.mark.parametrize("mark", [*"/#?@[]&% :", "@/", "?a="])
@pytest.mark.parametrize(
    "form",
    [
        "redis://:{password}@{address}",
        "rediss://user:{password}@{address}/0",
        "redis://{address}?password={password}",
        "redis+sentinel://:{password}@{address}/main",
        "redis+sentinel://{address}/main?sentinel_password={password}",
        "unix://:{password}@{folder}/redis.sock",
        ":{password}@{address}",
    ],
)
async def test_no_part_of_a_password_is_printed(form, mark, caplog, tmp_path):
    with dead_address() as address:
        url = form.format(password=f"hunter{mark}zebra", address=address, folder=tmp_path)
        said = await refusal(url) + caplog.text + repr(Settings(redis_url=url))
    assert "hunter" not in said and "zebra" not in said


async def test_an_escaped_password_works_and_a_wrong_one_is_not_printed(start_redis, tmp_path):
    redis = start_redis("--requirepass", "hunter/#zebra")
    url = f"redis://:hunter%2F%23zebra@{address_of(redis)}"
    async with running_server(Settings(port=0, redis_url=url)) as server, Wire(server.address) as w:
        assert await w.create()
    said = await refusal(url.replace("%2F", ""))
    assert "WRONGPASS" in said and "hunter" not in said
    with SentinelProcess(tmp_path, redis) as sentinel:
        assert "it is a Sentinel" in await refusal(f"redis://{address_of(sentinel)}")
        assert "'other'" in await refusal(f"redis+sentinel://{address_of(sentinel)}/other")


def test_the_command_says_how_to_write_a_password():
    with dead_address() as address:
        command = [
            *TABLEFOLD,
            "serve",
            "--port",
            "0",
            "--redis-url",
            f"redis://:hunter/2@{address}",
        ]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and "%2F" in done.stderr and "hunter" not in done.stderr


def test_a_url_given_without_its_flag_is_not_echoed():
    command = [*TABLEFOLD, "serve", "redis://:hunter/2@127.0.0.1:1?password=zebra"]
    said = subprocess.run(command, capture_output=True, text=True, timeout=60).stderr
    assert "extra argument" in said and "hunter" not in said and "zebra" not in said


async def test_a_policy_that_evicts_only_expiring_keys_is_no_risk(start_redis, caplog):
    redis = start_redis("--maxmemory-policy", "volatile-lru", "--appendfsync", "always")
    async with running_server(Settings(port=0, redis_url=redis.url)):
        assert "evict" not in caplog.text
