import pytest

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.layout_pb2 import ELEMENT_STATE_OUT
from tablefold.games.soldier_spy import SoldierSpy
from tablefold.testing import Scene
from tests.games.drawn import Drawn
from tests.games.soldier_spy.positions import War


def cards(war, names):
    return [f"card {war[name]}" for name in names.split()]


def test_a_face_down_card_looks_the_same_whatever_it_is():
    one, other = War("5♣", "9♠ 3♣ | A♦ | - | Q♥"), War("5♣", "2♥ 3♣ | 8♦ | - | J♠")
    table = Drawn(one, 1)
    assert table == Drawn(other, 1)
    assert [unit.title for unit in table.inside("army 2")] == ["Front", "Left", "Right", "Rear"]
    assert [card.label for card in table.inside("unit 2 1")] == [
        "Card 5, face down",
        "Card 6, three of Clubs",
    ]
    assert table["unit 2 3"].badges == ["destroyed"]
    assert Drawn(one, 2)["card 5"].label == "Card 5, nine of Spades, face down"


def test_an_attack_is_its_cards_and_then_its_target_and_its_plan_is_secret():
    war = War("5♣ 4♣", "8♣")
    before = Drawn(war, 2)
    for card in cards(war, "5♣ 4♣"):
        Drawn(war, 1).pick(card)
    assert Drawn(war, 1)["fight"].text == "Plan: attack with 5♣ #1 and 4♣ #2."
    assert Drawn(war, 2) == before
    Drawn(war, 1).pick(*cards(war, "8♣"))
    table = Drawn(war, 2)
    assert table["fight"].text == "Seat 1 attacks Seat 2's 8♣ #6 with 5♣ #1 and 4♣ #2."
    table.pick("Pass")
    assert ELEMENT_STATE_OUT in Drawn(war, 0)["card 6"].states


@pytest.mark.parametrize(
    ("form", "free", "told"),
    [
        (pb.WAGERS_OPEN, "012345678", "The defender wagers 2."),
        (pb.WAGERS_DISTINCT, "01345678", "The defender wagers 2."),
        (pb.WAGERS_SEALED, "012345678", "The defender's wager is sealed."),
    ],
)
def test_a_wager_is_a_token(form, free, told):
    war = War("9♠", "3♥", wagers=form)
    war.attack("9♠", "3♥")
    Drawn(war, 2).pick("wager 2")
    table = Drawn(war, 1)
    assert [each.title for each in table.inside("wagers") if not each.states] == list(free)
    assert table["fight"].text.endswith(told)
    assert table.buttons == set()
    assert table.pick("wager 6").one(pb.DuelResolved).difference == 6
    assert war.dead == {"3♥"}


def test_in_setup_a_players_own_cards_keep_their_ids_as_units_change_places():
    scene = Scene(SoldierSpy(), 2)
    table, watched = Drawn(scene, 1), Drawn(scene, 2)
    table.pick("Swap two units", "unit 1 1", "unit 1 4")
    assert set(Drawn(scene, 1)["unit 1 4"].children) == set(table["unit 1 1"].children)
    assert Drawn(scene, 2) == watched
