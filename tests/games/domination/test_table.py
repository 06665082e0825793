import pytest
from rich.cells import cell_len
from rich.console import Console

from tablefold.bots.domination import DominationBot
from tablefold.cli.tables.domination import draw
from tablefold.engine import ALL, SPECTATOR, Chance
from tablefold.games.domination import Domination
from tablefold.testing import Scene
from tests.games.domination.positions import BASIC, parsed, position, small_set

NAMES = {1: "[red]Zoë", 2: "名前" * 20}


def drawn(scene, viewer):
    """On a wide screen, so that nothing is made to fit."""
    rows = Console(width=200).render_lines(draw(scene.view(viewer), viewer, NAMES), pad=False)
    return ["".join(segment.text for segment in row) for row in rows]


def long_names():
    data = small_set()
    for card in (data["infantry_platoon"], *data["cards"]):
        card["name"] = f"[b]{card['name']}".ljust(32, "名")
    return parsed(data)


@pytest.mark.parametrize("options", [{}, {"card_set": long_names()}])
def test_it_fits_all_through_a_match(options):
    scene, chance = Scene(Domination(), max_turns=16, **options), Chance.from_seed(1)
    while not scene.outcome:
        [(seat, _)] = scene.asked
        choice = DominationBot().choose(seat, scene.view(seat), scene.legal(seat), True, chance)
        scene.act(seat, choice.action)
        lines = drawn(scene, chance.choice([1, 2, SPECTATOR, ALL]))
        assert len(lines) == 14 and max(map(cell_len, lines)) <= 78
    assert lines[-1].endswith("The match is over.")


def test_it_shows_the_supply_card_text_the_hand_and_names_as_text():
    scene = position({"hand": ["Requisition", BASIC, BASIC], "deployed": ["Tin Heron"]})
    lines = drawn(scene, 1)
    assert "$4 Tin Heron       M3/1 ×5" in "\n".join(lines[:5])
    assert lines[5] == " Requisition: +1 buy. +2 resources."
    assert lines[8].startswith("▸[red]Zoë       Score 13 draw 10 discard 0 hand 3  Att 3  Def 1")
    assert lines[9:11] == ["  Army  Tin Heron", "  Hand  Requisition  Basic Factory×2"]
    assert not any("Hand" in line for line in drawn(scene, SPECTATOR))
