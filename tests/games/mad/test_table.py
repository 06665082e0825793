from itertools import permutations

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


def lines(view, viewer, width=78, height=14):
    """Drawn on a wider screen, so that nothing is made to fit. It must fit all the same."""
    console = Console(width=200, color_system=None)
    with console.capture() as capture:
        console.print(draw(view, viewer, NAMES).draw(width, height))
    drawn = capture.get().splitlines()
    assert len(drawn) <= height and max(map(cell_len, drawn)) <= width
    return drawn


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_it_fits_all_through_a_match(players):
    game, chance = Mad(), Chance.from_seed(players)
    match = start_match(game, players, 3, pb.Config(health=2))
    while match.table.outcome is None:
        viewer = chance.between(ALL, players)
        room = chance.choice([(78, 14), (chance.between(78, 180), chance.between(14, 50))])
        lines(game.view(match.table.state, viewer), viewer, *room)
        step(match, [MadBot()] * players)
    assert any("destroyed" in line for line in lines(game.view(match.table.state, ALL), ALL))


def test_a_nuke_stands_on_its_route_and_in_the_timetable_and_names_are_text():
    scene = position(nukes=[nuke(1, 2, 9), nuke(1, 2, 3, NUKE_2, DAMAGE_2, SPEED_1)])
    drawn = lines(scene.view(SPECTATOR), SPECTATOR)
    assert drawn[3:5] == [
        "Nukes: 2  2► damage » fast ϟ EMP ★ Reagan ── hits in now  1  2  3  4  5 later",
        "USA             1► ·  ·  ·  ·  ·  4» ·  ·  ·  Europe   ·  ·  4  ·  ·  ·     1",
    ]
    assert "[red]Zoë" in drawn[1]


def test_the_longest_route_keeps_its_far_nukes_and_its_target():
    scene = position(nukes=[nuke(1, 2, 29), nuke(1, 2, 20)], routes=pb.Routes(usa_europe=30))
    track = lines(scene.view(1), 1)[4]
    assert track.startswith("USA    2► ·") and track.endswith("Europe   ·  ·  ·  ·  ·  ·     2")


def test_the_routes_to_the_viewer_come_first_and_are_the_last_to_share_a_track():
    scene = position(4, nukes=[nuke(*route, 5) for route in permutations(range(1, 5), 2)])
    tracks = [(line[:6].strip(), line[46:52].strip()) for line in lines(scene.view(3), 3)[6:12]]
    assert tracks == [
        *[(sender, "Russia") for sender in ("USA", "Europe", "China")],
        *[("many", target) for target in ("USA", "Europe", "China")],
    ]


def test_a_large_terminal_gets_wider_blips_each_nukes_number_and_totals():
    scene = position(3, nukes=[nuke(2, 1, 4), nuke(2, 1, 2, NUKE_2), nuke(3, 1, 2)])
    track, numbers, _, _, total = lines(scene.view(1), 1, 110, 31)[5:10]
    assert "1►   ·    2►   ·    ·    USA" in track
    assert (numbers.index("#1"), numbers.index("#2")) == (track.index("1►"), track.index("2►"))
    assert total.endswith("in all, 4 against a health of 10   ·  ·  3  ·  1  ·     ·")


def test_the_widest_hand_is_shown_whole():
    defences = [positions.SHELTER, positions.ANTI_AIR, positions.INTERCEPTOR, positions.MULTI_AIR]
    scene = position(5, hand=[NUKE_1, *defences, SPEED_1, positions.SPEED_2])
    assert lines(scene.view(1), 1)[-1] == (
        "Hand: Nuke+1  Shelter  Anti-Air  Interceptor  Multi-Air  Speed+1  Speed+2"
    )
