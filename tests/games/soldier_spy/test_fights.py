import pytest

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import SUIT_DIAMONDS, SUIT_HEARTS, SUIT_SPADES
from tablefold.engine import SPECTATOR
from tablefold.engine.kit import card_name
from tests.games.soldier_spy.positions import FRONT, War


@pytest.mark.rule("S7")
def test_strengths_and_suits():
    war = War("7♦ J♥ A♠", "")
    cards = [war.card(name, 1) for name in ("7♦", "J♥", "A♠")]
    assert [(c.strength, c.suit) for c in cards] == [(7, SUIT_DIAMONDS), (10, SUIT_HEARTS), (5, 0)]


@pytest.mark.rule("S8", "S19")
def test_worked_example_1_two_clubs_and_their_target_all_die():
    war = War("4♣ 5♣", "8♦")
    war.attack("4♣ 5♣", "8♦")
    assert war.dead == {"4♣", "5♣", "8♦"}


@pytest.mark.rule("S19")
@pytest.mark.parametrize(
    ("attackers", "dead"),
    [("7♦", {"7♦"}), ("8♣", {"8♦"}), ("9♥", {"8♦"}), ("2♥", {"2♥"}), ("8♣ 2♥", {"2♥", "8♦"})],
)
def test_the_weaker_attacker_dies_and_an_equal_one_kills(attackers, dead):
    war = War("7♦ 8♣ | 9♥ 2♥", "8♦")
    war.attack(attackers, "8♦")
    assert war.dead == dead


@pytest.mark.rule("S8")
@pytest.mark.parametrize(
    ("share", "dead"), [(4, {"4♦", "5♥"}), (1, {"9♣", "5♥"}), (8, {"4♦", "9♣"})]
)
def test_a_split_is_two_attacks_even_if_the_first_kills_the_club(share, dead):
    war = War("9♣", "4♦ 5♥")
    declared = war.split("9♣", "4♦", share, "5♥").of(pb.AttackDeclared)
    assert [fact.share for fact in declared] == [share, 9 - share]
    for _ in declared:
        assert war.asked == [(2, "ANSWER_ATTACK")]
        war.do(pb.Pass())
    assert war.dead == dead


@pytest.mark.rule("S8")
def test_a_split_needs_a_lone_club_two_targets_and_a_share_for_each():
    war = War("9♣ 2♣ | 3♥", "4♦ 5♥")
    war.plan("9♣")
    for share in (0, 9):
        assert war.refused(pb.SplitAttack(target=war["4♦"], share=share)) == "BAD_VALUE"
    war.do(pb.SplitAttack(target=war["4♦"], share=4))
    assert war.refused(pb.DeclareAttack(target=war["4♦"])) == "BAD_TARGET"
    assert war.refused(pb.JoinAttack(card=war["3♥"])) == "WRONG_CARD"
    war.do(pb.DropPlan())
    war.plan("9♣ 2♣")
    assert war.refused(pb.SplitAttack(target=war["4♦"], share=4)) == "WRONG_CARD"


@pytest.mark.rule("S8", "S21")
def test_the_second_part_of_a_split_falls_if_its_target_died_in_the_first():
    war = War("9♣", "4♥ A♥")
    war.split("9♣", "4♥", 6, "A♥")
    war.do(pb.Hide(ballista=war["A♥"]))
    war.do(pb.Pass())
    assert war.do(pb.Pass()).of(pb.AttackCancelled)
    assert (war.dead, war.asked) == ({"A♥"}, [(1, "PLAY_ROUND")])


@pytest.mark.rule("S9")
def test_two_diamonds_never_attack_one_card_by_hand_in_a_round():
    war = War("2♦ 3♦ A♠", "9♥ 8♥", long_variant=True)
    war.plan("2♦")
    assert war.refused(pb.JoinAttack(card=war["3♦"])) == "WRONG_CARD"
    war.do(pb.DropPlan())
    war.attack("2♦", "9♥")
    assert war.targets("3♦") == {"8♥"}
    assert war.targets("3♦", shooting="A♠") == {"9♥", "8♥"}
    war.end_rounds(2)
    assert war.targets("3♦") == {"9♥", "8♥"}


@pytest.mark.rule("S10")
def test_a_spell_reaches_any_enemy_but_joins_nothing_on_the_facing_unit():
    war = War("5♥ 9♦ | 6♥", "2♦ | 3♦ | 4♦ | 5♦")
    assert war.targets("5♥") == {"2♦", "3♦", "4♦", "5♦"}
    assert war.targets("5♥ 6♥") == war.targets("6♥ 5♥") == {"4♦", "5♦"}
    assert war.targets("9♦ 6♥") == {"2♦"}
    war.plan("9♦")
    assert war.refused(pb.JoinAttack(card=war["5♥"])) == "WRONG_CARD"


