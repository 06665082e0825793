import os
import pty
import re
import signal
from contextlib import suppress
from itertools import takewhile

import psutil
import pytest

from tablefold.engine import audit, installed_games, read_archive
from tests.cli.shell import spawned, tablefold

SEATINGS = [
    (game.id, players)
    for game in installed_games()
    for players in sorted({game.min_players, game.max_players})
]


@pytest.mark.parametrize(("game", "players"), SEATINGS)
def test_every_game_finishes_and_verifies(game, players, tmp_path):
    path = tmp_path / "match.tfm"
    run = tablefold("demo", game, "--players", players, "--seed", 1, "--fast", "--export", path)
    report, lines = audit(read_archive(path.read_bytes())), run.out.splitlines()
    assert report.passed
    assert [int(line.split()[0]) for line in lines[: report.events]] == [
        *range(1, report.events + 1)
    ]
    result, *standings, verified = lines[report.events :]
    assert result.startswith("Result: ")
    assert len(standings) == players
    assert verified.startswith(f"Verified {report.events} events")


def test_a_seed_fixes_the_whole_match():
    def story(seed):
        patient = ("-o", "trigger_seconds=60", "-o", "treaty_seconds=60")
        lines = tablefold(
            "demo", "--players", 4, "--seed", seed, "--fast", *patient
        ).out.splitlines()
        # Whether a lost race still makes it into the grace after the end is up to the machine.
        played = takewhile(lambda line: not re.search(r"wins\.|first place", line), lines)
        return [line.partition(") by ")[0] for line in played]

    assert story(3) == story(3) != story(4)


@pytest.mark.parametrize(
    ("ending", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGPIPE, 0)]
)
def test_nothing_is_left_behind(ending, code, tmp_path):
    with spawned("demo", env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        assert any("The match starts" in line for line in process.stdout)
        children = psutil.Process(process.pid).children(recursive=True)
        assert children
        assert list(tmp_path.iterdir())
        if ending == signal.SIGPIPE:
            process.stdout.close()
        else:
            process.send_signal(ending)
            process.send_signal(ending)
        assert (process.wait(), process.stderr.read()) == (code, "")
    assert not [child for child in children if is_running(child)]
    assert not list(tmp_path.iterdir())


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_terminal_gets_the_table_and_its_cursor_back():
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
    with spawned("demo", "--fast", "--seed", 1, stdout=theirs, env=env) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 1 << 16):
                shown += chunk
        os.close(ours)
        assert process.wait() == 0
    assert "╭".encode() in shown
    assert shown.rindex(b"\x1b[?25l") < shown.rindex(b"\x1b[?25h") < shown.rindex(b"Verified")
