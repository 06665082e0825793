"""A delete that reaches Redis late, when its id has gone to a new match."""

import asyncio

import pytest

from tablefold.api.v1 import lobby_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.service import Settings, running_server
from tablefold.service.store.layout import log_key
from tablefold.service.store.logs import Logs
from tests.support.redis_setups import ask
from tests.support.wire import Table, Wire, fails, new_token


@pytest.mark.parametrize("cause", ["host", "damage", "retention"])
async def test_a_late_delete_spares_a_match_made_again(
    start_redis, start_server, monkeypatch, cause
):
    redis, delete = start_redis(), Logs.delete
    is_held, may_go, has_gone = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def delete_late(*arguments):
        is_held.set()
        await may_go.wait()
        try:
            return await delete(*arguments)
        finally:
            has_gone.set()

    monkeypatch.setattr(Logs, "delete", delete_late)
    settings = Settings(
        port=0, redis_url=redis.url, retention_seconds=0.01 * (cause == "retention")
    )
    async with (
        running_server(settings) as server,
        Wire(server.address) as slow,
        asyncio.timeout(60),
    ):
        create = lobby_pb2.CreateMatchRequest(
            game="takeover", host_token=new_token(), request_id="1"
        )
        created = await slow.lobby.CreateMatch(create)
        table = Table(created.match.match_id, created.host_token, {}, created)
        request = lobby_pb2.DeleteMatchRequest(match_id=table.id, token=table.host)
        if cause == "damage":
            ask(redis, "XADD", log_key(table.id), "2-0", "x", "y")
        else:
            await slow.order(table, abort=HostOrder.Abort())
            await slow.closed(table)
        late = None if cause == "retention" else slow.lobby.DeleteMatch(request)
        await is_held.wait()
        other = await asyncio.to_thread(start_server, redis_url=redis.url)
        async with Wire(other.address) as wire:
            await wire.lobby.DeleteMatch(request)
            await wire.lobby.CreateMatch(create)
            may_go.set()
            await has_gone.wait()
            assert (await wire.join(table)).seat == 1
        if late is not None:
            with fails("WRONG_STATUS", "Nothing was deleted"):
                await late
