"""Tokens and the private Redis's data stay in the folders where the release put them."""

from pathlib import Path

import pytest

from tablefold.cli.config.tokens import state_folder
from tablefold.service.settings import Settings, data_folder


@pytest.fixture(autouse=True, params=["linux", "darwin"])
def _only_a_home(request, monkeypatch):
    monkeypatch.setattr("sys.platform", request.param)
    monkeypatch.setenv("HOME", "/home/ann")
    for name in ("XDG_STATE_HOME", "XDG_DATA_HOME", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("variables", "folder"),
    [
        ({}, "/home/ann/.local/state/tablefold"),
        ({"XDG_STATE_HOME": ""}, "/home/ann/.local/state/tablefold"),
        ({"XDG_STATE_HOME": "relative"}, "relative/tablefold"),
        ({"LOCALAPPDATA": "/local"}, "/local/tablefold"),
        ({"LOCALAPPDATA": "/local", "XDG_STATE_HOME": "/state"}, "/state/tablefold"),
        ({"TABLEFOLD_STATE_DIR": "/chosen", "XDG_STATE_HOME": "/state"}, "/chosen"),
    ],
)
def test_where_tokens_are_remembered(monkeypatch, variables, folder):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert state_folder() == Path(folder)


@pytest.mark.parametrize(
    ("variables", "folder"),
    [
        ({}, "/home/ann/.local/share/tablefold"),
        ({"XDG_DATA_HOME": ""}, "/home/ann/.local/share/tablefold"),
        ({"XDG_DATA_HOME": "/data"}, "/data/tablefold"),
        ({"XDG_DATA_HOME": "relative"}, "relative/tablefold"),
    ],
)
def test_where_the_private_redis_keeps_its_data(monkeypatch, variables, folder):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert data_folder(Settings()) == Path(folder)
    assert data_folder(Settings(data_dir=Path("/chosen"))) == Path("/chosen")
