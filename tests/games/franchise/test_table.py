import pytest
from rich.cells import cell_len
from rich.console import Console

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.cli.tables.franchise import draw
from tablefold.engine import ALL, SPECTATOR, Chance
from tablefold.games.franchise import Franchise
from tablefold.games.franchise.pieces import Cards
from tablefold.testing.scene import Scene
from tests.games.franchise.positions import A, B, C, at, card, play_round, position

NAMES = {1: "[red]Zoë", 2: "名前" * 20, 3: "x" * 64, 4: "Di", 5: "Ed", 6: "Flo"}


def lines(scene, viewer, room=(78, 14)):
    """Drawn on a wide screen, so that nothing is made to fit."""
    console = Console(width=200, color_system=None)
    with console.capture() as capture:
        console.print(draw(scene.view(viewer), viewer, NAMES).draw(*room))
    return capture.get().splitlines()


def fits(drawn, room=(78, 14)):
    return len(drawn) <= room[1] and max(map(cell_len, drawn)) <= room[0]


@pytest.mark.parametrize("players", [3, 4, 5, 6])
def test_it_fits_all_through_a_match(players):
    scene, chance = Scene(Franchise(), players, hand_size=10), Chance.from_seed(players)
    while not scene.outcome:
        seat, _ = chance.choice(scene.asked)
        if scene.seq == 40:
            scene.resign(seat)
        else:
            scene.act(seat, chance.choice(scene.legal(seat)))
        room = chance.choice([(78, 14), (78, 14), (98, 24), (110, 31)])
        assert fits(lines(scene, chance.choice([seat, seat, SPECTATOR, ALL]), room), room)
    assert all(fits(lines(scene, viewer)) for viewer in (1, SPECTATOR, ALL))


def test_the_widest_hand_fits():
    scene = position(6)
    with scene.given() as state:
        state.seats[1].hand = Cards([card("HQ A")] * 10, [at("J10")] * 10)
    assert fits(lines(scene, 1))


def test_it_shows_the_map_the_values_and_names_as_text():
    scene = position(
        cubes={"A1": [A, A], "A2": [A, B], "A3": [A, B, C]},
        cities=["A1", "A4"],
        hqs={"A2": B, "A4": C},
        resources={"A1": pb.RESOURCE_BEEF},
    )
    drawn = lines(scene, SPECTATOR)
    assert drawn[1].startswith("A ●#A2⌂AB ·** @   ·")
    assert "A    $4M  1 sq ●" in drawn[1]
    assert any("[red]Zoë" in line for line in drawn)


def test_the_reveal_stays_while_the_next_plays_are_sealed():
    scene = position(cubes={"C3": [A]})
    play_round(scene, "B on C3", "HQ A on D4", dice=(2, 5))
    scene.act(1, scene.legal(1)[0])
    small, large = ("\n".join(lines(scene, 1, room)) for room in ((78, 14), (110, 31)))
    for drawn in (small, large):
        assert "played B C3" in drawn and "played ⌂A D4" in drawn
        assert "Battle C3: A 2, B 5" in drawn
    assert "\nJ ·      ·      ·" in large


def test_a_crowded_table_has_the_battles_in_brief():
    scene = position(6, cubes={"C3": [A], "E5": [A, B]})
    play_round(scene, "B on C3", dice=(2, 5, 3, 3))
    assert lines(scene, 1)[12].startswith("Battles C3:B E5:tie")
    play_round(scene, dice=(6, 1))
    assert lines(scene, 1)[12].startswith("Battles E5:A ")
