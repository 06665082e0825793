"""The page's source, read with no browser."""

import re
from pathlib import Path

from tests.page.visitor import GAMES


def test_the_page_knows_no_game(pytestconfig):
    folder = pytestconfig.rootpath / "clients/web"
    paths = [*folder.glob("src/**/*.ts"), *folder.glob("styles/*")]
    source = " ".join(map(Path.read_text, paths)).lower()
    assert "element_kind_card" in source
    for game in GAMES:
        assert not re.search(rf"\b{game}\b", source)
