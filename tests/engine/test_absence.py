"""What running out of time leads to: a forfeit, a stand-in, or an end with no ranks."""

import pytest

from tablefold.api.v1 import result_pb2
from tablefold.api.v1.match_pb2 import OUT_OF_TIME_FORFEIT as FORFEIT
from tablefold.api.v1.match_pb2 import OUT_OF_TIME_STAND_IN as STAND_IN
from tablefold.api.v1.move_pb2 import Move
from tablefold.bots.base import action_of
from tablefold.engine import find_game
from tablefold.engine.log.codec import pack
from tablefold.engine.match import Match
from tablefold.engine.referee.requests import BY_STAND_IN
from tests.support.sitting import REACTION, Sitting
from tests.support.snatch import Config, Grab, Peek, Roll

LONG = Config(rounds=50)


def seat_results(sitting):
    tally = Match(sitting.close().match).tally()
    for entry in sitting.log:
        tally.note(entry)
    names = result_pb2.Departure.Name
    return [(names(each.departure)[10:], each.timeouts) for each in tally.result().seats]


def miss_a_turn(sitting):
    """Seat 1 times out, and seat 2 plays on until it is seat 1's turn again."""
    sitting.wait(1_000)
    for action in (Grab(), Roll(), Grab()):
        sitting.act(2, action)


def stood_in(**settings):
    sitting = Sitting(config=LONG, bank_seconds=20, out_of_time=STAND_IN, **settings)
    sitting.wait(20_200)
    assert Match(sitting.match).info().players[0].stood_in
    return sitting, Match(sitting.match)


def test_an_empty_bank_forfeits_without_a_default_move():
    sitting = Sitting(bank_seconds=5, out_of_time=FORFEIT).wait(5_000)
    assert sitting.event(sitting.seq, 0).text.startswith("P1's time bank is empty. P1 forfeits.")
    assert [each.rank for each in sitting.match.table.outcome.standings] == [2, 1]
    assert not sitting.state.opened
    assert seat_results(sitting) == [("OUT_OF_TIME", 1), ("PLAYED_OUT", 0)]
    sitting.assert_sound()


@pytest.mark.parametrize("name", ["mad", "domination", "franchise", "soldier-spy", "takeover"])
def test_no_game_says_that_a_player_who_ran_out_of_time_resigned(name):
    game = find_game(name)
    sitting = Sitting(game, game.min_players, bank_seconds=5, out_of_time=FORFEIT)
    stayer = sitting.match.open_prompts[0].seat
    sitting.wait(1_000)
    # Takeover waits for the other seat again only when it is offered a treaty.
    for place in (0, -1) if name == "takeover" else (0,):
        legal = list(game.legal_actions(sitting.state, stayer))
        sitting.act(stayer, action_of(legal[place]))
    outcome = sitting.wait(60_000).match.table.outcome
    assert outcome.reason == "LAST_PLAYER" and outcome.text.endswith("has left the match.")


def test_only_timeouts_in_a_row_forfeit():
    sitting = Sitting(config=LONG, turn_seconds=1, out_of_time=FORFEIT)
    for _ in range(2):
        miss_a_turn(sitting)
    sitting.act(1, Peek())
    for _ in range(2):
        miss_a_turn(sitting)
    assert sitting.status == "PLAYING"
    assert sitting.wait(1_000).status == "ENDED"
    assert seat_results(sitting) == [("OUT_OF_TIME", 5), ("PLAYED_OUT", 0)]
    sitting.assert_sound()


def test_seats_that_would_all_forfeit_at_one_moment_are_not_ranked_by_their_numbers():
    sitting = Sitting(find_game("franchise"), 3, bank_seconds=5, out_of_time=FORFEIT).wait(5_000)
    outcome = sitting.match.table.outcome
    assert (outcome.reason, list(outcome.standings)) == ("ABANDONED", [])
    sitting.assert_sound()


