import pytest
from rich.cells import cell_len
from rich.console import Console

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.bots.domination import DominationBot
from tablefold.cli.tables.domination import draw
from tablefold.engine import ALL, SPECTATOR, Chance
from tablefold.games.domination import Domination
from tablefold.testing import Scene
from tests.games.domination.positions import BASIC, parsed, position, small_set, texts

NAMES = {1: "[red]Zoë", 2: "名前" * 20}


def drawn(scene, viewer, room=(78, 14)):
    """On a wide screen, so that nothing is made to fit."""
    rows = Console(width=200).render_lines(
        draw(scene.view(viewer), viewer, NAMES).draw(*room), pad=False
    )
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
        width, height = room = chance.choice([(78, 14), (78, 14), (98, 22), (110, 31)])
        lines = drawn(scene, chance.choice([1, 2, SPECTATOR, ALL]), room)
        assert len(lines) <= height and max(map(cell_len, lines)) <= width
    assert lines[0].endswith("The match is over.")


def test_it_shows_the_supply_card_text_the_hand_and_names_as_text():
    scene = position({"hand": ["Requisition", BASIC, BASIC], "deployed": ["Tin Heron"]})
    lines = drawn(scene, 1)
    assert "$4 Tin Heron       M3/1 ×5" in "\n".join(lines[6:11])
    assert lines[11] == " Requisition: +1 buy. +2 resources."
    assert lines[1].startswith("▸[red]Zoë       Score 13 draw 10 discard 0 hand 3  Att 3  Def 1")
    assert lines[2:4] == ["  Army  Tin Heron", "  Hand  Requisition  Basic Factory×2"]
    assert not any("Hand" in line for line in drawn(scene, SPECTATOR))


def test_a_buyer_reads_the_whole_text_of_the_dearest_cards_within_reach():
    scene = position({"hand": [BASIC] * 2}, piles=["Triage", "Sandbags"])
    scene.act(1, pb.PlayResources())
    words = " ".join(" ".join(drawn(scene, 1)).split())
    for name in ("Triage", "Sandbags"):
        assert f"{name}: {texts(scene)[name]}" in words


def test_a_large_terminal_has_the_text_of_every_pile():
    scene = position()
    words = " ".join(" ".join(drawn(scene, 1, (110, 31))).split())
    assert all(text in words for text in texts(scene).values())
