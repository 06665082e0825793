"""The harness's own reckoning of banks and outages can fail."""

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.log_pb2 import Record
from tablefold.api.v1.match_pb2 import MatchSettings
from tests.harness.clock_checks import bank_problems, outage_problems
from tests.support.wire import pack

SECOND = 1_000_000
SETTINGS = MatchSettings(bank_seconds=60, increment_seconds=1)


def record(seq, time, clock, banks, **fields):
    """Play has waited for seat 1 since the first."""
    return Record(
        seq=seq,
        time_micros=time * SECOND,
        clock_micros=clock * SECOND,
        prompts=[{"seat": 1, "opened_seq": 1, "due_clock_micros": 60 * SECOND}],
        clocks=[{"bank_micros": each * SECOND} for each in banks],
        **fields,
    )


def problems_after(second):
    """No server could take a move from 2 s to 9 s."""
    records = [record(1, 0, 0, (60, 60)), second]
    return [*bank_problems(records, SETTINGS), *outage_problems(records, 2 * SECOND, 9 * SECOND)]


def outage(clock, banks):
    ended = event_pb2.OutageEnded(from_micros=2 * SECOND, until_micros=9 * SECOND)
    return record(
        2, 9, clock, banks, kind=event_pb2.EVENT_KIND_OUTAGE, facts=[{"body": pack(ended)}]
    )


def test_a_bank_must_lose_just_the_time_that_its_seat_took():
    assert problems_after(outage(2, (58, 60))) == []
    for banks in ((51, 60), (59, 60), (58, 58)):
        [problem] = problems_after(outage(2, banks))
        assert "in its bank at event 2" in problem


def test_an_outage_must_be_logged_and_stop_the_clock():
    charged = "its clocks ran for 7000000 microseconds of the outage at 2000000"
    assert problems_after(record(2, 9, 9, (51, 60))) == [charged]
    assert problems_after(outage(9, (51, 60))) == ["the match clock is wrong at event 2", charged]
