from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.games.domination import Domination
from tests.games.domination.positions import (
    BASIC,
    MUNITIONS,
    PLATOON,
    attacked,
    position,
    seen,
    unit,
)
from tests.games.drawn import Drawn


def shown(table, container):
    return [(card.title, *card.badges) for card in table.inside(container)]


def test_a_card_is_bought_from_the_supply_which_has_its_text_and_cost():
    scene = position()
    table = Drawn(scene, 1)
    assert table.buttons == {"Play all Resources", "Go on to buy"}
    table.pick("Play all Resources")
    table = Drawn(scene, 1)
    assert (table["resources"].text, len(table["supply"].children)) == ("5", 16)
    assert shown(table, "played 1") == [(BASIC, "Resource", "×5")]
    [card] = table.inside(f"pile:{MUNITIONS}")
    assert (card.text, card.badges) == ("+2 resources.", ["cost 3", "Resource"])
    table.pick(card.id, f"Buy {MUNITIONS}")
    assert Drawn(scene, 2)[f"pile:{MUNITIONS}"].value == table[f"pile:{MUNITIONS}"].value - 1


def test_a_card_keeps_its_id_when_it_is_deployed_and_the_opponent_sees_no_other():
    scene = position({"hand": ["Old Belfry", "Dune Buggy"]})
    table = Drawn(scene, 1)
    belfry, buggy = table["hand"].children
    table.pick(belfry)
    table = Drawn(scene, 2)
    assert table["deployed 1"].children == [belfry]
    assert shown(table, "deployed 1") == [("Old Belfry", "Mech 5/5")]
    assert buggy not in table
    assert (table["hand 1"].value, table["hand 1"].children) == (1, [])


def test_an_overrun_is_paid_from_the_deck_the_hand_or_the_deployed_units():
    scene, _ = attacked({"deployed": [PLATOON]}, {"deployed": ["7/0"]}, extra=[unit(7, 0)])
    assert Domination().describe_prompt("SCRAP", scene.view(0)) == (
        "scrap a card from the hand, a deployed unit, or the top of the draw deck"
    )
    for picked, zone in [
        ("deck 1", pb.ZONE_DECK),
        (f"card 1 3:{BASIC}", pb.ZONE_HAND),
        (f"card 1 1:{PLATOON}", pb.ZONE_DEPLOYED),
    ]:
        assert Drawn(scene, 1).pick(picked).of(pb.CardsMoved)[0].source.zone == zone


def test_discards_are_laid_out_while_one_can_be_deployed():
    scene = position({"hand": ["Repair Bay"], "discard": [PLATOON, BASIC, PLATOON]})
    assert "discards" not in Drawn(scene, 1)
    Drawn(scene, 1).pick("card 1 1:Repair Bay")
    assert "discards" not in Drawn(scene, 2)
    assert Domination().describe_prompt("DEPLOY", scene.view(1)) == "pick a Unit to deploy, or pass"
    table = Drawn(scene, 1)
    assert shown(table, "discards") == [(PLATOON, "Infantry 0/1", "×2"), (BASIC, "Resource")]
    table.pick(f"card 1 1:{PLATOON}")
    assert seen(scene, 1).deployed == [PLATOON]


def test_what_is_gained_for_the_next_turn_is_shown():
    effects = [{"kind": "resources", "amount": 2}]
    depot = {"name": "Depot", "kind": "vehicle", "trigger": "defending", "effects": effects}
    scene, _ = attacked(
        {"deployed": ["Depot"]}, {"deployed": ["1/0"]}, extra=[depot | {"defence": 1}, unit(1, 0)]
    )
    Drawn(scene, 1).pick("card 1 1:Depot")
    assert Drawn(scene, 0)["seat 1"].badges == ["+2 resources next turn"]
