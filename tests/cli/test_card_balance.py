"""`tablefold cards balance`, and `simulate --pin`."""

import re

import pytest

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.cli.commands.cards import trials
from tablefold.cli.commands.cards.choosing import yardstick_for
from tablefold.games.domination.cards.reading import built_in_set, built_in_toml
from tablefold.games.domination.cards.vocabulary import all_cards
from tests.cli.shell import tablefold

CANNON = ("Glass Cannon", "mech", 2, 9, 1)
SIX_SUPPORTS = "Triage,Sandbags,Refit,Barrage,Blockade,Reserves"
UNIT = '\n[[cards]]\nname = "{}"\nkind = "{}"\ncost = {}\nattack = {}\ndefence = {}\n'


@pytest.fixture
def card_set(tmp_path):
    def write(*units, name="mine.toml"):
        (tmp_path / name).write_text(built_in_toml() + "".join(UNIT.format(*u) for u in units))
        return tmp_path / name

    return write


def test_a_cheap_giant_is_too_strong(card_set):
    short = ["--games", 60, "-o", "max_turns=14", "--workers", 1]
    [found] = tablefold("cards", "balance", card_set(CANNON), *short, "--json").objects
    assert (found["card"], found["yardstick"]) == ("Glass Cannon", "Dune Buggy")
    assert (found["verdict"], found["games"]) == ("too strong", 60)
    assert found["difference"]["low"] > 0.1


def test_only_the_holder_takes_the_card(monkeypatch):
    takers, step = [], trials.Simulator.step

    def note(game, seat, action):
        if isinstance(action, pb.Buy | pb.Gain) and action.card == "Light Tank":
            takers.append(seat)
        step(game, seat, action)

    monkeypatch.setattr(trials.Simulator, "step", note)
    config = pb.Config(supports=["Field Workshop", "Refit"], card_set=built_in_set())
    for holder in (1, 2):
        takers.clear()
        assert trials.trial_of("Light Tank", config).play(1, holder).bought
        assert set(takers) == {holder}


def test_the_twin_of_any_built_in_card_plays_the_same_matches_as_its_yardstick():
    for stock in built_in_set().cards:
        config = pb.Config(card_set=built_in_set())
        twin = config.card_set.cards.add()
        twin.CopyFrom(stock)
        twin.name = "Twin"
        assert yardstick_for(twin, config.card_set) == stock
    assert trials.trial_of("Twin", config) == trials.trial_of("Twin", config, stock)


def test_a_changed_card_is_set_against_what_it_was():
    changed = pb.Config(card_set=built_in_set()).card_set
    for card, original in zip(all_cards(changed), all_cards(built_in_set()), strict=True):
        assert yardstick_for(card, changed) is None
        card.cost += 3
        assert yardstick_for(card, changed) == original


def test_cards_are_ranked_by_wins_and_judged_against_their_yardsticks(card_set, monkeypatch):
    # By attack: in how many seeds of ten the holder wins, and buys. A yardstick wins in seven.
    rates = {11: (10, 10), 12: (7, 10), 13: (3, 10), 14: (5, 0), 15: (6, 1)}

    def play(trial, seed, holder):
        [card] = [each for each in trial.config.card_set.cards if each.name == trial.card]
        wins, buys = rates.get(card.attack, (7, 10))
        return trials.Played(float(seed % 10 < wins), seed % 10 < buys)

    monkeypatch.setattr(trials.Trial, "play", play)
    file = card_set(*((f"A{attack}", "mech", 4, attack, 1) for attack in rates))
    table = tablefold("cards", "balance", file, "--workers", 1).out
    assert re.findall(r"^(A\d+) +(\w+ ?\w+)", table, re.M) == [
        ("A11", "too strong"),
        ("A12", "no difference"),
        ("A15", "rarely bought"),
        ("A14", "never bought"),
        ("A13", "weaker"),
    ]
    named = ["--card", "light  TANK", "--workers", 1, "--json"]
    [tank] = tablefold("cards", "balance", file, *named).objects
    assert (tank["card"], tank["verdict"], tank["yardstick"]) == ("Light Tank", "stronger", None)
    assert tank["difference"]["before"] == 0.5


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ([], "no new or changed card"),
        (["--card", "Lite Tank"], "The nearest is 'Light Tank'"),
        (["--card", "Barrage", "--all"], "either"),
        (["--all", "-o", "turn_seconds=5"], "-o takes only"),
        (["--card", "Feint", "-o", f"supports={SIX_SUPPORTS}"], "leaves no pile for 'Feint'"),
        (["--all", "-o", "max_turns=1"], "max_turns must be from 10"),
    ],
)
def test_a_wrong_call_says_why(card_set, flags, complaint):
    assert complaint in tablefold("cards", "balance", card_set(), *flags, code=2).err


def test_a_card_is_pinned_in_each_compared_set_that_has_it(card_set):
    sets = f"card_set={card_set(name='stock.toml')},{card_set(CANNON)}"
    call = ["simulate", "domination", "--games", 3, "-o", "max_turns=10", "--workers", 1]
    call += ["--compare", sets, "--pin", "barrage"]
    stock, mine = tablefold(*call, "--pin", "glass cannon", "--json").objects
    assert stock["config"]["supports"] == ["Barrage"] and "units" not in stock["config"]
    supplies = {
        e["label"]: e["observations"] for e in mine["figures"]["Bought, when in the Supply"]
    }
    assert supplies["Glass Cannon"] == supplies["Barrage"] == 3
    assert "nearest is 'Glass Cannon'" in tablefold(*call, "--pin", "Glas Canon", code=2).err
