"""Results, and the operator's files, across failures and past one piece."""

import asyncio
from contextlib import aclosing

import pytest

from tablefold.api.v1.move_pb2 import Move
from tablefold.client import AsyncClient, UnavailableError, new_token, transfers
from tests.client.seating import start
from tests.support.wire import ADMIN_KEY


@pytest.fixture
def start_site(start_server, start_redis, tmp_path):
    def start(name):
        flags = ("--admin-key", ADMIN_KEY, "--database-url", f"sqlite:///{tmp_path}/{name}")
        return start_server(*flags, redis_url=start_redis().url)

    return start


async def aborted_lobby(client):
    created = await client.create_match("takeover")
    return (await client.admin.abort_match(created.match.match_id)).match_id


async def test_results_resume_after_a_crash_and_lists_pass_a_page(start_site):
    server, seen = start_site("site"), []
    async with (
        AsyncClient(server.address, admin_key=ADMIN_KEY) as client,
        aclosing(client.watch_results()) as frames,
    ):
        made = await asyncio.gather(*(aborted_lobby(client) for _ in range(120)))
        while len(seen) < len(made):
            seen += (await anext(frames)).results
        server.kill()
        server.start()
        made.append(await aborted_lobby(client))
        while len(seen) < len(made):
            seen += (await anext(frames)).results
        listed = [match.match_id async for match in client.admin.list_matches()]
    assert [result.number for result in seen] == list(range(1, 122))
    assert sorted(result.match.match_id for result in seen) == sorted(made) == sorted(listed)


async def test_files_go_in_pieces_and_a_lost_server_leaves_no_half_of_one(
    start_site, tmp_path, monkeypatch, dead_addresses
):
    monkeypatch.setattr(transfers, "PIECE_BYTES", 1000)
    first, second = start_site("first"), start_site("second")
    (folder := tmp_path / "backups").mkdir()
    file = folder / "site.tfb"
    async with AsyncClient(first.address, admin_key=ADMIN_KEY, reconnect_seconds=0) as client:
        match = await start(client)
        for _ in range(50):
            await client.submit(match.id, match.tokens[0], Move(talk={"text": new_token()}))
        assert (await client.admin.backup(file)).live_matches == 1
        other = await start(client)
        await client.admin.abort_match(other.id)
        async for _ in await client.subscribe(other.id):
            pass
        exported, whole = await client.export_match(other.id), file.read_bytes()
        first.kill()
        with pytest.raises(UnavailableError):
            await client.admin.backup(file, overwrite=True)
    assert list(folder.iterdir()) == [file] and file.read_bytes() == whole
    assert min(len(whole), len(exported)) > transfers.PIECE_BYTES

    async with AsyncClient([dead_addresses[0], second.address], admin_key=ADMIN_KEY) as client:
        assert (await client.admin.restore(file)).live_matches == 1
        assert (await client.get_match(match.id, match.tokens[1])).seat == 2
        assert (await client.admin.import_match(exported)).match.imported
        assert await client.export_match(other.id) == exported


async def test_a_restore_that_is_cut_short_says_what_to_do(start_site, monkeypatch):
    server, read = start_site("site"), transfers.Source.read

    async def read_as_the_server_dies(source):
        server.kill()
        return await read(source)

    monkeypatch.setattr(transfers.Source, "read", read_as_the_server_dies)
    async with AsyncClient(server.address, admin_key=ADMIN_KEY) as client:
        with pytest.raises(UnavailableError, match="during the restore"):
            await client.admin.restore(__file__)
