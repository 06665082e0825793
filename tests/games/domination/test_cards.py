"""What each built-in card does. Seat 1 has the card, and every number here is written out."""

import pytest

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.games.domination.cards.reading import built_in_set
from tablefold.games.domination.cards.vocabulary import all_cards
from tests.games.domination.positions import (
    ADVANCED,
    BASIC,
    MUNITIONS,
    PLATOON,
    TOP,
    end_turn,
    from_hand,
    play,
    position,
    seen,
)

pytestmark = pytest.mark.rule("D1", "D5")

# One of each kind: Infantry 0/1, Vehicle 2/0 and Mech 3/1.
BUGGY, HERON = "Dune Buggy", "Tin Heron"
MIXED = [PLATOON, BUGGY, HERON]
PASS = pb.Pass()
NUMBERS = (
    *("hand_size", "score", "attack", "defence", "lower_overrun"),
    *("actions", "buys", "resources"),
)


def measures(scene):
    """Seat 1's numbers, and with "their_", seat 2's."""
    return {
        prefix + name: len(seat.deployed) if name == "units" else getattr(seat, name)
        for prefix, seat in (("", seen(scene, 1)), ("their_", seen(scene, 2)))
        for name in (*NUMBERS, "units")
    }


def changes(scene, moves):
    """Make the moves, each by the seat that is asked. Gives each number that changed, and how."""
    before = measures(scene)
    for move in moves:
        [(seat, _)] = scene.asked
        scene.act(seat, move)
    return {name: n - before[name] for name, n in measures(scene).items() if n != before[name]}


RESOURCES = {BASIC: 1, MUNITIONS: 2, ADVANCED: 3}


@pytest.mark.parametrize(("name", "given"), RESOURCES.items())
def test_a_resource(name, given):
    scene = position({"hand": [name]})
    assert changes(scene, [PASS, pb.PlayCard(card=name)]) == {"hand_size": -1, "resources": given}


# Attack, defence and lowered overrun of the unit alone, against nothing and an equal deck.
UNITS = {
    PLATOON: (0, 1, 0),
    "Home Guard": (0, 4, 0),
    "Partisans": (0, 1, 0),
    "Trench Company": (1, 3, 0),
    "Shock Troopers": (2, 1, 0),
    "Pathfinders": (0, 2, 0),
    "Rocket Squad": (1, 2, 0),
    "Field Engineers": (0, 2, 0),
    "Medic Detachment": (0, 2, 0),
    "Sapper Team": (1, 3, 0),
    "Colour Party": (1, 2, 0),
    BUGGY: (2, 0, 0),
    "Flak Track": (1, 2, 0),
    "Supply Truck": (0, 2, 0),
    "Light Tank": (2, 3, 0),
    "Rolling Bunker": (0, 6, 0),
    "Troop Carrier": (1, 3, 0),
    "Screen Projector": (1, 3, 1),
    "Siege Howitzer": (4, 1, 0),
    "Rocket Lorry": (2, 3, 0),
    "Salvage Crawler": (2, 3, 0),
    HERON: (3, 1, 0),
    "Lone Thistle": (1, 3, 0),
    "Gravel Strider": (3, 3, 0),
    "Pack Lurcher": (2, 3, 0),
    "Convoy Drover": (2, 3, 0),
    "Weathercock": (2, 3, 0),
    "Slate Bulwark": (2, 6, 0),
    "Kiln Walker": (5, 2, 0),
    "Long Needle": (2, 4, 0),
    "Old Belfry": (5, 5, 0),
}


@pytest.mark.parametrize(("name", "values"), UNITS.items())
def test_a_unit_alone(name, values):
    scene = position({"hand": [name, *[BASIC] * 5]})
    play(scene, name)
    mine = seen(scene, 1)
    assert (mine.attack, mine.defence, mine.lower_overrun) == values


# Its companions, the opponent's piles, and the army's attack and defence.
BONUSES = {
    "Partisans": ([], {"deployed": [PLATOON] * 2}, (2, 1)),
    "Rocket Squad": ([], {"deployed": [HERON]}, (3, 2)),
    "Colour Party": ([PLATOON, PLATOON, BUGGY], {}, (5, 4)),
    "Flak Track": ([], {"deployed": [BUGGY]}, (1, 4)),
    "Screen Projector": (["Screen Projector"], {}, (2, 6)),
    "Lone Thistle": ([], {"discard": [BASIC]}, (3, 3)),
    "Pack Lurcher": ([HERON, PLATOON], {}, (6, 5)),
    "Convoy Drover": ([BUGGY, BUGGY, PLATOON], {}, (6, 6)),
}


@pytest.mark.parametrize("name", BONUSES)
def test_a_bonus(name):
    companions, two, values = BONUSES[name]
    mine = seen(position({"deployed": [name, *companions]}, two), 1)
    assert (mine.attack, mine.defence) == values


def case(name, *moves, **changed):
    return pytest.param(name, moves, changed, id=name)


