import pytest
from rich.cells import cell_len
from rich.console import Console

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.bots import any_of
from tablefold.cli.tables.soldier_spy import draw
from tablefold.cli.terminal.room import Room
from tablefold.engine import ALL, SPECTATOR, Chance
from tablefold.games.soldier_spy import SoldierSpy
from tablefold.testing import Scene
from tests.games.soldier_spy.positions import War

NAMES = {1: "[red]Zoë", 2: "軍" * 30, 3: "w" * 64}


SMALL, LARGE = (78, 14), (110, 31)


def drawn(scene, viewer, room=SMALL):
    console = Console(width=200, color_system=None)
    with console.capture() as capture:
        console.print(Room(draw(scene.view(viewer), viewer, NAMES), *room))
    rows = capture.get().splitlines()
    assert len(rows) <= room[1] and max(map(cell_len, rows)) <= room[0]
    return "\n".join(rows)


@pytest.mark.parametrize("players", range(2, 7))
def test_it_fits_all_through_a_match(players):
    scene, chance = Scene(SoldierSpy(), players), Chance.from_seed(players)
    while not scene.outcome:
        seat, _ = scene.asked[0]
        if not chance.below(2 * players):
            room = chance.choice([SMALL, LARGE, (106, 19), (78, 27)])
            assert "[red]Zoë" in drawn(scene, chance.choice([seat, SPECTATOR, ALL]), room)
        if scene.seq > 150:
            scene.resign(seat)
        else:
            scene.act(seat, any_of(scene.legal(seat), chance))
    assert "The war is over." in drawn(scene, SPECTATOR)


def test_it_shows_a_duel_and_only_what_the_viewer_knows():
    war = War("9♠ 4♣", "3♥", under="8♦")
    war.attack("9♠", "3♥")
    table = drawn(war, 2)
    assert all(part in table for part in ("wagers: #1 » #6", " ?♠  4♣", " 3♥", "Fatigue: ♦ -2"))
    assert "9♠" not in table


def test_captured_ballistas_are_stacked():
    war = War("K♣ 10♣ 9♣ 8♣ A♥ A♠ A♦", "")
    with war.given() as state:
        for piece in state.army(1)[:7]:
            piece.face_up = piece.shown = piece.suit_shown = True
    assert " K♣10♣ 9♣ 8♣A×3" in drawn(war, 2)
    assert "│ K♣│10♣│ 9♣│ 8♣│A×3│" in drawn(war, 2, LARGE)


def test_a_large_terminal_gets_boxed_cards_with_their_strengths_and_the_effect_in_full():
    table = drawn(War("9♣ 2♣ 6♥", *[""] * 5, under="Joker"), 1, LARGE)
    for part in ("╭↑=3╮ ↑=10╮ ╭───╮", "│ 9♣│ │ 2♣│ │ 6♥│", "╰#1─╯ ╰#2─╯", " held back "):
        assert part in table
    assert "Eclipse: a number card's Strength is 12 less its number" in table


def test_a_sealed_wager_is_shown_to_its_maker_alone():
    war = War("9♠", "3♥", wagers=pb.WAGERS_SEALED)
    war.attack("9♠", "3♥")
    war.do(pb.Wager(difference=4))
    assert "against a sealed wager" in drawn(war, 1) and "against a sealed 4" in drawn(war, 2)
