import pytest

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tests.games.soldier_spy.positions import War

ALONE = " | - | - | -"


@pytest.mark.rule("S34", "S35")
def test_the_last_with_a_face_card_wins_at_the_clearing_and_the_count_ranks_the_rest():
    war = War("J♦" + ALONE, "Q♥ 2♦" + ALONE, "9♦ 8♦ A♦" + ALONE)
    war.attack("J♦", "Q♥")
    assert war.outcome is None
    war.end_rounds()
    assert war.outcome.reason == "LAST_COMMANDER"
    assert (war.ranks, war.scores) == ({1: 1, 2: 3, 3: 2}, {1: 10, 2: 2, 3: 22})


@pytest.mark.rule("S34")
def test_a_player_with_no_face_card_still_acts():
    war = War("10♦" + ALONE, "Q♥" + ALONE, "J♥" + ALONE)
    war.attack("10♦", "Q♥")
    war.end_rounds()
    assert war.ranks == {1: 2, 2: 3, 3: 1}


@pytest.mark.rule("S34")
def test_with_no_face_card_left_the_cards_are_counted():
    war = War("J♣ 4♣ 3♦" + ALONE, "Q♥ 9♦" + ALONE, under="8♣")
    war.attack("J♣ 4♣", "Q♥")
    war.end_rounds()
    assert (war.outcome.reason, war.ranks) == ("NO_COMMANDERS", {1: 2, 2: 1})


@pytest.mark.rule("S35", "S32")
def test_the_time_limit_cancels_a_duel_and_counts_plain_strengths():
    armies = "J♠" + ALONE, "Q♥ 2♦" + ALONE, "9♦ 8♦" + ALONE
    war = War(*armies, under="Joker", time_limit_seconds=100)
    war.wait(60)
    war.attack("J♠", "Q♥")
    war.do(pb.Wager(difference=3))
    assert war.wait(39) == []
    assert war.wait(1) == [pb.AttackCancelled(), pb.WarEnded(reason=pb.END_REASON_TIME_LIMIT)]
    assert (war.ranks, war.scores) == ({1: 2, 2: 1, 3: 3}, {1: 10, 2: 12, 3: 17})


@pytest.mark.rule("S36")
@pytest.mark.parametrize(
    ("tie", "reason", "ranks"),
    [(True, "AGREED_TIE", [1, 1, 1, 4]), (False, "AGREED_COUNT", [2, 1, 3, 4])],
)
def test_everyone_with_cards_may_agree_to_stop(tie, reason, ranks):
    war = War("J♠" + ALONE, "Q♥ 2♦" + ALONE, "9♦" + ALONE, "-" + ALONE)
    war.do(pb.ProposeStop(tie=tie))
    assert war.asked == [(2, "ANSWER_STOP"), (3, "ANSWER_STOP")]
    seen = war.seq
    for seat in (3, 2):
        war.act(seat, pb.AnswerStop(accept=True), seen=seen)
    assert (war.outcome.reason, list(war.ranks.values())) == (reason, ranks)


@pytest.mark.rule("S36", "C3")
def test_a_stop_is_proposed_once_a_round_and_declined_by_default():
    war = War("", "", turn_seconds=10)
    war.do(pb.ProposeStop())
    assert war.wait(10) == [pb.StopAnswered(seat=2, accepted=False)]
    assert war.refused(pb.ProposeStop(tie=True)) == "ALREADY_PROPOSED"


@pytest.mark.rule("S36")
def test_three_turns_in_a_row_with_no_death_end_in_a_count():
    war = War("9♦", "2♦ 3♦")
    war.end_rounds(4)
    assert war.view(1).quiet_turns == 2
    war.attack("9♦", "2♦")
    war.end_rounds(7)
    assert war.outcome is None
    war.end_rounds()
    assert (war.outcome.reason, war.ranks) == ("STALEMATE", {1: 1, 2: 2})


@pytest.mark.rule("S36")
def test_a_player_with_no_cards_is_skipped():
    war = War("9♦", "2♦" + ALONE, "")
    war.attack("9♦", "2♦")
    assert war.end_rounds().one(pb.RoundStarted).seat == 3


@pytest.mark.rule("S37")
@pytest.mark.parametrize(("stay", "targets"), [(False, {"3♦"}), (True, {"2♦", "3♦"})])
def test_a_leavers_cards_are_out_of_play_unless_agreed(stay, targets):
    war = War("9♥", "2♦", "3♦", leavers_stay_in_play=stay)
    war.resign(2)
    assert war.targets("9♥") == targets
    assert war.end_rounds().one(pb.RoundStarted).seat == 3


