"""An outage stops every clock, and `verify` holds a log to its clocks and its changes of seat."""

import pytest

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.match_pb2 import OUT_OF_TIME_FORFEIT, OUT_OF_TIME_STAND_IN
from tablefold.engine import audit, find_game
from tablefold.engine.match import Match
from tablefold.engine.referee.requests import BY_STAND_IN
from tests.support.sitting import REACTION, Sitting, fails_with, forge
from tests.support.snatch import Config, Grab, Roll

HOUR_MS = 3_600_000


def test_turn_clocks_banks_and_timers_resume_where_they_stood():
    sitting = Sitting(find_game("takeover"), turn_seconds=10, bank_seconds=60)
    sitting.wait(3_000).outage(HOUR_MS).wait(1_000).outage(HOUR_MS + 90_000)
    update = Match(sitting.match).update(0)
    assert [each.deadline_micros - sitting.now for each in update.prompts] == [6e6, 6e6, 296e6]
    assert [each.left_micros for each in update.banks] == [56e6, 56e6]
    assert update.event.text == (
        "No server could take a move for 1 hour and 1 minute, so the clocks stood still."
    )
    seq = sitting.seq
    assert sitting.wait(5_999).seq == seq
    assert sitting.wait(1).kinds_after(seq) == "TIMEOUT"
    sitting.assert_sound()


def test_a_lobby_expires_after_as_much_idle_time_as_without_outages():
    sitting = Sitting(joined=1, keyed={"lobby_micros": 10_000_000})
    sitting.wait(3_000).outage(HOUR_MS).wait(3_000).outage(HOUR_MS)
    assert Match(sitting.match).idle_since_micros == sitting.now - 6_000_000
    assert sitting.wait(3_999).status == "LOBBY"
    assert sitting.wait(1).status == "CLOSED"
    sitting.assert_sound()


def test_a_window_and_a_bots_delay_wait_too():
    sitting = Sitting(joined=1, arbitration=REACTION)
    sitting.order("add_bot")
    sitting.wait(0).act(1, Roll())
    sitting.wait(100).outage(HOUR_MS)
    assert Match(sitting.match).bot_due_micros(2, 800_000) == sitting.now + 700_000
    claim = sitting.act(1, Grab())
    assert sitting.wait(100).outage(HOUR_MS).wait(49).verdict(claim) is None
    assert sitting.wait(1).verdict(claim).HasField("accepted")
    sitting.assert_sound()


def test_a_match_that_counts_outages_logs_none():
    sitting = Sitting(turn_seconds=1, count_outages=True)
    assert not Match(sitting.match).stops_for_outages
    with fails_with("INVALID_REQUEST", "don't stop"):
        sitting.outage(5_000)


def eventful():
    sitting = Sitting(config=Config(rounds=9), bank_seconds=5, out_of_time=OUT_OF_TIME_STAND_IN)
    sitting.wait(1_000).outage(HOUR_MS).wait(4_000)
    sitting.act(1, Grab(), request_id=f"{BY_STAND_IN}1")
    sitting.act(2, Roll())
    sitting.act(1, Grab())
    assert sitting.close().kinds_after(4).startswith("OUTAGE TIMEOUT ACTION ACTION ACTION")
    return sitting


def fill_a_bank(record):
    record.clocks[0].bank_micros += 1


def forgive_a_timeout(record):
    record.clocks[0].timeouts = 0


def run_the_clock_through_it(record):
    record.clock_micros += 1_000


def start_it_before_the_last_event(record):
    record.facts[0].body.Pack(event_pb2.OutageEnded(from_micros=1, until_micros=record.time_micros))


def leave_out_its_times(record):
    del record.facts[:]


def drop_the_last_fact(record):
    del record.facts[-1]


def hide_the_return(record):
    del record.facts[0]


def credit_the_player(record):
    record.command.move.request_id = "mine"


def blame_a_stand_in(record):
    record.command.move.request_id = f"{BY_STAND_IN}2"


@pytest.mark.parametrize(
    ("seq", "tamper", "words"),
    [
        (4, fill_a_bank, "banks"),
        (5, fill_a_bank, "banks"),
        (5, run_the_clock_through_it, "clock_micros"),
        (5, start_it_before_the_last_event, "OutageEnded"),
        (5, leave_out_its_times, "when the outage began"),
        (6, forgive_a_timeout, "timeouts"),
        (6, drop_the_last_fact, "the rules give 3"),
        (7, credit_the_player, "Grabbed"),
        (8, blame_a_stand_in, "No bot is standing in"),
        (9, hide_the_return, "Grabbed"),
    ],
)
def test_a_tampered_log_fails_at_that_event(seq, tamper, words):
    sitting = eventful()
    records = sitting.records
    assert audit(forge(records), games=lambda _: sitting.game).passed
    tamper(records[seq - 1])
    report = audit(forge(records), games=lambda _: sitting.game)
    assert report.bad_seq == seq and words in report.problem, report


def forfeit_a_second_early(records):
    records[4].time_micros -= 1_000_000
    records[4].clock_micros -= 1_000_000


def pass_it_off_as_a_resignation(records):
    records[4].facts[1].body.Pack(event_pb2.PlayerResigned(seat=1))


def forfeit_the_other_seat(records):
    records[4].facts[1].body.Pack(event_pb2.PlayerResigned(seat=2, out_of_time=True))


@pytest.mark.parametrize(
    "tamper", [forfeit_a_second_early, pass_it_off_as_a_resignation, forfeit_the_other_seat]
)
def test_a_tampered_forfeit_fails_at_that_event(tamper):
    sitting = Sitting(bank_seconds=5, out_of_time=OUT_OF_TIME_FORFEIT).wait(5_000).close()
    records = sitting.records
    assert audit(forge(records), games=lambda _: sitting.game).passed
    tamper(records)
    assert audit(forge(records), games=lambda _: sitting.game).bad_seq == 5
