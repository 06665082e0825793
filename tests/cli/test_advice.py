"""Likely slips: each is named, with what to write instead."""

import re
from pathlib import Path

import pytest

from tablefold.client import Client
from tests.cli.shell import new_match, tablefold

GUIDE = Path(__file__).parents[2] / "docs" / "command-line.md"


@pytest.fixture(autouse=True)
def labels_of(server, monkeypatch):
    monkeypatch.setenv("TABLEFOLD_SERVER", server.address)
    with Client(server.address) as client:
        yield lambda run: dict(client.get_match(run.out.strip()).match.settings.labels)


@pytest.fixture
def config(tmp_path):
    def write(text):
        (tmp_path / "config").write_text(text, "utf-8")
        return "--config", tmp_path / "config"

    return write


def simulate(*flags, code=0):
    quick = "--games", 2, "--workers", 1, "--json"
    return tablefold("simulate", "takeover", *quick, *flags, code=code)


def test_two_labels_in_one_flag_are_one_label_and_a_warning(labels_of):
    joined, apart = "league=winter,round=2", "--label league=winter --label round=2"
    run = tablefold("new", "takeover", "--label", joined)
    assert labels_of(run) == {"league": "winter,round=2"}
    assert apart in run.err
    assert apart in tablefold("matches", "--label", joined).err
    assert apart in tablefold("watch", "--all", "--no-follow", "--label", joined).err
    run = tablefold("new", "takeover", "-o", f"labels.{joined}")
    assert "-o labels.league=winter -o round=2" in run.err
    assert "warning" not in tablefold("new", "takeover", "--label", "venue=York, UK").err


def test_an_option_below_the_labels_is_a_label_and_a_warning(config, labels_of):
    run = tablefold("new", "takeover", *config('[labels]\na = "b"\nunlisted = true\ndecks = 2'))
    assert labels_of(run) == {"a": "b", "unlisted": "true", "decks": "2"}
    assert re.findall(r"warning: .*: (\w+) is among the labels", run.err) == ["decks", "unlisted"]


@pytest.mark.parametrize("text", ["[labels]\nv = 1.10", '{"labels": {"v": 1.10}}'])
def test_a_label_never_loses_digits(config, labels_of, text):
    run = tablefold("new", "takeover", *config(text), code=2)
    assert "labels.v is text, and the number 1.10 would become '1.1'" in run.err
    assert labels_of(tablefold("new", "takeover", *config(text.replace("10", "5")))) == {"v": "1.5"}


def test_watch_refuses_a_seat_that_the_match_lacks():
    call = ("watch", new_match(), "--no-follow", "--seat", 2)
    assert "no seat 9: it has 1 to 2" in tablefold(*call, "--seat", 9, code=2).err
    tablefold(*call)


@pytest.mark.parametrize(("line", "flag"), [("seed = 7", "--seed"), ("bot_delay=1", "--bot-delay")])
def test_a_flag_in_a_config_is_called_one(config, line, flag):
    for command in ("new", "simulate", "demo"):
        assert f"the flag {flag}," in tablefold(command, "takeover", *config(line), code=2).err


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ("new takeover -o decks=2,jokers_per_deck=1", "Write: -o decks=2 -o jokers_per_deck=1"),
        ("new takeover -o unlisted=on;decks=2", "Write: -o unlisted=on -o decks=2"),
        ("demo domination -o card_set=a.toml,max_turns=9", "-o card_set=a.toml -o max_turns=9"),
        ("new takeover -o turn_seconds=1,500", "no comma: 1500 or 1.500."),
        ("simulate takeover --games 1,000", "no comma: 1000."),
        ("new takeover --bot-delay 0,5", "no comma: 0.5."),
        ("serve --max-events 1,000,000", "no comma: 1000000."),
        ("replay log a.tfm --seat 1,2", "Give --seat once for each."),
    ],
)
def test_a_comma_gets_the_advice_that_fits(call, advice):
    assert advice in tablefold(*call.split(), code=2).err


def test_simulate_uses_what_it_can_of_the_guides_config(config):
    [league] = re.findall(r"<<'END'\n(.*?)^END", GUIDE.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    run = simulate(*config(league), "--compare", "jokers_per_deck=1,2")
    assert [(each["players"], each["config"]["decks"]) for each in run.objects] == [(4, 2)] * 2
    [warning] = run.err.splitlines()
    assert "arbitration" in warning
    assert "labels" in warning
    assert "turn_seconds" not in warning
    typed = simulate(*config(league), "-o", "Arbitration=arrival", code=2)
    assert "arbitration is for matches on a server" in typed.err


def test_a_large_seed_survives_javascript():
    seed = 2**53 + 1
    [result] = simulate("--seed", seed).objects
    assert (result["seed"], result["seed_text"]) == (seed, "9007199254740993")
