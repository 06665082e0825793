"""`tablefold cards`."""

import json
import unicodedata

import pytest
from typer.testing import CliRunner

from tablefold._input.options import read_options
from tablefold.cli.commands.cards.command import cards
from tablefold.cli.failure import Failure
from tablefold.engine import OptionError
from tablefold.games.domination import Domination
from tablefold.games.domination.cards.reading import built_in_set
from tests.games.domination.positions import SMALL_SET

CLEAN = SMALL_SET.read_text(encoding="utf-8")


def run(*words):
    return CliRunner().invoke(cards, list(map(str, words)), catch_exceptions=False).stdout


@pytest.mark.parametrize("name", ["set.toml", "set.json"])
def test_the_exported_set_is_valid_and_is_the_built_in_one(tmp_path, name):
    run("export", tmp_path / name)
    assert run("check", tmp_path / name).endswith("The set is valid, with 65 cards.\n")
    config, _ = read_options(Domination(), [f"card_set={tmp_path / name}"])
    assert config.card_set == built_in_set()


def test_export_replaces_a_users_work_only_when_forced(tmp_path):
    (path := tmp_path / "set.toml").write_text("name = 'Mine'")
    with pytest.raises(Failure, match="Add --force"):
        run("export", path)
    assert path.read_text() == "name = 'Mine'"
    run("export", path, "--force")
    assert "Tin Heron" in path.read_text()


def test_a_file_as_windows_or_a_mac_saves_it_gives_the_same_set(tmp_path):
    text = unicodedata.normalize("NFD", CLEAN).replace("\n", "\r\n").replace('"mech"', '"Mech"')
    (path := tmp_path / "set.toml").write_bytes(text.encode("utf-8-sig"))
    assert run("check", path) == run("check", SMALL_SET)
    assert json.loads(run("check", path, "--json"))["cards"][0]["name"] == "Éclaireur"


def test_check_names_the_file_card_field_and_nearest_name(tmp_path):
    (path := tmp_path / "set.toml").write_text(CLEAN.replace('"block"', '"blok"'), encoding="utf-8")
    with pytest.raises(OptionError) as caught:
        run("check", path)
    where = f"{path}: card 'Parade': effects[1].kind"
    assert str(caught.value).startswith(f"{where}: 'blok' is not known. The nearest is 'block'.")