def test_a_stand_in_plays_until_its_player_comes_back():
    sitting, match = stood_in()
    assert sitting.event(sitting.seq, 0).text.endswith("A bot stands in for P1.")
    assert [player.seat for player in match.bots_table().players] == [1]
    assert match.decide(1, match.bot_move(1, pack(Grab()), 5), sitting.now).seq
    event = sitting.event(sitting.seq, 0)
    assert event.by_stand_in and event.text.startswith("The stand-in plays. ")
    sitting.act(2, Roll())
    sitting.act(2, Grab())
    late = match.bot_move(1, pack(Roll()), 5)
    assert not match.update(0).prompts[0].deadline_micros
    sitting.wait(60_000).come_back(1)
    assert sitting.event(sitting.seq, 0).text == "P1 is back, and takes over from the bot."
    assert match.update(0).prompts[0].deadline_micros == sitting.now + 2_000_000
    assert not match.has_bots and match.bot_due_micros(1, 0) is None
    assert match.decide(1, late, sitting.now).verdict.refused.reason == "NOT_AWAY"
    assert sitting.come_back(1).refused.reason == "NOT_AWAY"
    assert seat_results(sitting)[0] == ("PLAYED_OUT", 1)
    sitting.assert_sound()


@pytest.mark.parametrize("arbitration", [None, REACTION])
@pytest.mark.parametrize(("action", "verdict"), [(Peek(), "accepted"), (Roll(), "refused")])
def test_any_action_of_the_players_takes_the_seat_back(action, verdict, arbitration):
    sitting, match = stood_in(arbitration=arbitration)
    move = Move(request_id="mine", seen=match.cursor, action=pack(action))
    decision = match.decide(1, move, sitting.now)
    assert decision.verdict.WhichOneof("verdict") == verdict
    assert [event.seq for event in decision.events()] == [sitting.seq]
    assert not match.info().players[0].stood_in
    sitting.assert_sound()


def test_a_player_cannot_pass_for_their_stand_in():
    sitting, match = stood_in()
    move = match.bot_move(1, pack(Grab()), 5).move
    assert move.request_id.startswith(BY_STAND_IN)
    assert "is the server's" in match.decide(1, move, sitting.now).verdict.message


@pytest.mark.parametrize("out_of_time", [None, FORFEIT, STAND_IN])
@pytest.mark.parametrize("name", ["mad", "domination", "franchise", "soldier-spy", "takeover"])
def test_a_match_that_everyone_has_left_ends_with_no_ranks(name, out_of_time):
    game = find_game(name)
    sitting = Sitting(
        game, game.min_players, turn_seconds=1, out_of_time=out_of_time, end_when_abandoned=True
    )
    outcome = sitting.wait(1e6).match.table.outcome
    assert (outcome.reason, list(outcome.standings)) == ("ABANDONED", [])
    sitting.assert_sound()


def test_one_player_who_stays_is_not_abandoned():
    sitting = Sitting(config=LONG, turn_seconds=1, out_of_time=FORFEIT, end_when_abandoned=True)
    for _ in range(3):
        miss_a_turn(sitting)
    assert [each.rank for each in sitting.match.table.outcome.standings] == [2, 1]


def test_the_last_player_to_resign_leaves_stand_ins_nothing_to_play_for():
    sitting, _ = stood_in(players=3, end_when_abandoned=True)
    sitting.resign(2)
    assert sitting.wait(0).status == "PLAYING"
    sitting.wait(2_000).resign(3)
    assert sitting.match.table.outcome.standings
    sitting, _ = stood_in(players=3, end_when_abandoned=True)
    sitting.wait(23_000).resign(3)
    assert sitting.wait(0).match.table.outcome.reason == "ABANDONED"
    sitting.assert_sound()


def test_takeovers_idle_limit_ranks_as_before_unless_the_match_asks():
    for asks, reason in ((False, "IDLE"), (True, "ABANDONED")):
        sitting = Sitting(find_game("takeover"), end_when_abandoned=asks).wait(300_000)
        outcome = sitting.match.table.outcome
        assert (outcome.reason, bool(outcome.standings)) == (reason, not asks)
