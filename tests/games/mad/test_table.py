import pytest
from rich.cells import cell_len
from rich.console import Console

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.bots.mad import MadBot
from tablefold.cli.tables.mad import draw
from tablefold.engine import ALL, SPECTATOR, Chance
from tablefold.games.mad import Mad
from tablefold.search.headless import start_match, step
from tests.games.mad import positions
from tests.games.mad.positions import DAMAGE_2, NUKE_1, NUKE_2, SPEED_1, nuke, position

NAMES = {1: "[red]Zoë", 2: "名前" * 20, 3: "x" * 64, 4: "Di"}


def lines(view, viewer):
    """Drawn on a wide screen, so that nothing is made to fit. It must fit all the same."""
    console = Console(width=200, color_system=None)
    with console.capture() as capture:
        console.print(draw(view, viewer, NAMES))
    drawn = capture.get().splitlines()
    assert len(drawn) <= 14 and max(map(cell_len, drawn)) <= 78
    return drawn


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_it_fits_all_through_a_match(players):
    game, chance = Mad(), Chance.from_seed(players)
    match = start_match(game, players, 3, pb.Config(health=2))
    while match.table.outcome is None:
        viewer = chance.between(ALL, players)
        lines(game.view(match.table.state, viewer), viewer)
        step(match, [MadBot()] * players)
    assert any("destroyed" in line for line in lines(game.view(match.table.state, ALL), ALL))


def test_a_nuke_stands_on_its_route_and_names_are_text():
    scene = position(nukes=[nuke(1, 2, 9), nuke(1, 2, 3, NUKE_2, DAMAGE_2, SPEED_1)])
    drawn = lines(scene.view(SPECTATOR), SPECTATOR)
    assert drawn[4] == "USA    1►  ·   ·   ·   ·   ·   4»  ·   ·   ·   Europe #2 in 2"
    assert "[red]Zoë" in drawn[1]


def test_the_longest_route_keeps_its_far_nukes_and_its_target():
    scene = position(nukes=[nuke(1, 2, 29), nuke(1, 2, 20)], routes=pb.Routes(usa_europe=30))
    track = lines(scene.view(1), 1)[4]
    assert track.startswith("USA    2► ·") and track.endswith("Europe #2 in 12")


def test_the_widest_hand_is_shown_whole():
    defences = [positions.SHELTER, positions.ANTI_AIR, positions.INTERCEPTOR, positions.MULTI_AIR]
    scene = position(5, hand=[NUKE_1, *defences, SPEED_1, positions.SPEED_2])
    assert lines(scene.view(1), 1)[-1] == (
        "Hand: Nuke+1  Shelter  Anti-Air  Interceptor  Multi-Air  Speed+1  Speed+2"
    )
