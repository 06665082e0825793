import pytest

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine.kit import card_name, parse_cards
from tablefold.games.soldier_spy.state import MAX_SECRET_STEPS
from tests.games.soldier_spy.positions import War

CLUBS = "2♣ | 3♣ | 4♣ | 5♣"
DIAMONDS = "2♦ | 3♦ | 4♦ | 5♦"
HEARTS = "2♥ | 3♥ | 4♥ | 5♥"


@pytest.mark.rule("S13", "S14")
def test_a_unit_faces_the_same_position_of_every_enemy_and_a_rear_nothing():
    war = War(CLUBS, DIAMONDS, HEARTS)
    assert [war.targets(f"{n}♣") for n in (2, 3, 4)] == [{f"{n}♦", f"{n}♥"} for n in (2, 3, 4)]
    assert war.refused(pb.PlanAttack(lead=war["5♣"])) == "BAD_TARGET"


@pytest.mark.rule("S14")
def test_a_released_rear_and_every_enemy_unit_but_a_held_rear_reach_each_other():
    war = War("- | 3♣ | 4♣ | 5♣ K♦", DIAMONDS, "2♥ | - | 4♥ | 5♥ K♦")
    assert war.targets("5♣") == {"2♦", "3♦", "4♦", "2♥", "4♥", "5♥"}
    assert war.targets("3♣") == {"3♦", "5♥"}
    war.end_rounds()
    assert war.targets("2♦") == {"2♥", "5♣", "5♥"}
    assert "5♦" not in war.leads


@pytest.mark.rule("S15")
def test_a_last_unit_and_a_shot_reach_everything():
    everything = {"2♦", "3♦", "4♦", "5♦"}
    assert War("- | 3♣ | - | -", DIAMONDS).targets("3♣") == everything
    assert War("| | | 5♣ A♥", DIAMONDS).targets("5♣", shooting="A♥") == everything


@pytest.mark.rule("S16")
def test_a_unit_has_one_action_and_a_joint_attack_uses_that_of_each():
    war = War("8♣ 7♣ 9♦ | 6♥ 9♠ | 10♦", "2♦")
    war.attack("8♣ 7♣ 6♥", "2♦")
    assert war.leads == {"10♦"}
    assert war.refused(pb.PlanAttack(lead=war["9♦"])) == "NO_ACTION"
    war.end_rounds(2)
    assert "6♥" in war.leads


@pytest.mark.rule("S8", "S16")
def test_clubs_of_two_units_attack_together_what_both_reach():
    war = War("6♣ | - | | 7♣", DIAMONDS)
    assert war.targets("7♣ 6♣") == {"2♦"}
    war.attack("7♣ 6♣", "2♦")
    assert war.leads == set()


@pytest.mark.rule("S16", "S24")
def test_a_card_that_changes_units_does_not_act_twice():
    war = War("Q♣ 9♦ | 8♦", "2♦ | 3♦")
    war.attack("9♦", "2♦")
    war.do(pb.ExchangeCards(queen=war["Q♣"], cards=[war["9♦"], war["8♦"]]))
    assert war.leads == set()


@pytest.mark.rule("S17")
def test_in_the_long_variant_every_card_acts_in_order():
    war = War("9♦ 8♣ 7♣ A♦ | 9♥ 8♥ 7♥ | 6♠", "2♦ 3♦ 4♦ 5♦ | 2♥", long_variant=True)
    war.attack("9♦", "2♦")
    assert war.refused(pb.PlanAttack(lead=war["9♦"])) == "NO_ACTION"
    war.attack("9♥", "3♦")
    war.plan("8♣")
    assert war.refused(pb.DeclareAttack(target=war["4♦"])) == "OUT_OF_ORDER"
    war.do(pb.DropPlan())
    war.attack("8♣ 8♥", "4♦")
    war.attack("7♣", "5♦", shooting="A♦")
    assert war.refused(pb.PlanAttack(lead=war["7♥"])) == "OUT_OF_ORDER"
    war.look("6♠", "2♥")
    assert war.dead == {"2♦", "3♦", "4♦", "5♦", "6♠"}


def test_a_plan_is_secret_free_to_drop_and_does_not_restart_the_clock():
    war = War("9♦ | 6♥", "2♦", turn_seconds=10)
    before = war.view(2)
    war.wait(6)
    for action in (pb.PlanAttack(lead=war["9♦"]), pb.JoinAttack(card=war["6♥"]), pb.DropPlan()):
        war.do(action)
        assert (war.seen_by(2), war.view(2)) == ([pb.PlanChanged(seat=1)], before)
    assert war.refused(pb.DeclareAttack(target=war["2♦"])) == "NO_PLAN"
    war.plan("9♦")
    assert war.refused(pb.ProposeStop()) == "PLAN_OPEN"
    assert war.wait(4).one(pb.RoundStarted).seat == 2


