"""`tablefold replay browse`."""

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.api.v1.move_pb2 import Move
from tablefold.cli.commands.replay.browser import Browser
from tablefold.cli.commands.replay.from_file import FileReplay
from tablefold.cli.commands.replay.opening import open_replay
from tablefold.client import Client
from tablefold.engine import ALL, find_game, write_archive
from tests.cli.piloting import in_dialog, screen_of, shown
from tests.cli.shell import tablefold
from tests.support.coups import CONFIG, way_to_a_coup
from tests.support.sitting import Sitting

STARTED, COUP, WON, LAST = 4, 5, 6, 10


@pytest.fixture(scope="module")
def archive():
    seed, _ = way_to_a_coup(2, decisive=False)
    sitting = Sitting(find_game("takeover"), 2, config=CONFIG, keyed={"seed": seed})
    sitting.act(1, pb.DeclareWar())
    sitting.act(2, pb.Slap())
    sitting.act(1, pb.Slap(), seen=COUP)
    sitting.talk(1, "[red]né\x1b[2J")
    assert sitting.close().seq == LAST
    return write_archive(sitting.log)


async def test_keys_step_jump_and_switch_the_viewer(archive):
    browser = Browser(FileReplay(archive), ALL, None)
    async with browser.run_test(size=(80, 24)) as pilot:

        async def press(*keys, lands_on, showing=""):
            await pilot.press(*keys)
            await shown(browser, f"Event {lands_on} of {LAST},")
            await shown(browser, showing)
            return screen_of(browser)

        assert "▒" not in await press(lands_on=STARTED)
        await press("right", lands_on=COUP, showing="Slap the Joker")
        await press("home", "left", lands_on=1, showing="had not started")
        assert "Race 1 of 1." in await press("n", lands_on=WON, showing="P1 loses the race to P2")
        await press("n", lands_on=WON, showing="Nobody lost a race after")
        await press("end", "right", lands_on=LAST, showing=r'P1 says: "[red]né\x1b[2J"')
        await press("p", lands_on=WON)
        await in_dialog(pilot, "g", *"99")
        await press("enter", lands_on=WON, showing=f"Give a whole number, 1 to {LAST}.")
        await press("4", "enter", lands_on=STARTED)
        assert (await press("v", lands_on=STARTED, showing="a spectator")).count("▒▒") == 10
        own = await press("v", lands_on=STARTED, showing="seen by seat 1, P1")
        assert own.count("▒▒") == 5


async def test_a_live_match_is_browsed_only_within_the_callers_rights(server):
    with Client(server.address) as client:
        match_id = client.create_match("takeover", players=2).match.match_id
        token = client.join_match(match_id, "Ann").token
        client.submit(match_id, client.join_match(match_id).token, Move(talk={"text": "hi"}))
    with open_replay(match_id, server.address, token) as replay:
        browser = Browser(replay, replay.viewer(None), None)
        async with browser.run_test(size=(80, 24)) as pilot:
            for viewer in ("seat 1, Ann", "a spectator", "seat 1, Ann"):
                await shown(browser, f"seen by {viewer}")
                await pilot.press("v")


def test_without_a_terminal_there_is_json_or_a_clear_message(archive, tmp_path):
    (file := tmp_path / "m.tfm").write_bytes(archive)
    assert "needs a terminal" in tablefold("replay", "browse", file, code=2).err
    assert "no event 11" in tablefold("replay", "browse", file, "--at", 11, code=2).err
    updates = tablefold("replay", "browse", file, "--json", "--as", 2).objects
    assert [update["seq"] for update in updates] == [*range(1, LAST + 1)]
    assert ["hand" in seat for seat in updates[STARTED - 1]["view"]["seats"]] == [False, True]
