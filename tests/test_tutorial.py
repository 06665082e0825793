"""The tutorial's package, installed for real, and the page that builds it."""

import asyncio
import inspect
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tablefold.api.v1.match_pb2 import Cursor
from tablefold.client import AsyncClient
from tablefold.engine import Context, Game
from tests.support.toy import TUTORIAL, install_toy

PAGE = (TUTORIAL.parent / "game-interface.md").read_text(encoding="utf-8")
SOURCE = TUTORIAL / "src" / "toy_cards"


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGE, re.DOTALL | re.MULTILINE)


def run(command, folder, site="", answers=None):
    """Run a command as the page gives it, in this environment with `site` installed too."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {**os.environ, "PATH": path, "PYTHONPATH": str(site)}
    done = subprocess.run(
        shlex.split(command), cwd=folder, env=env, input=answers, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{command}:\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return install_toy(tmp_path_factory.mktemp("toy"))


def test_the_page_shows_the_whole_package():
    assert blocks("toml")[0] == (TUTORIAL / "pyproject.toml").read_text()
    assert blocks("proto") == [(SOURCE / "toy.proto").read_text()]
    assert "\n".join(blocks("python")[:-1]) == (SOURCE / "game.py").read_text()
    assert all((TUTORIAL / name).is_file() for name in blocks("text")[0].split())


def test_the_generated_code_is_current(tmp_path):
    fresh = shutil.copytree(
        SOURCE, tmp_path / "src" / "toy_cards", ignore=shutil.ignore_patterns("*_pb2*")
    )
    run(blocks("sh")[0], tmp_path)
    for name in ("toy_pb2.py", "toy_pb2.pyi"):
        assert (fresh / name).read_text() == (SOURCE / name).read_text()


def test_the_reference_names_the_whole_interface():
    named = set(re.findall(r"`(\w+)`", PAGE.partition("## The `Game` interface")[2]))
    for kind in (Game, Context):
        members = {*vars(kind), *inspect.get_annotations(kind)}
        assert {name for name in members if not name.startswith("_")} <= named
    assert set(re.findall(r"^\| `(\w+)` \| yes", PAGE, re.MULTILINE)) == Game.__abstractmethods__


def test_the_pages_commands_check_play_and_replay_it(site, tmp_path):
    check, _, log, _, _ = (run(line, tmp_path, site) for line in blocks("sh")[1].splitlines())
    assert "toy passes: 9 matches" in check
    assert log.count(", and draws ") == 100
    whole = json.loads(run("tablefold replay show toy.tfm --as all --json", tmp_path, site))
    assert [len(hand["cards"]) for hand in whole["view"]["hands"]] == whole["view"]["hand_sizes"]


def test_the_checker_has_no_warning_for_it(site, tmp_path):
    imports = "from tablefold.testing import check_game; from toy_cards.game import Toy"
    script = f"{imports}; print(check_game(Toy(), players=[2, 10]).warnings)"
    assert run(f'python -c "{script}"', tmp_path, site) == "[]\n"


def test_the_pages_bot_and_drawing_are_found_and_used(tmp_path):
    package = shutil.copytree(TUTORIAL, tmp_path / "package")
    (package / "src" / "toy_cards" / "extras.py").write_text(blocks("python")[-1])
    (package / "pyproject.toml").write_text("\n".join(blocks("toml")))
    site = install_toy(tmp_path, package)
    run("tablefold demo toy --fast --export toy.tfm", tmp_path, site)
    assert re.search(
        r"Watching: \[\], deck \d+", run("tablefold replay show toy.tfm", tmp_path, site)
    )
    script = "from tablefold.bots import sensible_bot; print(type(sensible_bot('toy')).__name__)"
    assert run(f'python -c "{script}"', tmp_path, site) == "LowestCard\n"


async def test_it_is_served_played_watched_and_replayed(site, start_server, tmp_path):
    server = start_server(env={"PYTHONPATH": str(site)})
    # This process has never imported the game: it learns the messages from the server.
    async with AsyncClient(server.address) as client:
        await client.load_types()
        config = client.message_type("toy_cards.v1.Config")(max_moves=50)
        match_id = (await client.create_match("toy", config=config)).match.match_id

        async def follow(token):
            facts = []
            async with await client.subscribe(match_id, token, after=Cursor()) as table:
                async for update in table:
                    facts += map(client.unpack, update.event.facts)
                    if legal := update.legal_actions.actions:
                        assert (await table.act(legal[-1])).HasField("accepted")
                return [fact for fact in facts if fact.DESCRIPTOR.name == "CardPlayed"], table.view

        tokens = [(await client.join_match(match_id)).token for _ in range(2)]
        (played, view), _, (watched, table) = await asyncio.gather(*map(follow, [*tokens, ""]))

    assert [fact.seat for fact in watched] == [1, 2] * 25
    assert [fact.HasField("drawn") for fact in played] == [True, False] * 25
    assert not any(fact.HasField("drawn") for fact in watched)
    assert view.hand[-1] == played[-2].drawn and not table.hand
    # 42 draws empty the deck, and the 42 discards make the next.
    assert (table.played, table.deck_size, table.hand_sizes) == (50, 34, [5, 5])
    assert table.top == watched[-1].card

    where = f"{match_id} --server {server.address}"
    lines = run(f"tablefold watch {where} --json", tmp_path, site).splitlines()
    assert [json.loads(line)["seq"] for line in lines] == list(range(1, len(lines) + 1))
    assert sum("toy_cards.v1.CardPlayed" in line for line in lines) == 50
    run(f"tablefold replay verify {where}", tmp_path, site)


def test_the_layout_guides_table_passes_the_checker_and_is_played_in_the_terminal(tmp_path):
    guide = (TUTORIAL.parent / "layouts.md").read_text()
    [source] = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    package = shutil.copytree(TUTORIAL, tmp_path / "package")
    (package / "src" / "toy_cards" / "drawn.py").write_text(source)
    project = package / "pyproject.toml"
    project.write_text(project.read_text().replace("game:Toy", "drawn:DrawnToy"))
    site = install_toy(tmp_path, package)
    assert "toy passes" in run("python -m tablefold.testing check toy --matches 2", tmp_path, site)
    played = run("tablefold play toy --bots 1 -o max_moves=4", tmp_path, site, answers="1\n1\n")
    assert re.search(r"Your hand( \[\d+\]){5}", played) and "Your move: play a card." in played
    assert "The game is over." in played
