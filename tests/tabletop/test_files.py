"""A Python file that stands for a game, and the guide to writing one."""

import inspect
import re
import runpy
import shlex
import sys
from importlib.metadata import EntryPoint
from unittest.mock import patch

import pytest
from typer.testing import CliRunner

from tablefold import tabletop
from tablefold._input.game_files import load_game_file
from tablefold.api.v1.match_pb2 import BotSeat
from tablefold.client import Client, TablefoldError
from tablefold.engine import find_game
from tablefold.engine.rules import registry
from tablefold.tabletop.rules import Rules
from tablefold.testing import Scene, check_game, commands
from tests.cli.shell import spawned, tablefold
from tests.support.wire import ADMIN_KEY
from tests.tabletop.games import EXAMPLES

GUIDE = (EXAMPLES.parent / "writing-a-game.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", GUIDE, re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch, forget_games):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def mine(tmp_path):
    tablefold("game", "new", "mine.py")
    return tmp_path / "mine.py"


def test_the_guides_commands_work_as_written(tmp_path, forget_games):
    printed = ""
    for line in blocks("sh")[0].splitlines():
        forget_games()
        program, *arguments = shlex.split(line)
        if program == "python":
            printed += CliRunner().invoke(commands.app, [*arguments[2:], "--workers", "1"]).output
        else:
            printed += tablefold(*arguments, *["--workers", 2] * ("simulate" in line)).out
    assert (tmp_path / "mine.py").read_text() == blocks("python")[0]
    assert "mine passes: 10 matches" in printed
    assert "Verified: mine" in printed and "THE_TARGET_IS_REACHED" in printed

    for command in (("replay", "log"), ("replay", "verify"), ("web", "--no-browser")):
        forget_games()
        run = tablefold(*command, "mine.tfm", code=2 if "log" in command else 1)
        assert "There is no game 'mine'." in run.err and "add --game FILE.py." in run.err
    assert " plays " in tablefold("replay", "log", "mine.tfm", "--game", "mine.py").out


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("score", "points", "The game now has no 'score'"),
        ("pile", "heap", "The game now has no 'pile'"),
        (r"\bplay\b", "lay", "The game now has no 'play'"),
        (r"\(CARDS\)", "(CARDS[13:])", "The game now has other pieces"),
    ],
)
def test_a_replay_under_changed_rules_gets_one_error(mine, forget_games, old, new, complaint):
    game = load_game_file(mine)
    scene = Scene(game, players=2, target=1)
    while scene.outcome is None:
        [seat] = game.at(scene.state).waiting_for
        scene.act(seat, scene.legal(seat)[0])
    scene.export("old.tfm")
    mine.write_text(re.sub(old, new, mine.read_text()))
    forget_games()
    assert complaint in tablefold("replay", "log", "old.tfm", "--game", mine, code=1).err
    run = tablefold("replay", "verify", "old.tfm", "--game", mine, code=1)
    assert f"Any change to the rules in {mine}" in run.err


def test_the_guides_code_runs(mine, monkeypatch):
    _, pieces, dare, test = scopes = [{"__name__": "guide"} for _ in range(4)]
    monkeypatch.syspath_prepend(mine.parent)
    with patch.dict(sys.modules):
        for source, scope in zip(blocks("python"), scopes, strict=True):
            exec(source, scope)
        name, value = re.findall(r'(\w+) = "(.*)"', blocks("toml")[0])[0]
        entries = {name: [EntryPoint(name, value, "tablefold.games")]}
        monkeypatch.setattr(registry, "_entries", lambda: entries)
        assert find_game("mine").title == "Mine"
    assert sum(gem.worth for gem in pieces["GEMS"]) == 12
    assert check_game(dare["Dare"](), players=3, seeds=[3, 4]).warnings == []
    test["test_a_higher_card_scores"]()


def test_the_guide_names_the_whole_library():
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`(.+?)`", GUIDE))))
    members = {*vars(Rules), *vars(tabletop.Pieces)}
    assert {name for name in {*tabletop.__all__, *members} if name[0] != "_"} <= named
    for name in ("ask", "offer", "end", "say", "left_of", "after"):
        assert set(inspect.signature(getattr(Rules, name)).parameters) <= named


