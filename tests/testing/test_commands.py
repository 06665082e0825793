"""`python -m tablefold.testing`"""

import subprocess
import sys
from unittest.mock import patch

import pytest
from typer.testing import CliRunner

from tablefold.engine import find_game
from tablefold.testing import check_game, commands, playthrough
from tests.testing.test_checker import BetsAloud
from tests.testing.toy import Toy


def run(*arguments):
    return CliRunner().invoke(commands.app, list(map(str, arguments)))


def test_the_long_run_reports_the_same_with_any_number_of_workers():
    call = ["check", "takeover", "--matches", "4", "-o", "jokers_per_deck=0", "--workers"]
    module = [sys.executable, "-m", "tablefold.testing"]
    two = subprocess.run([*module, *call, "2"], capture_output=True, text=True, check=True)
    assert two.stdout == run(*call, 1).stdout
    assert two.stdout.startswith("takeover passes: 4 matches")
    assert "never occurred: Slap" in two.stdout


def test_the_command_is_as_thorough_as_the_library(monkeypatch):
    monkeypatch.setattr(commands, "installed_game", lambda _: Toy())
    examined = check_game(Toy(), matches=10).examined
    printed = run("check", "toy", "--matches", 10, "--workers", 1).stdout
    assert f" {examined} positions examined" in printed


def test_a_kind_that_never_occurred_can_fail_the_run():
    result = run("check", "takeover", "--matches", 4, "-o", "jokers_per_deck=0", "--require-all")
    assert result.exit_code == 1
    assert "takeover never showed Slap" in result.stderr


def test_a_failure_gives_a_command_that_fails_alike_and_other_games_are_still_checked(monkeypatch):
    monkeypatch.setattr(commands, "installed_games", lambda: [BetsAloud(), Toy()])
    monkeypatch.setattr(commands, "installed_game", lambda _: BetsAloud())
    first = run("check", "--matches", 8, "--seed", 2, "--workers", 1, "--thoroughness", 0.1)
    assert first.exit_code == 1
    assert first.stdout.startswith("toy passes")
    again = run(*first.stderr.partition("python -m tablefold.testing ")[2].split())
    assert (again.exit_code, again.stderr) == (1, first.stderr)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["takover"], "Did you mean takeover?"),
        (["takeover", "--players", 11], "players must be from 2 to 10"),
        (["takeover", "-o", "jokers=1"], "no option 'jokers'"),
        (["takeover", "-o", "decks=many"], "decks must be a whole number, not 'many'"),
        (["takeover", "-o", "players=3"], "Give --players"),
        (["takeover", "-o", "turn_seconds=3"], "turn_seconds is a match's setting"),
        (["domination", "-o", "card_set=no\x1bne.toml"], r"Can't read no\x1bne.toml"),
        (["takeover", "--matches", "1,000"], "1000."),
        (["takeover", "-o", "decks=99"], "decks must be from 1 to 32"),
        (["takeover", "--thoroughness", "nan"], "Invalid value"),
    ],
)
def test_a_wrong_call_is_a_sentence(arguments, complaint):
    result = run("check", *arguments)
    assert result.exit_code == 2
    assert complaint in result.stderr


def test_games_and_options_are_read_as_the_tablefold_command_reads_them():
    with patch.object(commands, "check_match", wraps=commands.check_match) as check_match:
        result = run("check", "Soldier_Spy", "-o", "Jokers = off", "--matches", 1, "--workers", 1)
    assert result.stdout.startswith("soldier-spy passes"), result.stderr
    assert str(check_match.call_args.args[0].config) == "jokers: false\n"


def test_record_writes_the_playthrough(tmp_path):
    assert run("record", "Takeover", "--folder", tmp_path / "new").exit_code == 0
    recorded = (tmp_path / "new" / "takeover.txt").read_text(encoding="utf-8")
    assert recorded == playthrough(find_game("takeover"))