@pytest.mark.rule("S10")
def test_without_strict_facing_a_heart_may_lead_others_at_the_facing_unit():
    war = War("5♥ | 6♥", "2♦ | 3♦ | 4♦ | 5♦", strict_facing=False)
    assert war.targets("5♥ 6♥") == {"2♦", "4♦", "5♦"}


@pytest.mark.rule("S10")
@pytest.mark.parametrize("strict", [True, False])
@pytest.mark.parametrize(("first", "second"), [("3♦", "5♥"), ("6♥", "5♥"), ("5♥", "6♥")])
def test_a_facing_heart_shares_its_target_with_no_card_before_or_after_it(first, second, strict):
    war = War("5♥ 3♦ | 6♥", "9♦ 8♦", long_variant=True, strict_facing=strict)
    war.attack(first, "9♦")
    assert war.targets(second) == ({"8♦"} if strict else {"8♦", "9♦"})
    war.end_rounds(2)
    assert war.targets(second) == {"8♦", "9♦"}


@pytest.mark.rule("S10", "S11", "S26")
def test_the_facing_rule_binds_neither_a_hearts_shot_nor_a_look():
    war = War("5♥ A♣ 4♥ | 2♠ | 3♦ A♦ | 2♥", "9♦ 8♦", long_variant=True)
    war.attack("2♥", "8♦")
    war.attack("4♥", "9♦")
    assert war.targets("5♥", shooting="A♣") == war.targets("3♦", shooting="A♦") == {"8♦"}
    assert war.look("2♠", "9♦").one(pb.CardSeen)


@pytest.mark.rule("S11", "S20", "S26")
@pytest.mark.parametrize(
    ("ours", "theirs", "shooting"), [("6♠", "5♣", None), ("6♣", "5♠", None), ("6♣", "5♠", "A♥")]
)
def test_spades_and_clubs_fight_by_strength(ours, theirs, shooting):
    war = War(f"{ours} A♥", theirs)
    assert war.attack(ours, theirs, shooting).of(pb.FightResolved)
    assert war.dead == {theirs}


@pytest.mark.rule("S11", "S16")
def test_a_spade_is_given_up_for_a_look_that_nobody_else_gets():
    war = War("2♠ 9♦ | 3♠", "| | | 7♥ 4♣", "")
    war.look("2♠", "7♥")
    assert war.dead == {"2♠"}
    assert "9♦" not in war.leads
    assert "7♥" in war.text(1) and "7♥" not in war.text(3)
    war.do(pb.PlanLook(spade=war["3♠"]))
    assert war.refused(pb.Look(target=war["4♣"])) == "BAD_TARGET"
    war.end_rounds(3)
    assert [war.card("7♥", v).HasField("card") for v in (1, 3, SPECTATOR)] == [True, False, False]


@pytest.mark.rule("S12")
def test_a_card_is_shown_in_a_fight_then_face_down_and_remembered():
    war = War("2♦", "9♥")
    shown = war.attack("2♦", "9♥").of(pb.CardShown)
    assert {card_name(fact.card.card) for fact in shown} == {"2♦", "9♥"}
    war.end_rounds(2)
    seen = war.card("9♥", SPECTATOR)
    assert (card_name(seen.card), seen.face_up) == ("9♥", False)


@pytest.mark.rule("S18")
def test_declaring_shows_suits_but_no_ranks_and_the_defender_always_answers():
    war = War("9♦ | 6♥", "2♣")
    war.declare("9♦ 6♥", "2♣")
    attackers = war.seen_by(2).one(pb.AttackDeclared).attackers
    assert [(a.suit, a.card.rank) for a in attackers] == [(SUIT_DIAMONDS, 0), (SUIT_HEARTS, 0)]
    assert war.legal(2) == [pb.Pass()]
    assert war.refusal(1, pb.EndRound()) == "NOT_ASKED"


@pytest.mark.rule("S20")
def test_worked_example_2_a_tied_duel_goes_to_the_spade():
    war = War("9♠", "3♥")
    war.attack("9♠", "3♥")
    assert war.asked == [(2, "WAGER")]
    assert not war.card("3♥", 1).HasField("card") and not war.card("9♠", 2).HasField("card")
    assert war.wager(4, 8).one(pb.DuelResolved).difference == 6
    assert war.dead == {"3♥"}


@pytest.mark.rule("S20")
@pytest.mark.parametrize(
    ("ours", "theirs", "wagers", "dead"),
    [
        ("9♠", "3♥", (6, 7), "9♠"),
        ("3♦", "9♠", (4, 8), "3♦"),
        ("3♦", "9♠", (4, 7), "9♠"),
        ("3♥", "9♠", (4, 7), "9♠"),
        ("3♠", "9♠", (4, 8), "9♠"),
    ],
)
def test_the_closer_wager_wins_and_ties_favour_the_spade_then_the_attacker(
    ours, theirs, wagers, dead
):
    war = War(ours, theirs)
    war.attack(ours, theirs)
    war.wager(*wagers)
    assert war.dead == {dead}