@pytest.mark.parametrize(
    ("file", "game_id"),
    [
        ("gin_rummy.py", "gin-rummy"),
        ("mad.py", "my-mad"),
        ("2048.py", "my2048"),
        ("象棋.py", "game"),
    ],
)
def test_a_new_game_is_named_after_its_file(file, game_id):
    tablefold("game", "new", file)
    *_, kind = runpy.run_path(file).values()
    assert kind().id == game_id


def test_new_never_overwrites(mine):
    mine.write_text("# mine")
    assert "exists, and is left as it is" in tablefold("game", "new", mine, code=1).err
    assert mine.read_text() == "# mine"
    assert "Did you mean snap.py?" in tablefold("game", "new", "snap", code=2).err


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("def setup(self) -> None:", "def setup(self)", "mine.py:19: SyntaxError: expected ':'"),
        ("import CARDS,", "import DECK,", "mine.py:2: ImportError: cannot import name 'DECK'"),
        ("tt.Zone(CARDS)", "exit(0)", "mine.py:14: SystemExit"),
        ("tt.Zone(CARDS)", "tt.Zone([])", "mine.py:14: Give it pieces"),
        ("def setup", "def set_up", "mine.py:5: Add `def setup(self)`"),
        ("(tt.Tabletop)", "", "mine.py has no game."),
        (
            "class Mine",
            "class Other(tt.Tabletop): ...\nclass Mine",
            "several games, Other and Mine",
        ),
        ("class Mine", "class Mad", 'an installed game has the id mad. Add `id = "my-mad"`'),
    ],
)
def test_a_bad_file_gets_a_clear_error(mine, old, new, complaint):
    mine.write_text(mine.read_text().replace(old, new))
    assert complaint in tablefold("simulate", mine, code=1).err


def test_a_file_that_is_missing_or_not_text_or_a_rival(mine):
    assert "tablefold game new yours.py" in tablefold("demo", "yours.py", code=2).err
    (copy := mine.with_name("copy.py")).write_text(mine.read_text(), encoding="utf-16")
    assert "is not in UTF-8" in tablefold("play", copy, code=1).err
    copy.write_text(mine.read_text(), encoding="utf-8-sig", newline="\r\n")
    run = tablefold("serve", "--game", mine, "--game", copy, code=1)
    assert f"{mine} has the id mine" in run.err


def test_web_opens_the_page_at_the_game(mine):
    with spawned("web", mine, "--port", 0, "--data-dir", "data", "--no-browser") as process:
        assert process.stdout.readline().endswith("/#/game/mine\n")
        process.terminate()
        process.wait()


def test_a_server_runs_only_the_files_that_it_was_given(mine, tmp_path, start_server):
    source, ran = mine.read_text(), tmp_path / "ran"
    ours = start_server("--game", mine, "--admin-key", ADMIN_KEY, redis_url="")
    other = start_server("--admin-key", ADMIN_KEY, "--database-url", f"sqlite:///{tmp_path}/db")
    # No worker has started yet, and each must still get the rules that the server has.
    mine.write_text(f"open({str(ran)!r}, 'w')\n{source}")
    bots = [BotSeat(reaction_seconds=0)] * 2
    with Client(ours.address) as client:
        match_id = client.create_match("mine", bots=bots).match.match_id
        with client.subscribe(match_id) as watcher:
            list(watcher)
    tablefold("replay", "export", match_id, "mine.tfm", "--server", ours.address)
    admin = "--admin-key", ADMIN_KEY, "--server"
    tablefold("admin", "delete", match_id, *admin, ours.address)
    tablefold("admin", "import", "mine.tfm", *admin, ours.address)

    run = tablefold("admin", "import", "mine.tfm", *admin, other.address, code=1)
    assert "There is no game 'mine'" in run.out + run.err
    with Client(other.address) as client:
        for name in ("mine", "mine.py", str(mine)):
            with pytest.raises(TablefoldError, match="There is no game"):
                client.create_match(name)
    assert not ran.exists()
