"""Retries, cursors, lost races and the end of a match, under arrival arbitration."""

import pytest
from google.protobuf.any_pb2 import Any

from tablefold.api.takeover.v1.takeover_pb2 import Slap
from tablefold.api.v1.event_pb2 import MatchClosed
from tablefold.api.v1.match_pb2 import Cursor
from tablefold.api.v1.move_pb2 import Move, RaceLost
from tablefold.engine import ALL, SPECTATOR
from tablefold.engine.log.codec import pack, type_url
from tablefold.engine.referee.folded import FoldedMatch
from tests.support.sitting import GRACE_MS, SECRET, Sitting, fails_with
from tests.support.snatch import Config, Grab, Peek, Peeked, Roll


def rolled(players=3, **more):
    """A prize is on the table. Gives the sitting, and the event that put it there."""
    sitting = Sitting(players=players, **more)
    return sitting, sitting.act(1, Roll()).accepted.seq


def test_a_retry_applies_once_and_gets_its_first_verdict():
    sitting = Sitting()
    first = sitting.act(1, Roll(), request_id="a")
    sitting.act(2, Grab())
    again = sitting.act(1, Roll(), request_id="a")
    assert (first.duplicate, again.duplicate, again.request_id) == (False, True, "a")
    assert again.accepted == first.accepted
    assert sitting.seq == first.accepted.seq + 1


def test_a_retry_is_known_from_the_log_alone_even_after_the_close():
    sitting = Sitting()
    first = sitting.act(1, Roll(), request_id="a")
    sitting.match = FoldedMatch.load(sitting.close().log, lambda _: sitting.game)
    assert sitting.act(1, Roll(), request_id="a").accepted == first.accepted


def test_a_request_id_is_each_senders_own():
    sitting = Sitting()
    results = [sitting.act(seat, Peek(), request_id="a") for seat in (1, 2)]
    results.append(sitting.order("pause", request_id="a"))
    assert [result.accepted.seq for result in results] == [5, 6, 7]
    assert sitting.order("pause", request_id="a").duplicate


def test_a_request_id_used_for_something_else_is_an_error():
    sitting = Sitting()
    sitting.act(1, Peek(number=1), request_id="a")
    sitting.order("pause", request_id="a")
    with fails_with("REQUEST_ID_REUSED"):
        sitting.act(1, Peek(number=2), request_id="a")
    with fails_with("REQUEST_ID_REUSED"):
        sitting.talk(1, "hello", request_id="a")
    with fails_with("REQUEST_ID_REUSED"):
        sitting.order("resume", request_id="a")


def test_a_refusal_logs_nothing_and_does_not_use_up_its_request_id():
    sitting = Sitting()
    assert sitting.act(2, Grab(), request_id="a").refused.reason == "NO_PRIZE"
    assert sitting.seq == 4
    sitting.act(1, Roll())
    assert sitting.act(2, Grab(), request_id="a").accepted.seq == 6


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"request_id": ""}, "INVALID_REQUEST"),
        ({"request_id": "é" * 33}, "INVALID_REQUEST"),
        ({"seen": None}, "INVALID_REQUEST"),
        ({"action": None}, "INVALID_REQUEST"),
        ({"seen": Cursor(seq=4, mark=bytes(16))}, "UNKNOWN_CURSOR"),
        ({"seen": Cursor(seq=5)}, "UNKNOWN_CURSOR"),
        ({"action": pack(Slap())}, "WRONG_GAME"),
        ({"action": Any(type_url=type_url(Peek), value=b"\xff")}, "MALFORMED_MESSAGE"),
        ({"action": Any(type_url=type_url(Roll), value=b"\x08\x01")}, "MALFORMED_MESSAGE"),
    ],
)
def test_a_badly_made_move_is_an_error_and_logs_nothing(change, reason):
    sitting = Sitting()
    move = Move(
        **{"request_id": "a", "seen": sitting.match.cursor, "action": pack(Roll())} | change
    )
    with fails_with(reason):
        sitting.move(1, move, move.request_id)
    assert sitting.seq == 4


def test_a_stale_move_stands_if_what_it_aimed_at_is_still_there():
    sitting, seen = rolled()
    sitting.act(3, Peek())
    assert sitting.act(2, Grab(), seen=seen).HasField("accepted")


