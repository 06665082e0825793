"""Going back: a rewind, and a game that raises. A bug costs one action, never the match."""

import pickle

import pytest

from tablefold.api.v1.play_pb2 import Update
from tablefold.engine import EVERYONE, Refused
from tablefold.engine.log.hashes import token_hash
from tablefold.engine.match import Lens, Match
from tablefold.engine.referee.folded import FoldedMatch, clone
from tablefold.engine.rules.errors import GameFault
from tests.support.sitting import REACTION, Sitting, fails_with, whole_state
from tests.support.snatch import Config, Grab, Peek, Peeked, Roll, Snatch


def snapshot(sitting):
    return clone(whole_state(sitting.match))


def breaking(method, error=None):
    """Snatch, with one method that does its work and then raises, while `broken`."""

    def then_raise(self, *args):
        result = getattr(Snatch, method)(self, *args)
        if self.broken:
            raise error or KeyError("the top card is the 7 of clubs")
        return result

    return type("Broken", (Snatch,), {method: then_raise, "broken": False})()


@pytest.mark.parametrize("method", ["prize", "evolve", "decide", "outcome", "prompts"])
def test_a_game_that_raises_in_an_action_appends_nothing_and_plays_on(method):
    sitting, untroubled = Sitting(breaking(method)), Sitting()
    before = snapshot(sitting)
    sitting.game.broken = True
    with pytest.raises(GameFault) as fault:
        sitting.act(1, Roll(), request_id="a")
    assert "clubs" not in str(fault.value)
    assert snapshot(sitting) == before

    sitting.game.broken = False
    for each in (sitting, untroubled):
        each.act(1, Roll(), request_id="a")
    assert sitting.log == untroubled.log


@pytest.mark.parametrize("method", ["outcome", "prompts"])
def test_a_refusal_from_outside_decide_is_a_fault_and_not_an_acknowledgement(method):
    sitting = Sitting(breaking(method, Refused("NO", "No.")))
    sitting.game.broken = True
    with fails_with("GAME_FAULT"):
        sitting.act(1, Roll())
    assert sitting.seq == 4


def test_a_refusal_after_an_emit_undoes_the_fact():
    sitting = Sitting(breaking("decide", Refused("LATE", "Too late.")))
    before = snapshot(sitting)
    sitting.game.broken = True
    assert sitting.act(1, Roll()).refused.reason == "LATE"
    assert snapshot(sitting) == before


def test_a_game_that_emits_for_ever_is_stopped():
    class Endless(Snatch):
        def resign(self, state, seat, context):
            while True:
                context.emit(Peeked(seat=seat, number=1), to=EVERYONE)

    sitting = Sitting(Endless())
    before = snapshot(sitting)
    with fails_with("GAME_FAULT"):
        sitting.resign(1)
    assert snapshot(sitting) == before


def test_a_timeout_that_raises_loses_its_clock_and_the_seat_can_still_act():
    sitting, faults = Sitting(breaking("expire"), turn_seconds=1), []
    sitting.game.broken = True
    with fails_with("GAME_FAULT"):
        sitting.wait(1_000)
    assert sitting.wait(10**6, faults.append).kinds_after(4) == "VOID"
    assert (len(faults), sitting.state.prize) == (1, 0)
    assert sitting.act(1, Roll()).HasField("accepted")
    sitting.assert_sound()


def test_a_setup_that_raises_ends_the_match():
    sitting, faults = Sitting(breaking("start"), joined=1), []
    sitting.game.broken = True
    with fails_with("GAME_FAULT"):
        sitting.join("Bo")
    assert (sitting.status, sitting.state) == ("LOBBY", None)
    assert sitting.wait(0, faults.append).kinds_after(3) == "ABORTED CLOSED"
    assert (len(faults), sitting.match.table.outcome.reason) == (1, "GAME_FAULT")
    sitting.assert_sound()


def test_a_claim_that_raises_when_it_is_settled_is_reported_and_the_window_closes():
    sitting, faults = Sitting(breaking("decide"), arbitration=REACTION), []
    sitting.act(1, Roll())
    claim = sitting.act(2, Grab())
    sitting.game.broken = True
    assert sitting.wait(150, faults.append).kinds_after(claim) == "VOID"
    assert "snatch failed" in sitting.verdict(claim).error.message
    assert (len(faults), sitting.match.released_seq) == (1, sitting.seq)


def test_a_fault_can_cross_a_process_boundary():
    assert pickle.loads(pickle.dumps(GameFault("snatch"))).message == GameFault("snatch").message


def busy_sitting():
    sitting = Sitting(players=3, config=Config(rounds=50), arbitration=REACTION)
    for _ in range(10):
        seen = sitting.act(sitting.state.roller, Roll()).accepted.seq
        for seat in (1, 2, 3):
            sitting.wait(10).act(seat, Grab(), seen=seen, reacted=5 - seat)
        sitting.wait(200)
    return sitting


def test_a_rewind_to_any_event_leaves_what_a_fold_to_there_gives():
    sitting = busy_sitting()
    log = sitting.log
    for seq in range(len(log), 0, -1):
        sitting.match.rewind(seq)
        folded = FoldedMatch.load(log[:seq], lambda _: sitting.game)
        assert whole_state(sitting.match) == whole_state(folded)


def test_checkpoints_bound_what_is_kept_and_still_allow_a_step_back():
    sitting = busy_sitting()
    match = FoldedMatch.load(sitting.log[:1], lambda _: sitting.game)
    for entry in sitting.log[1:]:
        before = clone(whole_state(match))
        match.fold(entry)
        match.rewind(match.seq - 1)
        assert whole_state(match) == before
        match.fold(entry)
        match.checkpoint()
    with pytest.raises(ValueError, match="before the last checkpoint"):
        match.rewind(match.seq - 33)
    assert whole_state(match) == whole_state(sitting.match)


def test_a_fork_shares_nothing_with_its_match():
    sitting = busy_sitting()
    original, before = sitting.match, snapshot(sitting)
    sitting.match = original.fork()
    sitting.act(1, Peek(number=3))
    assert (whole_state(original), sitting.seq) == (before, original.seq + 1)


def test_a_page_of_legal_actions_that_fails_midway_is_left_out_of_an_update_whole():
    sitting, faults = Sitting(breaking("describe_action")), []
    sitting.game.broken = True
    lens = Lens(token_hash("P1"), with_view=True, with_legal_actions=True)
    sent = Match(sitting.match).first_update(lens, with_event=True, on_fault=faults.append)
    update = Update.FromString(sent)
    assert (update.HasField("view"), update.HasField("legal_actions")) == (True, False)
    assert len(faults) == 1