def discard(name):
    return pb.Discard(card=name)


def choose(number):
    return pb.Choose(choice=number)


def facing_off(name, pile):
    """Each has a mixed army. Seat 1 also has a unit in its hand and one in its discard pile."""
    one = {"hand": [BASIC, BASIC, PLATOON], "discard": [PLATOON], "deployed": [*MIXED]}
    one[pile].append(name)
    return position(one, {"deployed": [PLATOON, *MIXED]})


def seat_attacks(scene, seat):
    """Seat 2's turn, or seat 1's next, begins with the piles as they were."""
    with scene.given() as state:
        state.active_seat, state.phase = 3 - seat, pb.PHASE_BUY
        ending = state.active
        ending.deck += [BASIC] * (5 - len(ending.hand)) + ending.hand[::-1]
        ending.hand = []
    end_turn(scene)


ATTACKING_ABILITIES = [
    case("Pathfinders", hand_size=1),
    case("Field Engineers", resources=1),
    case(
        "Sapper Team",
        *(pb.Damage(card=PLATOON), pb.Damage(card=BUGGY)),
        units=-1,
        score=1,
        defence=-1,
        their_units=-1,
        their_score=1,
        their_attack=-2,
    ),
    case("Supply Truck", choose(1), buys=1),
    case("Supply Truck", choose(2), actions=1),
    case("Troop Carrier", pb.Deploy(card=PLATOON), units=1, score=-1, hand_size=-1, defence=1),
    case("Rocket Lorry", discard(BASIC), discard(BASIC), hand_size=-2, attack=2),
    case("Salvage Crawler", from_hand(BASIC), pb.Gain(card=HERON), hand_size=-1),
    case("Weathercock", choose(1), attack=1),
    case(
        "Long Needle", discard(BASIC), hand_size=-1, their_units=-1, their_score=1, their_attack=-2
    ),
]
DEFENDING_ABILITIES = [
    case("Medic Detachment", pb.Deploy(card=PLATOON), units=1, score=-1, defence=1),
    case("Weathercock", choose(2), defence=1),
]


@pytest.mark.parametrize(
    ("attacker", "name", "moves", "changed"),
    [
        pytest.param(attacker, *each.values, id=each.id)
        for attacker, cases in ((1, ATTACKING_ABILITIES), (2, DEFENDING_ABILITIES))
        for each in cases
    ],
)
def test_an_ability(attacker, name, moves, changed):
    scene = facing_off(name, "deployed")
    with scene.given() as state:
        # A second copy, unused, holds the attack back while the first one's work is measured.
        state.players[1].deployed.append(name)
    seat_attacks(scene, attacker)
    assert changes(scene, [pb.UseAbility(card=name), *moves]) == changed
    assert scene.asked == [(1, "USE_ABILITY")]


# Each includes the card that leaves the hand, and the action that it takes.
SUPPORTS = [
    case("Triage", discard(BASIC), discard(BASIC), discard(PLATOON), hand_size=-1, resources=1),
    case("Sandbags", actions=-1, defence=4),
    case(
        "Scrap Drive",
        *(from_hand(BASIC), from_hand(BASIC)),
        actions=-1,
        hand_size=-2,
        score=-2,
        resources=4,
        buys=1,
    ),
    case(
        "Tactical Retreat",
        pb.ReturnUnit(card=PLATOON),
        hand_size=1,
        units=-1,
        score=1,
        defence=-1,
        resources=3,
    ),
    case("Forward Base", actions=1, defence=2),
    case("Requisition", actions=-1, hand_size=-1, buys=1, resources=2),
    case("Field Workshop", pb.Gain(card=HERON), actions=-1, hand_size=-1, score=1),
    case("Recon Flight", discard(BASIC), discard(BASIC), actions=-1, hand_size=1),
    case(
        "Repair Bay",
        pb.Deploy(card=PLATOON),
        actions=-1,
        hand_size=-1,
        units=1,
        score=-1,
        defence=1,
        resources=1,
    ),
    case("Fallback Line", actions=-1, hand_size=-1, resources=2, lower_overrun=1),
    case("Conscription", *[pb.Gain(card=PLATOON)] * 2, actions=-1, hand_size=-1, score=2),
    case("Combat Drop", pb.Deploy(card=PLATOON), PASS, actions=-1, units=1, score=-1, defence=1),
    case("Battle Plan", actions=-1, hand_size=-1, resources=2, attack=2),
    case("Refit", from_hand(BASIC), pb.Gain(card=ADVANCED), actions=-1, hand_size=-1),
    case("General Staff", choose(1), actions=-1, hand_size=2),
    case("General Staff", choose(2), actions=-1, hand_size=-1, resources=3),
    case("General Staff", choose(3), actions=-1, hand_size=-1, attack=3),
    case("War Bonds", actions=-1, hand_size=-1, resources=3),
    case("Rail Network", hand_size=1, buys=1),
    case("Signal Jamming", discard(BASIC), hand_size=-1, resources=1, their_hand_size=-1),
    case(
        "Feint",
        pb.ReturnUnit(card=BUGGY),
        actions=-1,
        their_units=-1,
        their_hand_size=1,
        their_score=1,
        their_attack=-2,
    ),
    case("Strafing Run", actions=-1, hand_size=-1, their_units=-2, their_score=2, their_defence=-2),
    case("Sabotage", TOP, actions=-1, hand_size=-1, resources=2, their_score=-1),
    case(
        "Barrage",
        pb.Damage(card=PLATOON),
        actions=-1,
        hand_size=-1,
        resources=1,
        their_units=-1,
        their_score=1,
        their_defence=-1,
    ),
    case(
        "Blockade", *[discard(BASIC)] * 2, actions=-1, hand_size=-1, resources=1, their_hand_size=-2
    ),
    case(
        "Precision Strike",
        pb.Damage(card=HERON),
        actions=-1,
        their_units=-1,
        their_score=1,
        their_attack=-3,
        their_defence=-1,
    ),
    case("Scorched Earth", from_hand(BASIC), TOP, TOP, actions=-1, score=-1, their_score=-2),
]


