import io
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import pytest
import typer
from rich.console import Console
from typer.testing import CliRunner

from tablefold.api.takeover.v1.takeover_pb2 import Deploy
from tablefold.api.v1.lobby_pb2 import GameInfo
from tablefold.cli.assembly import build_app
from tablefold.cli.config import tokens
from tablefold.cli.failure import as_failure
from tablefold.cli.files import write_whole
from tablefold.cli.terminal.drawing import draw
from tablefold.engine.kit import card_messages, parse_cards
from tablefold.testing import commands as testing_commands
from tests.cli.shell import spawned, tablefold

PROTO = Path(__file__).parents[2] / "proto"


def test_help_loads_neither_grpc_nor_textual():
    program = """
import atexit, sys
from tablefold.cli import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main()
"""
    command = [sys.executable, "-c", program, "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "demo" in run.stdout
    assert "typer" in run.stderr.split()
    assert not {"grpc", "textual", "redis"} & set(run.stderr.split())


def with_inner_commands(command, words=()):
    yield words, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from with_inner_commands(inner, (*words, word))


@pytest.mark.parametrize("app", [build_app(), testing_commands.app], ids=["tablefold", "testing"])
def test_help_cuts_no_flag_or_summary_short_and_gives_a_switch_no_value(app):
    for words, command in with_inner_commands(typer.main.get_command(app)):
        shown = CliRunner().invoke(app, [*words, "--help"], env={"COLUMNS": "80"}).stdout
        flags = {name for each in command.params for name in each.opts if name.startswith("--")}
        assert flags | {"--help"} <= set(re.findall(r"--[a-z-]+", shown))
        assert "<bool>" not in shown
        for inner in getattr(command, "commands", {}).values():
            assert "".join(inner.help.partition("\n\n")[0].split()) in "".join(shown.split())


def test_version():
    assert tablefold("--version").out == f"tablefold {version('tablefold')}\n"


def test_protos_writes_every_contract(tmp_path):
    def contracts(root):
        return {path.relative_to(root): path.read_bytes() for path in root.rglob("*.proto")}

    run = tablefold("protos", tmp_path / "out")
    assert contracts(tmp_path / "out") == contracts(PROTO)
    assert str(tmp_path / "out/tablefold/api/v1/play.proto") in run.out.splitlines()


def test_an_error_of_the_system_is_a_sentence(tmp_path):
    (tmp_path / "file").touch()
    run = tablefold("protos", tmp_path / "file" / "out", code=1)
    assert run.err.startswith(f"error: {tmp_path}/file/out")
    assert run.err.endswith(": Not a directory.\n")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_stdout_is_a_sentence(tmp_path):
    with Path("/dev/full").open("w") as full, spawned("protos", tmp_path, stdout=full) as process:
        assert process.stderr.read() == "error: No space left on device.\n"
        assert process.wait() == 1


def test_a_bug_is_called_one_even_inside_a_task_group():
    failure = as_failure(ExceptionGroup("tasks", [KeyError("seat")]))
    assert str(failure).startswith("This is a bug: KeyError('seat').")


def test_writing_through_a_link_keeps_the_link(tmp_path):
    (link := tmp_path / "link").symlink_to(tmp_path / "target")
    write_whole(link, b"new")
    assert link.is_symlink()
    assert sorted(path.read_bytes() for path in tmp_path.iterdir()) == [b"new", b"new"]


def test_tokens_are_private_and_none_is_lost_to_another_writer(tmp_path, monkeypatch):
    monkeypatch.setenv("TABLEFOLD_STATE_DIR", str(tmp_path))
    match_id, many = "../../escape", [f"token{number}" for number in range(200)]
    with ThreadPoolExecutor(8) as writers:
        assert all(writers.map(lambda token: tokens.remember(match_id, "seat", token), many))
    [file] = (tmp_path / "tokens").iterdir()
    assert file.stat().st_mode & 0o777 == 0o600
    with file.open("ab") as torn:
        torn.write(b'\n{"role": "ho\xff')
    tokens.remember(match_id, "host", "newest")
    assert sorted(tokens.recall_all(match_id, "seat")) == sorted(many)
    assert tokens.recall(match_id, "spectator", "host", "seat") == "newest"
    assert tokens.recall("another", "host") == ""


def test_a_game_with_no_drawing_gets_a_generic_one_that_shows_text_as_text():
    view = GameInfo(title="[red]\x1b[2JZoë", max_players=4, options=[{"choices": ["a", "b"]}])
    console = Console(file=io.StringIO(), width=80)
    console.print(draw("no-such-game", view, 0, {}))
    rows = [" ".join(line.split()) for line in console.file.getvalue().splitlines()]
    assert {r"title [red]\x1b[2JZoë", "max players 4", "options (choices a b)"} <= set(rows)


def test_the_generic_table_names_playing_cards():
    view = Deploy(cards=[*card_messages(parse_cards("4♣ 10♥ Joker")), {"suit": "SUIT_CLUBS"}])
    console = Console(file=io.StringIO(), width=80)
    console.print(draw("no-such-game", view, 0, {}))
    assert console.file.getvalue().split() == ["cards", "4♣", "10♥", "Joker", "(suit", "clubs)"]
