from importlib import import_module

import pytest

from tests.bench.bots.__main__ import GAMES, main


@pytest.mark.parametrize("game", GAMES)
def test_a_short_run_finds_no_absurd_move_and_reports_each_exploit(game, capsys):
    exit_code = main([game, "--matches", "2"])
    report = capsys.readouterr().out
    assert exit_code == 0, report
    assert "absurd moves: 0" in report
    for name in import_module(f"tests.bench.bots.{game.replace('-', '_')}").EXPLOITS:
        assert f"  {name}: " in report