def test_a_late_answer_cannot_land_on_the_next_prompt():
    sitting = Sitting()
    first_asked = sitting.seq
    for seat in (1, 2):
        sitting.act(seat, Roll())
        sitting.act(seat, Grab())
    assert sitting.act(1, Roll(), seen=first_asked).refused.reason == "NOT_SEEN"
    assert sitting.act(2, Roll()).refused.reason == "NOT_ASKED"


def test_a_loser_is_told_which_event_won_and_by_how_much():
    sitting, seen = rolled()
    won = sitting.wait(200).act(2, Grab(), seen=seen).accepted.seq
    lost = sitting.wait(0.007).act(3, Grab(), seen=seen).race_lost
    assert lost == RaceLost(seat=3, winning_seq=won, winning_seat=2, margin_micros=7)
    told = sitting.event(won + 1, SPECTATOR)
    assert (list(told.facts), told.HasField("move")) == ([pack(lost)], False)


def test_a_lost_race_is_logged_once_for_each_seat_and_winner():
    sitting, seen = rolled()
    won = sitting.act(2, Grab()).accepted.seq
    results = [sitting.wait(1).act(seat, Grab(), seen=seen) for seat in (3, 3, 1, 3, 1)]
    assert [result.race_lost.winning_seq for result in results] == [won] * 5
    assert sitting.kinds_after(won) == "RACE_LOST RACE_LOST"
    sitting.assert_sound()


def test_a_retry_of_a_lost_race_gets_the_first_margin():
    sitting, seen = rolled()
    sitting.act(2, Grab())
    first = sitting.wait(1).act(3, Grab(), seen=seen, request_id="a")
    again = sitting.wait(90).act(3, Grab(), seen=seen, request_id="a")
    assert (again.race_lost, again.duplicate) == (first.race_lost, True)


def test_only_lost_races_are_logged_in_the_grace_and_nothing_after_the_close():
    sitting, seen = rolled(config=Config(rounds=1))
    won = sitting.act(1, Grab()).accepted.seq
    sitting.wait(GRACE_MS - 0.001)
    assert sitting.status == "ENDED"
    assert sitting.act(2, Grab(), seen=seen).race_lost.winning_seq == won
    for refused in (sitting.act(2, Peek()), sitting.talk(2, "gg"), sitting.resign(2)):
        assert refused.refused.reason == "MATCH_OVER"

    assert sitting.wait(0.001).status == "CLOSED"
    assert sitting.act(3, Grab(), seen=seen).race_lost.winning_seq == won
    with fails_with("MATCH_CLOSED"):
        sitting.act(3, Peek())
    with fails_with("MATCH_CLOSED"):
        sitting.order("abort")
    assert sitting.wait(10**9).kinds_after(won) == "RACE_LOST CLOSED"
    sitting.assert_sound()


def test_the_secret_is_in_no_event_but_the_last():
    sitting, _ = rolled()
    sitting.close()
    for viewer in (SPECTATOR, 1, 2, 3):
        *before, last = (sitting.event(seq, viewer) for seq in range(1, sitting.seq + 1))
        assert not any(SECRET in event.SerializeToString() for event in before)
        assert list(last.facts) == [pack(MatchClosed(secret=SECRET))]


@pytest.mark.parametrize(("viewer", "knows"), [(1, True), (ALL, True), (2, False), (0, False)])
def test_a_move_and_a_private_fact_are_for_their_seat_alone(viewer, knows):
    sitting = Sitting()
    event = sitting.event(sitting.act(1, Peek(number=77)).accepted.seq, viewer)
    assert list(event.facts) == [pack(Peeked(seat=1, number=77) if knows else Peeked(seat=1))]
    assert (event.HasField("move"), "77" in event.text) == (knows, knows)


def test_a_seat_that_has_resigned_can_only_talk():
    sitting, seen = rolled()
    sitting.resign(3)
    sitting.act(2, Grab())
    for result in (sitting.act(3, Grab(), seen=seen), sitting.resign(3), sitting.leave(3)):
        assert result.refused.reason == "RESIGNED"
    assert sitting.talk(3, "well played").HasField("accepted")