@pytest.mark.rule("S37")
def test_a_leaver_in_play_answers_by_default():
    war = War("9♠", "3♥", "", leavers_stay_in_play=True)
    war.declare("9♠", "3♥")
    assert war.resign(2).one(pb.WagerMade) == pb.WagerMade(seat=2, difference=0)
    war.do(pb.Wager(difference=6))
    assert war.dead == {"3♥"}


@pytest.mark.rule("S37")
@pytest.mark.parametrize("long_variant", [False, True])
def test_an_attack_on_a_leaver_is_cancelled_and_its_actions_returned(long_variant):
    war = War("9♠ A♦ | 4♥", "3♥", "2♦", long_variant=long_variant)
    war.attack("9♠ 4♥", "3♥", shooting="A♦")
    war.do(pb.Wager(difference=1))
    assert war.resign(2).one(pb.AttackCancelled).actions_returned
    assert war.targets("9♠") == war.targets("9♠ 4♥", shooting="A♦") == {"2♦"}


@pytest.mark.rule("S37", "S8")
@pytest.mark.parametrize("leaver", [2, 3])
def test_the_other_part_of_a_split_goes_on_and_keeps_the_action(leaver):
    war = War("9♣", "4♦", "5♦", "")
    war.split("9♣", "4♦", 4, "5♦")
    war.resign(leaver)
    war.do(pb.Pass())
    assert (war.dead, war.leads) == ({"5♦" if leaver == 2 else "4♦"}, set())


@pytest.mark.rule("S37")
def test_a_leavers_own_attack_is_cancelled_and_their_round_is_cleared():
    war = War("9♦ | 8♥", "2♦ 3♦", "")
    war.attack("9♦", "2♦")
    war.declare("8♥", "3♦")
    facts = war.resign(1)
    assert facts.of(pb.AttackCancelled) and len(facts.one(pb.CardsCleared).cards) == 1
    assert (war.dead, war.asked) == (set(), [(2, "PLAY_ROUND")])


@pytest.mark.rule("S37", "S34", "C4")
def test_a_leavers_face_cards_stop_counting_at_once():
    war = War("9♦" + ALONE, "", "", leavers_stay_in_play=True)
    war.resign(3)
    assert (war.outcome.reason, war.ranks) == ("LAST_COMMANDER", {1: 2, 2: 1, 3: 3})


@pytest.mark.rule("C4")
def test_the_last_player_wins_even_with_no_face_card():
    war = War("9♦" + ALONE, "")
    war.resign(2)
    assert (war.outcome.reason, war.ranks) == ("LAST_PLAYER", {1: 1, 2: 2})


@pytest.mark.rule("S36", "S37")
@pytest.mark.parametrize("leaver", [1, 3])
def test_a_proposal_falls_with_its_proposer_and_does_not_wait_for_a_leaver(leaver):
    war = War("", "", "")
    war.do(pb.ProposeStop(tie=True))
    war.act(2, pb.AnswerStop(accept=True))
    war.resign(leaver)
    assert (war.outcome is None, war.asked) == (leaver == 1, [(2, "PLAY_ROUND")] * (leaver == 1))


@pytest.mark.rule("S37", "C4")
@pytest.mark.parametrize("stay", [False, True])
@pytest.mark.parametrize("leaver", [1, 2, 3])
def test_anyone_can_resign_at_each_step_of_an_attack(leaver, stay):
    for moves in range(9):
        war = War("9♠ 2♦ | 4♥", "A♥ 3♦", "", leavers_stay_in_play=stay)
        steps = [pb.PlanAttack(lead=war["9♠"]), pb.JoinAttack(card=war["4♥"])]
        steps += [pb.DeclareAttack(target=war["A♥"]), pb.Pass()]
        steps += [pb.Wager(difference=0), pb.Wager(difference=4), pb.Pass(), pb.Pass()]
        for step in steps[:moves]:
            war.do(step)
        war.resign(leaver)
        while not war.outcome:
            [(seat, kind)] = war.asked
            assert seat != leaver
            war.do(pb.EndRound() if kind == "PLAY_ROUND" else war.legal(seat)[0])
        assert (war.outcome.reason, war.ranks[leaver]) == ("STALEMATE", 3)
