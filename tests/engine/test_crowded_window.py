"""A reaction window with many claims: each costs the same, and the door bounds their number."""

import pytest

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.log_pb2 import Command
from tablefold.api.v1.move_pb2 import Move
from tablefold.engine import Refused
from tablefold.engine.log.codec import pack
from tablefold.engine.match import Match
from tests.support.sitting import REACTION, Sitting, fails_with
from tests.support.snatch import Grab, Peek, Roll, Snatch, State


class CountedState(State):
    def __reduce__(self):
        Counting.copies += 1
        return super().__reduce__()


class Counting(Snatch):
    """Counts the facts that it folds and the copies of its state. A peek can be made to fail."""

    folds = copies = 0
    failure = None

    def initial_state(self, config, players):
        return CountedState(config.rounds, dict.fromkeys(range(1, players + 1), 0))

    def evolve(self, state, fact):
        Counting.folds += 1
        super().evolve(state, fact)

    def decide(self, state, seat, action, context):
        super().decide(state, seat, action, context)
        if self.failure and isinstance(action, Peek):
            raise self.failure


def work_of(call):
    Counting.folds = Counting.copies = 0
    call()
    return Counting.folds, Counting.copies


def rolled(peeks=0):
    """A prize is on the table, after some events that are not stored."""
    sitting = Sitting(Counting(), players=3, arbitration=REACTION)
    for _ in range(peeks):
        sitting.act(1, Peek())
    sitting.act(1, Roll())
    return sitting


def crowded(claims, peeks=0):
    sitting = rolled(peeks)
    sitting.act(1, Grab())
    for number in range(1, claims):
        sitting.act(1, Peek(number=number), request_id=f"peek{number}")
    return sitting


@pytest.mark.parametrize(("peeks", "claims"), [(0, 0), (100, 0), (0, 200), (100, 200)])
def test_a_trial_folds_only_its_own_fact(peeks, claims):
    sitting = crowded(claims, peeks) if claims else rolled(peeks)
    assert work_of(lambda: sitting.act(2, Grab())) == (1, 1)
    sitting.assert_sound()


def test_a_refusal_in_a_window_costs_no_fold_or_copy():
    sitting = crowded(20)
    assert work_of(lambda: sitting.act(2, Roll())) == (0, 0)


@pytest.mark.parametrize("failure", [Refused("LATE", "Too late."), KeyError()], ids=repr)
def test_claims_that_fail_after_a_fact_are_each_undone_alone(failure):
    sitting = crowded(100, peeks=50)
    sitting.game.failure = failure
    assert work_of(lambda: sitting.wait(150, on_fault=lambda _: None)) == (100, 100)
    assert (sitting.match.released_seq, sitting.state.peeked) == (sitting.seq, {1: 0})


def test_a_trial_that_faults_leaves_the_window_as_it_was():
    sitting = crowded(20, peeks=50)

    def peek():
        with fails_with("GAME_FAULT"):
            sitting.act(2, Peek(number=7))

    sitting.game.failure = KeyError()
    assert work_of(peek) == (1, 1)
    sitting.game.failure = None
    sitting.assert_sound()


def test_a_rewind_into_a_window_that_was_copied_settles_it_the_same_again():
    sitting = crowded(40)
    match, queued = sitting.match, sitting.seq
    match.checkpoint()
    sitting.act(2, Grab(), reacted=0, request_id="late")
    sitting.wait(150)
    settled = match.entries_after(queued)
    for kept in (0, 1, 2, 20):
        match.rewind(queued + kept)
        if not kept:
            sitting.now -= 150_000
            sitting.act(2, Grab(), reacted=0, request_id="late")
            sitting.now += 150_000
        assert sitting.wait(0).match.entries_after(queued) == settled


def through_the_door(sitting, seat, request_id, number=0):
    move = Move(request_id=request_id, action=pack(Peek(number=number)))
    move.seen.CopyFrom(sitting.match.history.cursor(sitting.match.released_seq))
    return Match(sitting.match).decide(seat, move, sitting.now)


def is_limited(decision):
    reason = getattr(decision.verdict, "reason", None)
    return reason == errors_pb2.ERROR_REASON_RATE_LIMITED and not decision.events()


def test_a_full_window_takes_sixteen_claims_of_each_seat_and_no_more():
    sitting = crowded(255)
    assert through_the_door(sitting, 1, "last").seq == sitting.seq
    refused = through_the_door(sitting, 1, "over")
    assert is_limited(refused)
    assert "256 claims" in refused.verdict.message
    limited = [is_limited(through_the_door(sitting, 2, f"other{n}")) for n in range(17)]
    assert limited == [False] * 16 + [True]
    assert through_the_door(sitting.wait(150), 1, "over").verdict.HasField("accepted")
    sitting.assert_sound()


def test_a_retry_of_a_queued_claim_is_never_refused():
    sitting = crowded(255)
    door, leave = Match(sitting.match), Command(leave={})
    assert door.decide(1, leave, sitting.now).seq == sitting.seq
    for retry in (door.decide(1, leave, sitting.now), through_the_door(sitting, 1, "peek9", 9)):
        assert (retry.verdict, retry.events()) == (None, [])


def test_a_log_with_more_claims_than_the_door_takes_still_passes_the_audit():
    sitting = crowded(300)
    assert sitting.kinds_after(0).count("CLAIM") == 300
    sitting.assert_sound()
