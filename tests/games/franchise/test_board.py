import pytest

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tests.games.franchise.positions import A, B, C, play_round, position, shown, square


def bonuses(battle):
    return {roll.company: roll.bonus for roll in battle.rolls}


@pytest.mark.rule("F6")
def test_each_card_builds_its_own_thing():
    scene = position()
    play_round(scene, "A on C3", "City on D4", "HQ B on E5")
    assert list(scene.view(0).squares) == [
        pb.SquareView(square=square("C3"), cubes=[A], controller=A),
        pb.SquareView(square=square("D4"), city=True),
        pb.SquareView(square=square("E5"), hq=B),
    ]


@pytest.mark.rule("F7")
def test_only_a_company_alone_on_a_square_controls_it():
    scene = position(cubes={"A1": [A, A], "A3": [A, A, A, B]})
    assert (shown(scene, "A1").controller, shown(scene, "A3").controller) == (A, 0)
    assert [company.squares for company in scene.view(0).companies[:2]] == [1, 0]


@pytest.mark.rule("F8")
def test_an_hq_is_no_cube_and_falls_to_a_placement():
    scene = position(hqs={"C3": A, "E5": A})
    assert shown(scene, "C3").controller == 0
    facts = play_round(scene, "B on C3", "A on E5")
    assert facts.of(pb.HqDestroyed) == [pb.HqDestroyed(square=square("C3"), company=A)]
    assert not facts.of(pb.BattleFought)
    assert (shown(scene, "C3").hq, shown(scene, "E5").hq) == (0, A)


@pytest.mark.rule("F8")
def test_an_hq_built_on_a_rivals_square_falls_at_once():
    scene = position(cubes={"C3": [B]})
    facts = play_round(scene, "HQ A on C3")
    assert facts.of(pb.HqBuilt) and facts.of(pb.HqDestroyed)
    assert shown(scene, "C3").hq == 0


@pytest.mark.rule("F8")
@pytest.mark.parametrize(("dice", "left"), [((6, 1), A), ((3, 3), A), ((1, 6), 0)])
def test_an_hq_is_checked_only_after_all_placements_and_then_after_its_battle(dice, left):
    scene = position(hqs={"C3": A})
    play_round(scene, "B on C3", "A on C3", dice=dice)
    assert shown(scene, "C3").hq == left


@pytest.mark.rule("F8", "F11")
def test_an_hq_that_has_fallen_is_no_help_in_the_next_battle():
    scene = position(cubes={"C3": [A, B], "C4": [A, C]}, hqs={"C3": A})
    _, second = play_round(scene, dice=(1, 6, 1, 1)).of(pb.BattleFought)
    assert bonuses(second) == {A: 0, C: 0}


@pytest.mark.rule("F9")
def test_a_second_city_or_hq_is_wasted():
    scene = position(cities=["C3"], hqs={"D4": A})
    facts = play_round(scene, "City on C3", "HQ B on D4", "City on D4")
    assert [fact.seat for fact in facts.of(pb.PlayWasted)] == [1, 2]
    assert shown(scene, "D4") == pb.SquareView(square=square("D4"), city=True, hq=A)


@pytest.mark.rule("F9")
@pytest.mark.parametrize(
    ("cards", "wasted", "hq"),
    [
        (("HQ A", "HQ A", "HQ B"), [1, 2, 3], 0),
        (("HQ A", "HQ A", "City"), [2], A),
        (("City", "City", "HQ B"), [2], B),
    ],
)
def test_buildings_aimed_at_one_square_in_one_round(cards, wasted, hq):
    scene = position()
    facts = play_round(scene, *(f"{card} on C3" for card in cards))
    assert [fact.seat for fact in facts.of(pb.PlayWasted)] == wasted
    assert shown(scene, "C3").hq == hq


@pytest.mark.rule("F10")
def test_every_company_but_the_highest_removes_one_cube():
    scene = position(cubes={"C3": [A, A, B, C], "C4": [B, B]})
    facts = play_round(scene, dice=(4, 4, 2))
    assert list(facts.one(pb.BattleFought).rolls) == [
        pb.Roll(company=A, die=4),
        pb.Roll(company=B, die=4, bonus=1),
        pb.Roll(company=C, die=2),
    ]
    assert shown(scene, "C3").cubes == [A, B]
    assert "Battle on C3: A rolls 4, B rolls 4+1 and C rolls 2. A loses a cube." in scene.text()


@pytest.mark.rule("F1", "F10")
def test_only_squares_that_share_an_edge_give_support():
    near = {"A1": [A], "C1": [A], "B2": [A]}
    far = {"A10": [B], "B10": [B], "A2": [B], "C2": [B], "B3": [B]}
    scene = position(cubes={"B1": [A, B], **near, **far}, hqs={"B1": B})
    assert bonuses(play_round(scene).one(pb.BattleFought)) == {A: 3, B: 0}


@pytest.mark.rule("F10", "F12")
def test_worked_example_2_a_diagonal_hq_adds_nothing_and_a_tie_keeps_both_cubes():
    scene = position(cubes={"C3": [A, B], "B3": [A], "C2": [A]}, hqs={"B3": A, "B2": A})
    facts = play_round(scene, dice=(1, 5))
    assert bonuses(facts.one(pb.BattleFought)) == {A: 4, B: 0}
    assert shown(scene, "C3").cubes == [A, B]


@pytest.mark.rule("F11")
def test_worked_example_3_a_win_counts_in_the_next_battle():
    scene = position(cubes={"D5": [A, B], "D4": [A, B]})
    first, second = play_round(scene, dice=(6, 1, 3, 3)).of(pb.BattleFought)
    assert (first.square, bonuses(first)) == (square("D4"), {A: 0, B: 0})
    assert (second.square, bonuses(second)) == (square("D5"), {A: 1, B: 0})
    assert shown(scene, "D5").controller == A


@pytest.mark.rule("F11")
def test_battles_go_in_reading_order():
    scene = position(cubes={name: [A, B] for name in ("B1", "A10", "B2", "A2")})
    battles = play_round(scene).of(pb.BattleFought)
    assert [battle.square for battle in battles] == [*map(square, ("A2", "A10", "B1", "B2"))]


@pytest.mark.rule("F12")
def test_a_square_fights_once_a_round_until_it_is_settled():
    scene = position(cubes={"C3": [A, B, C]})
    play_round(scene, dice=(5, 5, 1)).one(pb.BattleFought)
    assert shown(scene, "C3").cubes == [A, B]
    play_round(scene, dice=(1, 2)).one(pb.BattleFought)
    assert shown(scene, "C3").cubes == [B]
    assert not play_round(scene).of(pb.BattleFought)
