from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.games.mad import Mad
from tests.games.mad.positions import (
    ANTI_AIR,
    DAMAGE_2,
    EMP,
    HIT,
    NUKE_2,
    ally,
    end_turn,
    nuke,
    position,
)

NAMES = {1: "Ann", 2: "Bo", 3: "Cy"}


def told(facts):
    return " ".join(filter(None, Mad().describe(list(facts), NAMES)))


def test_a_move_says_whose_nukes_go_where():
    flying = [nuke(2, 1, 9), nuke(2, 3, 7), nuke(2, 1, 1), nuke(2, 1, 4)]
    assert told(end_turn(position(3, nukes=flying))).endswith(
        "Bo's nukes: 1 reaches Ann; 2 for Ann, the nearest 3 away; 1 for Cy, 5 away."
        " Bo's nuke hits Ann for 1, leaving 9."
    )


def test_what_is_done_to_a_nuke_says_whose_it_is_and_where_it_goes():
    flying = [nuke(2, 1, 2, NUKE_2), nuke(1, 3, 9), nuke(3, 2, 4), nuke(3, 1, 9)]
    scene = position(3, hand=[ANTI_AIR, DAMAGE_2, EMP], nukes=flying)
    scene.load_dice(*HIT)
    assert told(scene.act(1, pb.FireAntiAir(nuke=1))).endswith(
        "against Bo's 2-damage nuke for Ann, Ann rolls 1 2 6: a hit. It is shot down."
    )
    powered = scene.act(1, pb.PowerUp(card=DAMAGE_2, nuke=2))
    assert told(powered) == "Ann puts Damage +2 on their 1-damage nuke for Cy."
    assert told(scene.act(1, pb.PlayEmp(target=2))).endswith("It slows 2 nukes and stops 1 nuke.")
    reagan = scene.act(3, pb.PlayReagan(nuke=2))
    assert told(reagan) == "Cy destroys Ann's 3-damage nuke for Cy with the Reagan card."


def test_a_fact_of_the_first_rules_names_its_nuke_by_number():
    assert told([pb.ReaganPlayed(seat=1, nuke=7)]) == "Ann destroys nuke #7 with the Reagan card."


def test_the_reagan_card_is_offered_for_the_most_urgent_nuke_first():
    flying = [nuke(1, 2, 1), nuke(3, 2, 1), nuke(2, 3, 1), nuke(2, 1, 9), nuke(2, 1, 1)]
    scene = position(3, nukes=[*flying, nuke(2, 1, 1, NUKE_2)], last_chance_seconds=5)
    ally(scene, 1, 3)
    end_turn(scene)
    labels = [Mad().describe_action(each, scene.view(1)) for each in scene.legal(1, pb.PlayReagan)]
    assert [label.removeprefix("Play the Reagan card on ") for label in labels] == [
        "Europe→USA, 2 dmg now #6",
        "Europe→USA, 1 dmg now #5",
        "Europe→Russia, 1 dmg now #3",
        "Europe→USA, 1 dmg in 6 #4",
        "Russia→Europe, 1 dmg in 1 #2",
        "USA→Europe, 1 dmg in 1 #1",
    ]
