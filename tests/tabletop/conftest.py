import pytest

from tablefold._input import game_files
from tablefold.engine.rules import registry


@pytest.fixture
def forget_games(monkeypatch):
    """Makes this process forget the files that it has run: at each call, and after the test."""

    def forget():
        monkeypatch.setattr(game_files, "_loaded", {})
        monkeypatch.setattr(registry, "_added", {})
        registry.find_game.cache_clear()

    forget()
    yield forget
    registry.find_game.cache_clear()
