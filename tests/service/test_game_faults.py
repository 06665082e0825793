"""A game's bug costs one action, never the match or the server."""

import asyncio

import pytest

from tablefold.api.v1 import errors_pb2, event_pb2, play_pb2
from tablefold.engine import audit, read_archive
from tests.support import snatch
from tests.support.playing import finished
from tests.support.wire import Wire, fails, move, talk, unpack


class Fragile(snatch.Snatch):
    id = "fragile"
    fails_next_fold = False

    def decide(self, state, seat, action, context):
        super().decide(state, seat, action, context)
        if action == snatch.Peek(number=13):
            raise ZeroDivisionError("a hidden card")
        if action == snatch.Peek(number=66):
            self.fails_next_fold = True
            raise ZeroDivisionError("and going back will fail too")

    def evolve(self, state, fact):
        if self.fails_next_fold:
            self.fails_next_fold = False
            raise ZeroDivisionError("once")
        super().evolve(state, fact)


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


async def test_a_match_that_cannot_go_back_is_loaded_again(start_server, with_fragile):
    async with Wire(start_server(env=with_fragile).address) as wire:
        table = await wire.started("fragile")
        head = await wire.act(table, 1, snatch.Peek(number=1))
        frame, call = play_pb2.PlayRequest(), wire.play.Play()
        frame.subscribe.add(match_id=table.id, token=table.tokens[1])
        frame.moves.add(move=move(snatch.Peek(number=66), head))
        frame.moves.add(move=talk())
        await call.write(frame)
        results = []
        while len(results) < 2:
            results += [d.result for d in (await call.read()).deliveries if d.HasField("result")]
        call.cancel()
        assert [each.error.reason for each in results] == [errors_pb2.ERROR_REASON_LOG_DAMAGED] * 2
        assert await wire.head(table) == head
        assert (await wire.submit(table, 1, talk())).accepted.seq == head.seq + 1