@pytest.mark.parametrize(("name", "moves", "changed"), SUPPORTS)
def test_a_support(name, moves, changed):
    scene = facing_off(name, "hand")
    assert changes(scene, [pb.PlayCard(card=name), *moves]) == changed
    assert scene.asked == [(1, "ACT")]


@pytest.mark.rule("D12")
@pytest.mark.parametrize(("name", "chooser"), [("Barrage", 2), ("Precision Strike", 1)])
def test_only_an_aimed_card_lets_its_player_pick_the_unit(name, chooser):
    scene = facing_off(name, "hand")
    play(scene, name)
    assert scene.asked == [(chooser, "DAMAGE")]


@pytest.mark.parametrize(
    ("name", "offered"),
    [
        (
            "Field Workshop",
            [BASIC, MUNITIONS, PLATOON, BUGGY, "Trench Company", HERON, "Sapper Team"],
        ),
        ("Conscription", [PLATOON, "Trench Company"]),
    ],
)
def test_a_gain_keeps_to_its_cost_and_kind(name, offered):
    units = [BUGGY, "Trench Company", HERON, "Sapper Team", "Colour Party", "Old Belfry"]
    scene = position({"hand": [name]}, piles=units)
    with scene.given() as state:
        state.supply |= dict.fromkeys(list(state.supply)[10:], 0)
    play(scene, name)
    assert {action.card for action in scene.legal(1, pb.Gain)} == set(offered)


def test_a_bonus_from_a_support_lasts_for_one_attack():
    scene = position({"hand": ["Battle Plan", "Sandbags"]}, {"deployed": ["Home Guard"]})
    play(scene, "Battle Plan")
    play(scene, "Sandbags")
    attacks = [end_turn(scene).one(pb.AttackResolved) for _ in range(4)]
    assert [(each.attack, each.defence) for each in attacks] == [(0, 4), (2, 4), (0, 0), (0, 0)]


# Who attacks, and the moves that lead to the trigger. Seat 2 attacks with 5 against 2.
TRIGGERS = {
    "Smoke Screen": (2, []),
    "Minefield": (2, []),
    "Flanking Move": (1, []),
    "Salvage Rights": (2, [TOP] * 3),
    "Reserves": (2, [*[TOP] * 3, pb.Damage(card=BUGGY)]),
    "Counter-Intel": (2, [*[TOP] * 3, pb.Damage(card=BUGGY), pb.PlayCard(card="Blockade")]),
}
REACTIONS = [
    case("Smoke Screen", lower_overrun=2),
    case("Minefield", pb.Damage(card=BUGGY), their_units=-1, their_score=1, their_attack=-2),
    case("Flanking Move", attack=2),
    case("Salvage Rights", pb.Gain(card=HERON), score=1),
    case("Reserves", pb.Deploy(card=PLATOON), units=1, score=-1, defence=1),
    case("Counter-Intel", PASS, hand_size=1, their_resources=1),
]


@pytest.mark.parametrize(("name", "moves", "changed"), REACTIONS)
def test_a_reaction(name, moves, changed):
    one = {"hand": [name, PLATOON], "deployed": MIXED}
    scene = position(one, {"hand": ["Blockade", BASIC], "deployed": MIXED})
    attacker, leading = TRIGGERS[name]
    seat_attacks(scene, attacker)
    changes(scene, leading)
    assert changes(scene, [pb.React(card=name), *moves]) == changed


def test_every_card_and_every_ability_is_tested_here():
    cases = (*ATTACKING_ABILITIES, *DEFENDING_ABILITIES, *SUPPORTS, *REACTIONS)
    every = all_cards(built_in_set())
    assert {each.id for each in cases} == {card.name for card in every if card.effects}
    assert BONUSES.keys() == {card.name for card in every if card.bonuses}
    assert {*RESOURCES, *UNITS, *(each.id for each in cases)} == {card.name for card in every}
