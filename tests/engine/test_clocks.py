"""The match clock, its deadlines, and pauses."""

import pytest

from tablefold.engine.present.position import legal_for, whole_update
from tablefold.engine.referee.timers import next_due
from tests.support.sitting import START, Sitting, fails_with
from tests.support.snatch import Grab, Peek, Roll


def deadlines(sitting):
    prompts = whole_update(sitting.match, 1).prompts
    return [prompt.deadline_micros for prompt in prompts]


@pytest.mark.rule("C3")
def test_with_no_turn_clock_a_seat_is_waited_for_but_a_games_own_timer_runs():
    sitting = Sitting()
    assert (next_due(sitting.match), deadlines(sitting)) == (None, [0])
    rolled = sitting.wait(10**9).act(1, Roll()).accepted.seq
    assert sitting.wait(1_999.999).seq == rolled
    assert sitting.wait(0.001).kinds_after(rolled) == "TIMEOUT"


@pytest.mark.rule("C3")
def test_a_seat_that_runs_out_its_turn_clock_is_given_the_default():
    sitting = Sitting(turn_seconds=10)
    assert deadlines(sitting) == [START + 10_000_000]
    assert sitting.wait(9_999.999).state.prize == 0
    assert sitting.wait(0.001).state.prize
    assert sitting.event(5, 0).text.startswith("Time runs out for P1. Rolled")
    sitting.assert_sound()


def test_other_events_do_not_restart_a_prompts_clock():
    sitting = Sitting(turn_seconds=10).wait(6_000)
    sitting.act(1, Peek())
    sitting.talk(1, "thinking")
    assert deadlines(sitting) == [START + 10_000_000]


def test_an_overdue_deadline_fires_before_a_later_move_though_no_timer_woke():
    sitting = Sitting()
    rolled = sitting.act(1, Roll()).accepted.seq
    sitting.now += 2_500_000
    lost = sitting.act(2, Grab(), seen=rolled).race_lost
    assert sitting.kinds_after(rolled) == "TIMEOUT RACE_LOST"
    assert (lost.winning_seq, lost.winning_seat, lost.margin_micros) == (rolled + 1, 0, 500_000)
    sitting.assert_sound()


def test_after_an_outage_the_next_prompt_gets_its_whole_time():
    sitting = Sitting(turn_seconds=10)
    sitting.now += 3_600_000_000
    sitting.act(2, Peek())
    assert sitting.kinds_after(4) == "TIMEOUT ACTION"
    assert deadlines(sitting) == [sitting.now + 2_000_000]


@pytest.mark.parametrize(("has_rolled", "left_ms"), [(False, 9_500), (True, 1_500)])
def test_a_pause_stops_every_deadline(has_rolled, left_ms):
    sitting = Sitting(turn_seconds=10)
    if has_rolled:
        sitting.act(1, Roll())
    sitting.wait(500).order("pause")
    assert (next_due(sitting.match), deadlines(sitting)) == (None, [0])
    sitting.wait(10**7).talk(2, "back soon")
    resumed = sitting.wait(10**7).order("resume").accepted.seq
    assert deadlines(sitting) == [sitting.now + left_ms * 1000]
    assert sitting.wait(left_ms - 0.001).seq == resumed
    assert sitting.wait(0.001).kinds_after(resumed) == "TIMEOUT"
    sitting.assert_sound()


def test_a_paused_match_takes_no_action():
    sitting = Sitting()
    with fails_with("WRONG_STATUS", "is being played"):
        sitting.order("resume")
    sitting.order("pause")
    assert sitting.act(1, Roll()).refused.reason == "PAUSED"
    assert legal_for(sitting.match, 1) == []
    with fails_with("WRONG_STATUS", "is paused"):
        sitting.order("pause")


@pytest.mark.rule("C4")
def test_a_resignation_that_ends_a_paused_match_lets_it_close():
    sitting = Sitting()
    sitting.order("pause")
    sitting.resign(1)
    assert sitting.wait(1_000).status == "CLOSED"
    sitting.assert_sound()


def test_neither_clock_runs_backwards_when_a_servers_time_does():
    sitting = Sitting().wait(1_000)
    for step in (0, -900_000, 400_000, 600_000):
        sitting.now += step
        sitting.act(1, Peek())
    times = [(record.time_micros - START, record.clock_micros) for record in sitting.records[4:]]
    assert times == [(1_000_000, 1_000_000)] * 3 + [(1_100_000, 1_100_000)]
    sitting.assert_sound()