@pytest.mark.rule("S20")
@pytest.mark.parametrize("form", [pb.WAGERS_UNSPECIFIED, pb.WAGERS_SEALED])
@pytest.mark.parametrize(("ours", "theirs"), [("9♠", "3♥"), ("3♥", "9♠")])
def test_equal_wagers_go_to_the_spade(ours, theirs, form):
    war = War(ours, theirs, wagers=form)
    war.attack(ours, theirs)
    war.wager(6, 6)
    assert war.dead == {"3♥"}


@pytest.mark.rule("S20", "C5")
def test_a_sealed_wager_is_the_defenders_secret_until_both_are_made():
    low, high = (War("9♠", "3♥", "", wagers=pb.WAGERS_SEALED) for _ in range(2))
    for war, difference in ((low, 0), (high, 7)):
        war.attack("9♠", "3♥")
        war.do(pb.Wager(difference=difference))
        assert war.text(2) == f"Seat 2 seals a wager of {difference}."
        assert war.view(2).attacks[0].sealed_wager == difference
    for viewer in (1, 3, SPECTATOR):
        assert low.seen_by(viewer) == high.seen_by(viewer) == [pb.WagerSealed(seat=2)]
        assert low.view(viewer) == high.view(viewer)
    assert low.legal(1) == high.legal(1)
    high.do(pb.Wager(difference=4))
    shown = high.seen_by(SPECTATOR).of(pb.WagerMade)
    assert [(each.seat, each.difference) for each in shown] == [(2, 7), (1, 4)]
    low.do(pb.Wager(difference=4))
    assert (low.dead, high.dead) == ({"3♥"}, {"9♠"})


@pytest.mark.rule("S20", "C3")
def test_distinct_wagers_are_0_to_8_not_repeated_and_lowest_by_default():
    war = War("9♠", "3♥", turn_seconds=10, wagers=pb.WAGERS_DISTINCT)
    war.attack("9♠", "3♥")
    assert war.refused(pb.Wager(difference=9)) == "BAD_VALUE"
    assert war.wait(10).one(pb.WagerMade) == pb.WagerMade(seat=2, difference=0)
    assert war.refused(pb.Wager(difference=0)) == "BAD_VALUE"
    assert war.wait(10).one(pb.WagerMade) == pb.WagerMade(seat=1, difference=1)


@pytest.mark.rule("S20", "S32", "S33")
def test_a_duel_has_no_modifiers_and_joined_hearts_are_spent_for_nothing():
    war = War("2♦ A♥ | 4♥", "J♠", under="3♦", underdogs=True)
    war.attack("2♦ 4♥", "J♠", shooting="A♥")
    assert war.wager(8, 7).one(pb.DuelResolved).difference == 8
    assert war.dead == {"2♦"}
    assert "4♥" not in war.leads


@pytest.mark.rule("S20")
def test_hearts_add_to_clubs_against_a_spade():
    war = War("5♣ | 4♥", "9♠")
    assert war.attack("5♣ 4♥", "9♠").one(pb.FightResolved).attack_strength == 9
    assert "9♠" in war.dead


@pytest.mark.rule("S20", "C5")
def test_nothing_says_that_it_is_a_duel_until_the_defender_has_answered():
    duel, fight = War("9♦", "3♠"), War("9♦", "3♥")
    for action in (pb.PlanAttack(lead=duel["9♦"]), pb.DeclareAttack(target=duel["3♠"])):
        assert duel.legal(1) == fight.legal(1)
        assert duel.do(action) == fight.do(action)
        assert (duel.view(1), duel.asked) == (fight.view(1), fight.asked)
    assert duel.do(pb.Pass()).of(pb.DuelStarted)
    assert (duel.card("3♠", 1).suit, duel.card("3♠", 1).strength) == (SUIT_SPADES, 0)


@pytest.mark.rule("S21")
def test_the_dead_lie_shown_and_untouchable_until_the_round_ends():
    war = War("9♦ | 8♥", "2♦ | 3♦")
    war.attack("9♦", "2♦")
    assert war.card("2♦", SPECTATOR).face_up
    assert war.targets("8♥") == {"3♦"}
    facts = war.end_rounds()
    assert facts.one(pb.UnitDestroyed).unit == pb.Unit(seat=2, position=FRONT)
    assert [card_name(card) for card in war.view(1).cleared] == ["2♦"]


@pytest.mark.rule("S33")
@pytest.mark.parametrize(
    ("underdogs", "ours", "theirs", "dead"),
    [
        (True, "2♦", "Q♥", "Q♥"),
        (True, "3♣", "J♠", "J♠"),
        (True, "4♦", "Q♥", "4♦"),
        (True, "2♦", "10♥", "2♦"),
        (False, "2♦", "Q♥", "2♦"),
    ],
)
def test_underdogs_match_face_cards(underdogs, ours, theirs, dead):
    war = War(ours, theirs, underdogs=underdogs)
    war.attack(ours, theirs)
    assert war.dead == {dead}
