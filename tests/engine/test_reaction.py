"""Reaction arbitration: the fastest reflex wins, not the shortest cable."""

import pytest

from tablefold.api.v1 import match_pb2
from tablefold.engine import SPECTATOR
from tests.support.sitting import GRACE_MS, REACTION, Sitting, fails_with
from tests.support.snatch import Config, Grab, Peek, Roll

ROLLED = 6


def rolled(arbitration=REACTION, **more):
    """Three seats, and a prize that event `ROLLED` has just put on the table."""
    sitting = Sitting(players=3, arbitration=arbitration, **more)
    assert sitting.act(1, Roll()).accepted.seq == ROLLED
    return sitting


def winner(sitting):
    [seat] = (seat for seat, score in sitting.wait(1_000).state.scores.items() if score)
    sitting.assert_sound()
    return seat


@pytest.mark.parametrize(
    ("arbitration", "seat"), [(REACTION, 3), (match_pb2.ARBITRATION_ARRIVAL, 2)]
)
def test_a_quicker_hand_on_a_longer_cable(arbitration, seat):
    sitting = rolled(arbitration)
    sitting.wait(310).act(2, Grab(), seen=ROLLED, reacted=300)
    sitting.wait(70).act(3, Grab(), seen=ROLLED, reacted=270)
    assert winner(sitting) == seat


def test_claims_are_decided_in_order_of_their_moments_and_margins_are_between_those():
    sitting = rolled().wait(300)
    claims = [
        sitting.wait(10).act(s, Grab(), reacted=ms) for s, ms in ((1, 290), (2, 250), (3, 260))
    ]
    sitting.wait(130)
    assert sitting.kinds_after(ROLLED) == "CLAIM CLAIM CLAIM ACTION RACE_LOST RACE_LOST"
    assert [record.claim_seq for record in sitting.records[-3:]] == [
        claims[1],
        claims[2],
        claims[0],
    ]
    first, second, third = map(sitting.verdict, claims)
    assert (first.race_lost.margin_micros, third.race_lost.margin_micros) == (40_000, 10_000)
    assert first.race_lost.winning_seq == second.accepted.seq == ROLLED + 4


def test_equal_moments_go_by_arrival():
    sitting = rolled().wait(300)
    for seat in (3, 2):
        sitting.wait(1).act(seat, Grab(), reacted=280)
    assert winner(sitting) == 3


@pytest.mark.parametrize("lag_ms", [150, 40])
@pytest.mark.parametrize(("beyond_ms", "seat"), [(-0.001, 3), (0, 2), (0.001, 2)])
def test_a_liar_gains_at_most_the_lag(lag_ms, beyond_ms, seat):
    sitting = rolled(max_lag_seconds=lag_ms / 1000)
    sitting.wait(320).act(2, Grab(), seen=ROLLED, reacted=300)
    sitting.wait(lag_ms - 20 + beyond_ms).act(3, Grab(), seen=ROLLED, reacted=0)
    assert winner(sitting) == seat


@pytest.mark.parametrize(("reacted", "backdated_ms"), [(None, 0), (0, 150), (260, 40), (2**54, 0)])
def test_a_moment_is_kept_within_the_lag_before_its_arrival(reacted, backdated_ms):
    sitting = rolled().wait(300)
    sitting.act(2, Grab(), reacted=reacted)
    assert sitting.match.last.backdated_micros == backdated_ms * 1000


def test_only_a_contested_action_is_backdated_or_opens_a_window():
    sitting = rolled().wait(300)
    assert sitting.act(2, Peek(), reacted=0).HasField("accepted")
    sitting.act(3, Grab(), seen=ROLLED)
    queued = sitting.wait(10).act(2, Peek(), reacted=0)
    assert sitting.records[queued - 1].backdated_micros == 0
    assert sitting.wait(140).kinds_after(ROLLED) == "ACTION CLAIM CLAIM ACTION ACTION"


def test_claims_and_verdicts_are_held_back_until_the_window_closes():
    sitting = rolled().wait(300)
    claim = sitting.act(2, Grab(), reacted=250)
    sitting.wait(100).talk(3, "mine")
    sitting.wait(49.999)
    assert (sitting.match.released_seq, sitting.verdict(claim)) == (ROLLED, None)
    assert sitting.state.prize
    sitting.wait(0.001)
    assert sitting.match.released_seq == sitting.seq == ROLLED + 4
    assert sitting.verdict(claim).HasField("accepted")
    told = sitting.event(claim, SPECTATOR)
    assert (told.text, told.HasField("move"), len(told.facts)) == ("P2 makes a claim.", False, 0)


