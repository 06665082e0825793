"""Pending work and users' cards are in the log: over real gRPC, with real processes."""

import json
import shutil
import subprocess

import pytest

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.bots.domination import DominationBot
from tablefold.engine import Chance
from tests.games.domination.positions import SMALL_SET
from tests.support.processes import TABLEFOLD
from tests.support.wire import Wire, unpack


async def play_on(wire, table, chance):
    """The sensible bot answers the open prompt. Gives its action."""
    [prompt] = (await wire.update_at(table)).prompts
    view = unpack((await wire.update_at(table, table.tokens[prompt.seat])).view)
    legal = [unpack(action) for action in await wire.legal(table, prompt.seat)]
    action = DominationBot().choose(prompt.seat, view, legal, True, chance).action
    await wire.act(table, prompt.seat, action)
    return action


@pytest.mark.rule("D18")
async def test_a_server_killed_during_a_reaction_resumes_at_the_same_prompt(start_server):
    server, chance = start_server(), Chance.from_seed(1)
    async with Wire(server.address) as wire:
        table = await wire.started("domination", config=pb.Config(supports=["Reserves"]), seed=1)
        while await play_on(wire, table, chance) != pb.React(card="Reserves"):
            pass
        [prompt] = (await wire.update_at(table)).prompts
        token = table.tokens[prompt.seat]
        before = await wire.update_at(table, token), await wire.legal(table, prompt.seat)
    assert prompt.kind == "DEPLOY"
    assert unpack(before[0].view).seats[prompt.seat - 1].set_aside == ["Reserves"]

    server.kill()
    server.start()
    async with Wire(server.address) as wire:
        assert (await wire.update_at(table, token), await wire.legal(table, prompt.seat)) == before
        await wire.act(table, prompt.seat, pb.Pass())
        [again] = (await wire.update_at(table)).prompts
        assert (again.seat, again.kind) == (prompt.seat, "REACT")
        await wire.act(table, prompt.seat, pb.Pass())
        mine = unpack((await wire.update_at(table, token)).view).seats[prompt.seat - 1]
        assert (mine.set_aside, mine.discard[-1]) == ([], "Reserves")


@pytest.mark.rule("D5")
def test_a_match_with_a_users_set_replays_and_verifies_after_its_file_is_deleted(server, tmp_path):
    def tablefold(*words):
        done = subprocess.run([*TABLEFOLD, *words], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    shutil.copy(SMALL_SET, tmp_path / "mine.toml")
    there, options = (
        ("--server", server.address),
        ("-o", "card_set=mine.toml", "-o", "max_turns=12"),
    )
    created = tablefold("new", "domination", "--seed", "1", "--json", *options, *there)
    match_id = json.loads(created)["match_id"]
    (tmp_path / "mine.toml").unlink()
    tablefold("bot", match_id, "--seats", "2", "--delay", "0", *there)
    tablefold("replay", "export", match_id, "match.tfm", *there)
    tablefold("replay", "verify", "match.tfm")
    log = tablefold("replay", "log", "match.tfm")
    assert "Éclaireur" in log and "deploys Recrue" in log
