"""Bots by name."""

import pytest

from tablefold.bots import RandomBot, sensible_bot
from tablefold.engine import OptionError, find_game
from tablefold.engine.rules import registry
from tablefold.search import SearchBot, find_bot


class Mine(RandomBot):
    pass


class Theirs(RandomBot):
    pass


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(package, group, name, value):
        (about := tmp_path / package / f"{package}-1.dist-info").mkdir(parents=True)
        (about / "METADATA").write_text(f"Name: {package}\nVersion: 1\n")
        (about / "entry_points.txt").write_text(f"[{group}]\n{name} = {value}\n")
        monkeypatch.syspath_prepend(about.parent)

    return install


def test_each_kind_of_name_finds_its_bot(install):
    install("mine", "tablefold.bots", "clever", f"{__name__}:Mine")
    assert find_bot("sensible", "mad") is sensible_bot("mad")
    assert type(find_bot("random", "mad")) is RandomBot
    assert type(find_bot("search", "mad")) is type(find_bot("search:50", "mad")) is SearchBot
    assert type(find_bot("clever", "mad")) is type(find_bot(f"{__name__}:Mine", "mad")) is Mine


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("clevr", "no bot 'clevr' for mad. Give one of sensible, random, search, or module:Class"),
        ("takeover", "no bot 'takeover' for mad"),
        ("search:0", "steps must be from 1 to 10,000,000, not 0"),
        ("search:-1", "takes a whole number"),
        ("search:", "takes a whole number"),
        ("nowhere:Bot", "fails to load: ModuleNotFoundError"),
        (f"{__name__}:Missing", "fails to load: AttributeError"),
        ("builtins:dict", "is not a subclass of tablefold.bots.Bot"),
    ],
)
def test_a_wrong_name_is_explained(name, complaint):
    with pytest.raises(OptionError, match=complaint):
        find_bot(name, "mad")


def test_two_packages_that_claim_one_bots_name_get_a_warning(install, caplog):
    install("theirs", "tablefold.bots", "rival", f"{__name__}:Theirs")
    install("mine", "tablefold.bots", "rival", f"{__name__}:Mine")
    assert type(find_bot("rival", "mad")) is type(find_bot("rival", "mad")) is Mine
    assert caplog.messages == [
        "Several packages claim the name rival in tablefold.bots."
        f" Using {__name__}:Mine from mine, and not {__name__}:Theirs from theirs."
    ]


def test_so_do_two_that_claim_one_games(install, caplog, monkeypatch):
    install("copycat", "tablefold.games", "mad", "copycat:Mad")
    monkeypatch.setattr(registry, "_entries", registry._entries.__wrapped__)
    assert find_game.__wrapped__("mad").id == "mad"
    assert "from tablefold, and not copycat:Mad from copycat" in caplog.text