@pytest.mark.parametrize(("reacted", "scores"), [(1_999.999, True), (2_000, False)])
def test_a_claim_from_just_before_a_deadline_beats_it(reacted, scores):
    sitting = rolled().wait(2_149)
    claim = sitting.act(2, Grab(), reacted=reacted)
    sitting.wait(150)
    assert sitting.verdict(claim).HasField("accepted") == scores
    assert sitting.kinds_after(claim) == ("ACTION" if scores else "TIMEOUT RACE_LOST")
    sitting.assert_sound()


def test_a_deadline_waits_for_the_lag_and_no_longer():
    sitting = rolled()
    assert sitting.wait(2_149.999).seq == ROLLED
    assert sitting.wait(0.001).act(2, Grab(), seen=ROLLED, reacted=0).HasField("race_lost")
    assert sitting.kinds_after(ROLLED) == "TIMEOUT RACE_LOST"


def test_an_ordinary_move_gains_no_time_from_a_deadline_that_is_held():
    sitting = Sitting(arbitration=REACTION, turn_seconds=1).wait(1_050)
    claim = sitting.act(1, Roll(), reacted=0)
    assert sitting.wait(150).kinds_after(claim) == "TIMEOUT VOID"
    assert sitting.verdict(claim).refused.reason == "NOT_ASKED"
    assert [len(sitting.event(sitting.seq, viewer).facts) for viewer in (1, 2)] == [1, 0]
    sitting.assert_sound()


def test_a_retry_of_a_claim_waits_with_it_and_gets_its_verdict():
    sitting = rolled().wait(300)

    def grab(seat):
        return sitting.act(seat, Grab(), seen=ROLLED, reacted=200 + seat, request_id="a")

    claims = [grab(2), grab(3)]
    assert [grab(2), grab(3)] == claims
    sitting.wait(150)
    won, lost = grab(2), grab(3)
    assert (won.duplicate, lost.duplicate) == (True, True)
    assert lost.race_lost.winning_seq == won.accepted.seq
    assert sitting.kinds_after(ROLLED) == "CLAIM CLAIM ACTION RACE_LOST"


def test_a_seat_that_claims_thrice_is_logged_as_losing_once():
    sitting = rolled().wait(300)
    *_, last = [sitting.act(2, Grab()) for _ in range(3)]
    assert sitting.wait(150).kinds_after(last) == "ACTION RACE_LOST VOID"
    assert sitting.verdict(last).race_lost.winning_seq == last + 1
    sitting.assert_sound()


def test_a_refusal_opens_no_window_and_joins_none():
    sitting = Sitting(arbitration=REACTION)
    assert sitting.act(2, Grab(), reacted=0).refused.reason == "NO_PRIZE"
    sitting.act(1, Roll())
    sitting.act(1, Grab())
    assert sitting.act(2, Roll()).refused.reason == "NOT_ASKED"
    with fails_with("WRONG_STATUS"):
        sitting.order("resume")
    assert sitting.kinds_after(4) == "ACTION CLAIM"


def test_a_pause_takes_its_place_among_the_claims():
    sitting = rolled().wait(300)
    first = sitting.act(1, Grab(), reacted=295)
    pause = sitting.wait(10).order("pause")
    earlier = sitting.wait(10).act(2, Grab(), reacted=290)
    later = sitting.wait(10).act(3, Peek())
    assert sitting.wait(120).kinds_after(later) == "ACTION RACE_LOST PAUSED VOID"
    verdicts = [sitting.verdict(seq).WhichOneof("verdict") for seq in (earlier, first, pause)]
    assert verdicts == ["accepted", "race_lost", "accepted"]
    assert sitting.verdict(later).refused.reason == "PAUSED"
    assert (sitting.wait(10**7).status, sitting.match.released_seq) == ("PAUSED", sitting.seq)
    assert sitting.order("resume").HasField("accepted")
    sitting.assert_sound()


def test_claims_that_outlast_the_match_are_each_answered():
    sitting = rolled(config=Config(rounds=1)).wait(300)
    sitting.act(1, Grab())
    late = [sitting.act(2, Grab()), sitting.resign(3), sitting.order("abort")]
    sitting.wait(150)
    verdicts = [sitting.verdict(seq).WhichOneof("verdict") for seq in late]
    assert verdicts == ["race_lost", "refused", "error"]
    assert sitting.wait(GRACE_MS + 149).status == "ENDED"
    sitting.assert_sound()


def test_a_leave_that_is_sent_again_in_a_window_is_one_claim():
    sitting = rolled()
    sitting.act(2, Grab())
    assert sitting.leave(3) == sitting.leave(3) == ROLLED + 2
    assert sitting.wait(200).kinds_after(ROLLED) == "CLAIM CLAIM ACTION RESIGNED"
    sitting.assert_sound()
