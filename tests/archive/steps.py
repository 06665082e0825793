"""Closing matches, and waiting for the archive."""

import asyncio

from tablefold.api.v1 import admin_pb2, lobby_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.service.store.layout import log_key
from tests.support.clock import soon
from tests.support.playing import talk_until
from tests.support.wire import AS_OPERATOR, eventually


async def abort(wire, table):
    await wire.order(table, abort=HostOrder.Abort())
    return table


async def closed_match(wire, events=6, **settings):
    """An aborted match of exactly so many events."""
    table = await wire.started(**settings)
    await talk_until(wire, table, max(events - 2, (await wire.head(table)).seq))
    return await abort(wire, table)


async def closed_lobbies(wire, count, **settings):
    async def one():
        return await abort(wire, await wire.create(**settings))

    tables = []
    for done in range(0, count, 100):
        tables += await asyncio.gather(*(one() for _ in range(min(100, count - done))))
    return tables


async def results_once(wire, count, **fields):
    async def enough():
        results = await wire.results(**fields)
        return len(results) >= count and results

    return await eventually(enough, f"{count} results")


async def left_redis(redis, *tables):
    with redis.client() as client:
        keys = [log_key(table.id) for table in tables]
        await soon(lambda: not client.exists(*keys), "the logs to leave Redis")


def is_in_redis(redis, table):
    with redis.client() as client:
        return bool(client.exists(log_key(table.id)))


async def pages_of(wire, *, as_operator=False, **fields):
    query, pages = lobby_pb2.ListMatchesRequest(**fields), []
    while not pages or query.page_token:
        if as_operator:
            request = admin_pb2.ListAllMatchesRequest(query=query)
            page = await wire.admin.ListAllMatches(request, metadata=AS_OPERATOR)
        else:
            page = await wire.lobby.ListMatches(query)
        pages.append(list(page.matches))
        query.page_token = page.next_page_token
    return pages


async def listed(wire, **fields):
    return [info.match_id for page in await pages_of(wire, **fields) for info in page]


async def purge(wire, match_id):
    request = admin_pb2.PurgeMatchRequest(match_id=match_id)
    await wire.admin.PurgeMatch(request, metadata=AS_OPERATOR)


async def _upload(call, kind, content, size):
    """Each piece is sent when it is asked for."""
    for at in range(0, len(content), size):
        await call.read()
        await call.write(kind(chunk=content[at : at + size]))
    await call.read()
    await call.done_writing()
    return await call.read()


async def import_file(wire, content, size=100_000, metadata=AS_OPERATOR):
    call = wire.admin.ImportMatch(metadata=metadata)
    return await _upload(call, admin_pb2.ImportMatchRequest, content, size)


async def back_up(wire, metadata=AS_OPERATOR):
    call = wire.admin.Backup(admin_pb2.BackupRequest(), metadata=metadata)
    pieces = [piece async for piece in call]
    return b"".join(piece.chunk for piece in pieces), pieces[-1].contents


async def restore(wire, content, size=100_000, metadata=AS_OPERATOR):
    call = wire.admin.Restore(metadata=metadata)
    return (await _upload(call, admin_pb2.RestoreRequest, content, size)).contents
