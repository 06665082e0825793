"""`ForkMatch`, the Python client and `tablefold replay fork`, on real servers."""

from pathlib import Path

import pytest

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.lobby_pb2 import ForkMatchRequest
from tablefold.cli.commands.replay import playing_on
from tablefold.cli.commands.replay.browser import Browser
from tablefold.cli.commands.replay.from_file import FileReplay
from tablefold.client import Client
from tablefold.engine import audit, read_archive
from tests.archive.steps import import_file
from tests.cli.piloting import in_dialog, screen_of, shown
from tests.cli.shell import tablefold
from tests.games.takeover.positions import war
from tests.support.login import LOGIN_FLAGS, signed_in
from tests.support.playing import QUICK_BOT, finished, play_out
from tests.support.wire import AS_OPERATOR, Table, Wire, eventually, fails, new_token

RELEASED = Path(__file__).parents[1] / "release/format-1/takeover.tfm"


@pytest.fixture
async def wire(server):
    async with Wire(server.address) as connection:
        yield connection


async def fork(wire, metadata=(), **fields):
    made = await wire.lobby.ForkMatch(ForkMatchRequest(**fields), metadata=metadata)
    return Table(made.match.match_id, made.host_token, {}, made)


async def test_a_fork_outlives_its_parent_and_a_retry_finds_it(wire):
    parent = await finished(wire, seed=1, labels={"league": "a"}, turn_seconds=500)
    then = await wire.update_at(parent, seq=12, seat=1)
    asked = {"match_id": parent.id, "seq": 12, "bots": [QUICK_BOT], "host_token": new_token()}
    table = await fork(wire, **asked)
    info = table.created.match
    assert (info.origin.parent_match_id, info.origin.cursor) == (parent.id, then.cursor)
    assert info.commitment != parent.created.match.commitment and not info.seeded
    assert info.settings.turn_seconds == 500 and not info.settings.labels

    await wire.delete(parent)
    assert (await fork(wire, **asked)).id == table.id
    with fails("REQUEST_ID_REUSED"):
        await fork(wire, **asked | {"seq": 13})
    with fails("UNKNOWN_MATCH"):
        await fork(wire, **asked, request_id="another")

    await wire.join(table)
    assert (await wire.update_at(table, table.tokens[1], seq=4)).view == then.view
    first = (await wire.events(table, table.tokens[1]))[0]
    assert [fact.TypeName() for fact in first.facts] == ["tablefold.api.v1.MatchCreated"]
    assert f"fork of match {parent.id} at event 12" in first.text
    assert (await play_out(wire, table)).outcome.standings
    assert audit(read_archive(await wire.export(table))).passed


async def test_what_cannot_be_forked_is_refused(wire):
    running, parent = await wire.started(), await finished(wire)
    with fails("MATCH_NOT_CLOSED", "can't be forked until it has closed"):
        await fork(wire, match_id=running.id, token=running.host)
    content, last = await wire.export(parent), (await wire.head(parent)).seq
    for reason, why, fields in [
        ("INVALID_REQUEST", "play starts at event 4", {"seq": 2}),
        ("INVALID_REQUEST", f"the log ends at {last}", {"seq": last + 1}),
        ("INVALID_REQUEST", "was over by", {"seq": last}),
        ("INVALID_REQUEST", "not both", {"file": content}),
        ("INVALID_OPTION", "can't be rated", {"settings": {"rated": True}}),
        ("INVALID_OPTION", "is for 2 players", {"settings": {"players": 3}}),
        ("INVALID_OPTION", "3 bots for 2 seats", {"bots": [{}] * 3}),
        ("INVALID_REQUEST", "does not verify", {"match_id": "", "file": content[:-1] + b"?!"}),
        ("MALFORMED_MESSAGE", "not a Tablefold match", {"match_id": "", "file": b"hello"}),
    ]:
        with fails(reason, why):
            await fork(wire, **{"match_id": parent.id} | fields)


async def test_a_fork_is_no_more_open_than_its_parent(wire):
    parent = await finished(wire, spectators=match_pb2.SPECTATORS_TOKEN)
    wide_open = {"spectators": match_pb2.SPECTATORS_ANYONE}
    table = await fork(wire, match_id=parent.id, token=parent.host, settings=wide_open)
    assert table.created.match.settings.unlisted
    with fails("TOKEN_MISSING"):
        await wire.events(table)
    assert await wire.events(table, table.created.spectator_token)


async def test_an_archived_match_forks_but_a_file_needs_the_api_key(start_server, tmp_path):
    flags = "--database-url", f"sqlite:///{tmp_path}/a.sqlite", "--archive-after-seconds", 0
    flags += "--api-key", "sesame", "--admin-key", AS_OPERATOR[0][1], "--open-to-verified"
    async with Wire(start_server(*flags, *LOGIN_FLAGS).address) as wire:
        parent = (await import_file(wire, RELEASED.read_bytes(), metadata=AS_OPERATOR)).match
        with fails("API_KEY_INVALID", "A fork of a file"):
            await fork(wire, signed_in("ann"), file=RELEASED.read_bytes())
        asked = {"match_id": parent.match_id, "seq": 50, "bots": [QUICK_BOT] * 3}
        await fork(wire, signed_in("ann"), **asked)

        async def parents():
            return {each.match.origin.parent_match_id for each in await wire.results()} - {""}

        assert await eventually(parents) == {parent.match_id}


def test_the_command_forks_a_released_file_and_serves_a_scene(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TABLEFOLD_SERVER", server.address)
    flags = "--at", 30, "--bots", 3, "--bot-delay", 0, "--bot-level", "random", "--redeal"
    [made] = tablefold("replay", "fork", RELEASED, *flags, "--json").objects
    assert made["match"]["origin"]["redealt"]
    tablefold("watch", made["match_id"], "--from-now")
    assert "Its position was given." in tablefold("replay", "verify", made["match_id"]).out

    war("5♥", "A♠", "K♠").export(puzzle := tmp_path / "puzzle.tfm")
    run = tablefold("replay", "fork", puzzle, "--bot-seat", 1)
    assert "1 seat free" in run.err
    with Client(server.address) as client:
        joined = client.join_match(run.out.strip())
        view = client.unpack(client.get_view(run.out.strip(), joined.token, seq=4).view)
    assert joined.seat == 2 and view.seats[1].hand


async def test_the_terminal_browser_plays_from_here(server, monkeypatch):
    replay = FileReplay(RELEASED.read_bytes())
    browser = Browser(replay, 2, 1)
    async with browser.run_test(size=(80, 24)) as pilot:
        await pilot.press("f")
        await shown(browser, "Go to an event between")
        await in_dialog(pilot, "g", "5", "enter")
        await shown(browser, "Event 5 of")
        await in_dialog(pilot, "f")
        await shown(browser, "sensible me sensible")
        await pilot.press("end", "x", "enter")
        await shown(browser, "Give 3 of those words")
        await pilot.press("end", "backspace", "enter")

    async def sit(table):
        async with table.run_test(size=(80, 24)):
            await shown(table, "The match starts.")
            await shown(table, "The bots wait for you.")
            screens.append((table.seat.now.seat, screen_of(table)))

    screens = []
    monkeypatch.setattr("tablefold.cli.commands.play.table.Table.run_to_the_end", sit)
    await playing_on.play_on(replay, browser.seating, server.address, None, has_server=True)
    [(seat, screen)] = screens
    assert seat == 2 and "fork" in screen
