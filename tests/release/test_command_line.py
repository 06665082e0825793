"""What scripts and plug-ins rely on: `--json`, exit codes, variables and entry-point groups."""

import os
import re
import signal
from pathlib import Path

import pytest

from tablefold.cli import __file__ as cli_file
from tests.cli.shell import new_match, spawned, tablefold
from tests.release.json_shapes import RACES, json_shapes, shape_of
from tests.release.promised import JSON_SHAPES, broken
from tests.release.surface import surface

# The others are in surface.txt, with their flags. Each of these has a test below.
VARIABLES_WITHOUT_A_FLAG = {"TABLEFOLD_DEBUG", "TABLEFOLD_STATE_DIR", "TABLEFOLD_TLS_CA"}


@pytest.fixture(autouse=True)
def _own_server(server, monkeypatch):
    monkeypatch.setenv("TABLEFOLD_SERVER", server.address)


def test_each_command_with_json_has_a_shape_and_keeps_its_released_keys_and_types(tmp_path):
    now = json_shapes(tmp_path)
    with_json = {line.removesuffix(" --json") for line in surface() if line.endswith(" --json")}
    never_run = with_json - {f"tablefold {line.partition(' $')[0]}" for line in now}
    assert (broken(JSON_SHAPES, now), never_run) == ([], set())


@pytest.mark.parametrize(
    ("now", "is_break"),
    [
        ({"seats": [{"seat": 2.5, "name": "Ann"}], "new": True}, False),
        ({"seats": [{"seat": "1"}]}, True),
        ({"seats": [{"seat": True}]}, True),
        ({"seats": [{"seat": None}]}, True),
        ({"seats": [{"number": 1}]}, True),
        ({"seats": {"seat": 1}}, True),
    ],
)
def test_a_shape_tells_an_addition_from_a_break(now, is_break):
    assert bool(set(shape_of({"seats": [{"seat": 1}]}, "$")) - set(shape_of(now, "$"))) == is_break


@pytest.mark.parametrize(
    ("call", "code"),
    [
        ("games", 0),
        ("watch no-such-match", 1),
        ("replay verify no-such-file.tfm", 1),
        ("no-such-command", 2),
        ("games --no-such-flag", 2),
        ("new no-such-game", 2),
        ("new takeover -o no_such_option=1", 2),
        ("new takeover -o decks=1000", 2),
    ],
)
def test_success_failure_and_a_wrong_call_keep_their_exit_codes(call, code):
    assert tablefold(*call.split(), code=code).code == code


@pytest.mark.parametrize(
    ("ending", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), ("the reader leaves", 0)]
)
def test_a_command_that_is_stopped_keeps_its_exit_code(ending, code):
    with spawned("watch", new_match(), "--json") as watch:
        assert watch.stdout.readline()
        if code:
            watch.send_signal(ending)
        else:
            watch.stdout.close()
        assert watch.wait() == code


def test_every_variable_that_the_command_line_names_is_guarded():
    source = "".join(file.read_text() for file in Path(cli_file).parent.rglob("*.py"))
    named, of_flags = (set(re.findall(r"TABLEFOLD_\w+", t)) for t in (source, " ".join(surface())))
    assert named - of_flags == VARIABLES_WITHOUT_A_FLAG


def test_the_state_folder_is_chosen_by_its_variable(monkeypatch, tmp_path):
    monkeypatch.setenv("TABLEFOLD_STATE_DIR", str(tmp_path))
    new_match()
    assert list(tmp_path.iterdir())


def test_the_authority_to_trust_is_read_from_its_variable(monkeypatch):
    monkeypatch.setenv("TABLEFOLD_TLS_CA", "no-such-authority.pem")
    assert "no-such-authority.pem" in tablefold("matches", code=1).err


def test_the_debug_variable_lets_a_failure_through(monkeypatch):
    monkeypatch.setenv("TABLEFOLD_DEBUG", "1")
    with pytest.raises(FileNotFoundError, match="no-such-file"):
        tablefold("replay", "verify", "no-such-file.tfm")


@pytest.mark.parametrize(
    ("group", "call"),
    [
        ("tablefold.games = other", ("simulate", "other")),
        ("tablefold.bots = other", ("simulate", "takeover", "--bot", "other", "--workers", 1)),
        ("tablefold.tables = takeover", ("replay", "show", RACES)),
    ],
    ids=["games", "bots", "tables"],
)
def test_another_packages_entry_points_are_loaded(group, call, tmp_path):
    group, name = group.split(" = ")
    (package := tmp_path / "plugin-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    (package / "entry_points.txt").write_text(f"[{group}]\n{name} = plugin:thing\n")
    (tmp_path / "plugin.py").write_text("import os\nos._exit(42)\n")
    with spawned(*call, env=os.environ | {"PYTHONPATH": str(tmp_path)}) as command:
        assert command.wait() == 42, command.stderr.read()
