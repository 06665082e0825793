import pytest

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine.kit import card_name
from tests.games.soldier_spy.positions import FRONT, LEFT, War


@pytest.mark.rule("S26", "S27")
def test_a_ballista_is_shot_once_a_round_by_a_card_of_its_unit():
    war = War("8♣ 9♣ A♥ | 7♣", "| | | 8♦", long_variant=True)
    assert war.refused(pb.PlanAttack(lead=war["A♥"])) == "WRONG_CARD"
    assert war.refused(pb.PlanAttack(lead=war["7♣"], ballista=war["A♥"])) == "WRONG_CARD"
    war.declare("8♣", "8♦", shooting="A♥")
    assert war.card("A♥", 2).face_up
    assert war.do(pb.Pass()).one(pb.FightResolved).attack_strength == 8
    assert war.refused(pb.PlanAttack(lead=war["9♣"], ballista=war["A♥"])) == "NO_ACTION"
    war.end_rounds(2)
    assert war.card("A♥", 2).face_up


@pytest.mark.rule("S9", "S19", "S26")
@pytest.mark.parametrize(("shooter", "dead"), [("7♦", "8♥"), ("7♣", "7♣")])
def test_a_diamond_adds_one_to_its_shot(shooter, dead):
    war = War(f"{shooter} A♥", "8♥")
    war.attack(shooter, "8♥", shooting="A♥")
    assert war.dead == {dead}


@pytest.mark.rule("S27", "S7")
def test_an_attacked_ballista_is_turned_up_and_has_no_suit():
    war = War("4♦", "A♠ 2♣")
    war.attack("4♦", "A♠")
    assert (war.dead, war.card("A♠", 1).face_up) == ({"4♦"}, True)


@pytest.mark.rule("S27", "S20")
def test_in_a_duel_a_ballista_is_turned_after_both_wagers():
    war = War("9♠", "A♣ 2♣")
    war.attack("9♠", "A♣")
    war.do(pb.Wager(difference=4))
    assert not war.card("A♣", 1).HasField("card")
    war.do(pb.Wager(difference=3))
    assert (war.dead, war.card("A♣", 1).face_up) == ({"9♠"}, True)


@pytest.mark.rule("S9", "S28", "S29")
@pytest.mark.parametrize("sacrificed", [False, True])
def test_worked_example_3_a_diamond_hides_behind_a_ballista(sacrificed):
    war = War("7♥", "2♦ A♠")
    war.declare("7♥", "2♦")
    war.do(pb.Hide(ballista=war["A♠"]))
    assert war.card("2♦", 1).shown
    assert war.do(pb.Pass()).one(pb.FightResolved).defence_strength == 6
    assert war.asked == [(2, "SAVE_BALLISTA")]
    if sacrificed:
        war.do(pb.Sacrifice(diamond=war["2♦"]))
    else:
        war.do(pb.Pass())
        war.do(pb.Pass())
    assert (war.dead, war.asked) == ({"2♦" if sacrificed else "A♠"}, [(1, "PLAY_ROUND")])


@pytest.mark.rule("S28")
def test_another_card_hides_unseen_once_and_within_its_unit():
    war = War("4♦", "2♠ A♠ A♥ | A♦ 3♦")
    war.declare("4♦", "2♠")
    assert war.refused(pb.Hide(ballista=war["A♦"])) == "WRONG_CARD"
    war.do(pb.Hide(ballista=war["A♠"]))
    assert war.refused(pb.Hide(ballista=war["A♥"])) == "WRONG_CARD"
    assert war.do(pb.Pass()).one(pb.FightResolved).defence_strength == 5
    assert (war.card("2♠", 1).suit, war.card("2♠", 1).not_diamond) == (0, True)


@pytest.mark.rule("S28")
def test_nothing_hides_from_a_spade():
    war = War("4♠", "2♦ A♠")
    war.declare("4♠", "2♦")
    assert war.refused(pb.Hide(ballista=war["A♠"])) == "WRONG_CARD"


@pytest.mark.rule("S29")
def test_the_attacker_may_save_it_after_the_defender():
    war = War("9♣ 2♦ | 3♦", "A♠ 4♥")
    war.attack("9♣", "A♠")
    assert (war.asked, war.legal(2)) == ([(2, "SAVE_BALLISTA")], [pb.Pass()])
    war.do(pb.Pass())
    assert war.refused(pb.Sacrifice(diamond=war["3♦"])) == "WRONG_CARD"
    war.do(pb.Sacrifice(diamond=war["2♦"]))
    assert war.dead == {"2♦"}


@pytest.mark.rule("S29")
def test_a_unit_with_no_face_down_card_is_not_asked():
    war = War("9♣", "A♠ 4♣")
    war.attack("9♣", "A♠")
    assert (war.dead, war.asked) == ({"A♠"}, [(1, "PLAY_ROUND")])


@pytest.mark.rule("S30")
def test_ballistas_with_no_crew_join_the_unit_that_killed_the_last_of_it():
    war = War("9♦ | 8♥", "2♦ 3♦ A♠ A♥")
    war.attack("9♦", "2♦")
    war.attack("8♥", "3♦")
    assert war.piece("A♠").seat == 2
    assert war.end_rounds().one(pb.UnitDestroyed).unit == pb.Unit(seat=2, position=FRONT)
    assert (war.piece("A♠").unit, war.piece("A♥").unit) == ((1, LEFT), (1, LEFT))
    assert war.card("A♠", 2).face_up


@pytest.mark.rule("S30")
def test_a_defender_wins_the_ballista_of_its_attacker():
    war = War("2♦ A♠", "| 9♦")
    war.attack("2♦", "9♦", shooting="A♠")
    war.end_rounds()
    assert war.piece("A♠").unit == (2, LEFT)


@pytest.mark.rule("S30")
def test_ballistas_are_discarded_if_the_victor_has_only_ballistas_left():
    war = War("4♣ 5♣ A♥", "8♦ A♠")
    war.attack("4♣ 5♣", "8♦")
    assert len(war.end_rounds().of(pb.UnitDestroyed)) == 2
    assert {"A♥", "A♠"} < {card_name(card) for card in war.view(1).cleared}


@pytest.mark.rule("S30")
def test_ballistas_are_discarded_if_there_is_no_victor():
    war = War("2♠ A♥", "8♦")
    war.look("2♠", "8♦")
    war.end_rounds()
    assert [card_name(card) for card in war.view(2).cleared] == ["2♠", "A♥"]
