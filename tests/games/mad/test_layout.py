from itertools import combinations

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.api.v1.layout_pb2 import ELEMENT_KIND_PLACE, ELEMENT_STATE_THREATENED
from tests.games.drawn import Drawn
from tests.games.mad.positions import (
    DAMAGE_2,
    EMP,
    MULTI_AIR,
    NUKE_2,
    SHELTER,
    SPEED_1,
    give,
    go_round,
    nuke,
    position,
)


def test_a_nuke_is_fired_by_a_card_and_a_country_and_keeps_its_id_along_its_route():
    scene = position(3, hand=[NUKE_2, DAMAGE_2, SPEED_1])
    number = Drawn(scene, 1).pick("Nuke +2", "Russia").one(pb.NukeLaunched).nuke
    name = f"nuke {number}"
    table = Drawn(scene, 0)
    route = table["route 1 3"]
    assert (route.start, route.end, route.max, route.children) == ("USA", "Russia", 11, [name])
    assert (table[name].title, table[name].step) == ("2", 1)
    Drawn(scene, 1).pick("Damage +2", name)
    Drawn(scene, 1).pick("Speed +1", name)
    go_round(scene)
    flying = Drawn(scene, 0)[name]
    assert (flying.title, flying.step) == ("4»", 4)
    assert flying.label == (
        f"Nuke {number}, USA to Russia: 4 damage, speed 3, 7 away, hits in 3 moves"
    )


def test_nukes_in_range_can_be_picked_beside_their_target_too():
    scene = position(hand=[MULTI_AIR], nukes=[nuke(2, 1, 1), nuke(2, 1, 2), nuke(2, 1, 3, NUKE_2)])
    table = Drawn(scene, 1)
    assert table["incoming 1"].text == "4 damage incoming, the first in 1 move"
    assert [each.pick_as for each in table.inside("in range 1")] == ["nuke 1", "nuke 2"]
    table.pick("Multi-Air", "close nuke 2")
    table = Drawn(scene, 1)
    assert table["nuke 2"].states == [ELEMENT_STATE_THREATENED]
    assert table.buttons == {"Fire the Multi-Air"}


def test_five_countries_lie_apart_and_a_turn_has_few_buttons():
    scene = position(5, hand=[NUKE_2, EMP, SHELTER])
    Drawn(scene, 1).pick("Nuke +2", "China")
    table = Drawn(scene, 1)
    places = [each for each in table.inside("world") if each.kind == ELEMENT_KIND_PLACE]
    assert [each.seat for each in places] == [1, 2, 3, 4, 5]
    assert min(max(abs(a.x - b.x), abs(a.y - b.y)) for a, b in combinations(places, 2)) >= 40
    assert table.buttons == {"End turn", "Name two die faces", "Offer an alliance"}


def test_of_another_hand_only_its_mix_is_shown():
    scene = position()
    give(scene, 2, NUKE_2, MULTI_AIR, SPEED_1)
    table = Drawn(scene, 1)
    assert table["backs 2"].text == "Holds 1 attack, 1 defence, 1 power-up"
    assert table["hand"].children == ["reagan"]
