from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.api.v1.layout_pb2 import ELEMENT_COLOR_RED, ELEMENT_STATE_THREATENED
from tests.games.drawn import Drawn
from tests.games.franchise.positions import A, B, hand_out, position, take_defaults


def test_the_map_has_what_is_on_each_square_and_each_company_its_value():
    scene = position(
        cubes={"B3": [A, A], "J10": [A, B]},
        hqs={"B3": A},
        cities=["B3"],
        resources={"B3": pb.RESOURCE_BEEF},
    )
    table = Drawn(scene, 0)
    squares = table.inside("map")
    assert (len(squares), table["map"].columns, squares[12].title) == (100, 10, "B3")
    assert [piece.title for piece in table.inside("square B3")] == ["●", "#", "⌂A", "2A"]
    assert squares[12].label == "B3, beef, city, HQ of A, 2 cubes of A, controlled by A"
    assert squares[12].color == ELEMENT_COLOR_RED
    assert squares[99].states == [ELEMENT_STATE_THREATENED]
    assert table["company A"].text == "$4M"
    assert table["company A"].badges == ["1 square", "1 city", "●1"]


def test_a_play_is_sealed_by_a_card_and_a_square_and_only_its_player_sees_which():
    scene = position(resources={"C3": pb.RESOURCE_WHEAT})
    hand_out(scene, "HQ A on C3", "City on D4", "B on E5")
    before = Drawn(scene, 3)
    table = Drawn(scene, 1)
    assert (table["card 1 C3"].text, table.buttons) == ("wheat", set())
    table.pick("card 1 HQ A", "square C3")
    Drawn(scene, 2).pick("card 2 City", "card 2 D4")
    table = Drawn(scene, 1)
    sealed = {name for name, each in table.items() if "sealed" in each.badges}
    assert sealed == {"seat 1", "seat 2", "card 1 HQ A", "card 1 C3"}
    changed = {name for name, each in Drawn(scene, 3).items() if before.get(name) != each}
    assert changed == {"seat 1", "seat 2"}


def test_a_stock_is_taken_by_picking_its_company():
    scene = position(invest_every=1)
    take_defaults(scene)
    held = {each.company: each.stocks for each in scene.view(1).seats[0].holdings}
    table = Drawn(scene, 1)
    assert table.buttons == {"Pass"}
    table.pick("company B")
    assert Drawn(scene, 1)["stock 1 2"].title == f"{held.get(B, 0) + 1}×B"
    assert "stock 1 2" not in Drawn(scene, 2)
