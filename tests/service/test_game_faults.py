"""A game's bug costs one action, never the match or the server."""

import asyncio

import pytest

from tablefold.api.v1 import event_pb2
from tablefold.engine import audit, read_archive
from tests.support import snatch
from tests.support.playing import finished
from tests.support.wire import Wire, fails, move, unpack


class Fragile(snatch.Snatch):
    id = "fragile"

    def decide(self, state, seat, action, context):
        super().decide(state, seat, action, context)
        if action == snatch.Peek(number=13):
            raise ZeroDivisionError("a hidden card")


@pytest.fixture
def with_fragile(tmp_path, pytestconfig):
    """The environment of a server that has this game installed."""
    (installed := tmp_path / "fragile-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: fragile\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(
        "[tablefold.games]\n"
        "fragile = tests.service.test_game_faults:Fragile\n"
        "unloadable = no_such_module:Game\n"
    )
    return {"PYTHONPATH": f"{tmp_path}:{pytestconfig.rootpath}"}


async def test_a_game_that_raises_midway_appends_nothing(start_server, with_fragile):
    server = start_server(env=with_fragile)
    async with Wire(server.address) as wire:
        table = await wire.started("fragile", config=snatch.Config(rounds=1))
        head = await wire.act(table, 1, snatch.Peek(number=1))
        with fails("GAME_FAULT") as caught:
            await wire.submit(table, 1, move(snatch.Peek(number=13), head))
        assert "hidden card" not in caught.value.details()
        assert await wire.head(table) == head
        assert unpack((await wire.update_at(table, table.tokens[1])).view).peeked == 1

        moves = [move(snatch.Peek(number=n), head) for n in (2, 13, 3)]
        sent = (wire.submit(table, 2, each) for each in moves)
        results = await asyncio.gather(*sent, finished(wire), return_exceptions=True)
        assert [isinstance(each, Exception) for each in results] == [False, True, False, False]
        await wire.act(table, 1, snatch.Roll())
        await wire.closed(table)
        kinds = [event.kind for event in await wire.events(table, after_seq=head.seq)]
        assert kinds.count(event_pb2.EVENT_KIND_ACTION) == 3
        assert audit(read_archive(await wire.export(table)), games=lambda _: Fragile()).passed
        with fails("UNKNOWN_GAME", "fails to load"):
            await wire.create("unloadable")
    assert "ZeroDivisionError" in server.log()