def test_planning_cannot_go_on_for_ever():
    war = War("9♦", "2♦")
    for _ in range(MAX_SECRET_STEPS // 2):
        war.targets("9♦")
    assert war.refused(pb.PlanAttack(lead=war["9♦"])) == "STEP_LIMIT"
    war.end_rounds(2)
    assert war.leads == {"9♦"}


def test_a_late_answer_does_not_land_on_the_second_part_of_a_split():
    war = War("9♣", "4♦ 5♥")
    war.split("9♣", "4♦", 4, "5♥")
    seen = war.seq
    war.do(pb.Pass())
    assert war.refusal(2, pb.Pass(), seen=seen) == "NOT_SEEN"


@pytest.mark.rule("S31")
@pytest.mark.parametrize(
    ("environment", "draws"),
    [
        (pb.ENVIRONMENT_OFF, [0, 0, 0, 0]),
        (pb.ENVIRONMENT_UNSPECIFIED, [0, 1, 0, 1]),
        (pb.ENVIRONMENT_EACH_ROUND, [1, 1, 1, 1]),
    ],
)
def test_when_environment_cards_are_drawn(environment, draws):
    war = War("", "", environment=environment)
    assert [len(war.end_rounds().of(pb.EnvironmentDrawn)) for _ in draws] == draws


@pytest.mark.rule("S31")
def test_a_card_holds_until_the_next_and_an_empty_deck_is_reshuffled():
    war = War("", "", environment=pb.ENVIRONMENT_EACH_TURN)
    with war.given() as state:
        state.deck, state.drawn = parse_cards("J♥"), parse_cards("2♥")
    war.end_rounds(3)
    assert (card_name(war.view(1).environment), war.view(1).effect) == ("J♥", pb.EFFECT_FOG)
    assert war.end_rounds().one(pb.DeckShuffled).count == 2
    assert war.view(1).deck_size == 1


@pytest.mark.rule("S32")
@pytest.mark.parametrize(
    ("under", "strengths"),
    [
        ("2♥", [5, 8, 6, 10, 5, 3]),
        ("3♥", [5, 8, 6, 10, 5, 3]),
        ("8♥", [1, 3, 4, 8, 5, 3]),
        ("10♥", [1, 3, 4, 8, 5, 3]),
        ("Joker", [10, 7, 6, 10, 5, 9]),
        ("K♥", [2, 5, 6, 10, 5, 3]),
    ],
)
def test_rally_fatigue_and_eclipse(under, strengths):
    cards = "2♥ 5♥ 6♥ Q♥ A♥ 3♦"
    war = War(cards, "", under=under)
    assert [war.card(name, 1).strength for name in cards.split()] == strengths


@pytest.mark.rule("S32")
def test_the_environment_decides_a_fight():
    war = War("2♦", "9♥", under="Joker")
    war.attack("2♦", "9♥")
    assert war.dead == {"9♥"}


@pytest.mark.rule("S32", "S15")
def test_fog_shortens_spells_and_shots():
    war = War("6♥ | 7♣ A♠ | | 8♥", DIAMONDS, under="J♠")
    assert war.targets("6♥") == {"2♦"}
    assert war.targets("7♣", shooting="A♠") == {"3♦"}
    assert "8♥" not in war.leads
    war.plan("7♣")
    assert war.legal(1, pb.JoinAttack) == []


@pytest.mark.rule("S32")
def test_manoeuvres_allow_one_exchange_with_no_queen():
    war = War("2♣ | 3♣", "", under="Q♠")
    exchange = pb.ExchangeCards(cards=[war["3♣"], war["2♣"]])
    war.do(exchange)
    assert war.refused(exchange) == "WRONG_CARD"
    assert War("2♣ | 3♣", "").refused(exchange) == "WRONG_CARD"


@pytest.mark.rule("S32")
def test_open_ground_releases_every_rear():
    war = War(CLUBS, DIAMONDS, under="K♠")
    assert war.targets("5♣") == {"2♦", "3♦", "4♦", "5♦"}
    assert war.targets("2♣") == {"2♦", "5♦"}


@pytest.mark.rule("S32")
def test_a_storm_silences_ballistas():
    war = War("7♣ A♥", "2♦ A♦", under="A♠")
    assert war.refused(pb.PlanAttack(lead=war["7♣"], ballista=war["A♥"])) == "WRONG_CARD"
    war.declare("7♣", "2♦")
    assert war.refused(pb.Hide(ballista=war["A♦"])) == "WRONG_CARD"
