"""Time banks: when they run, what a turn is, and how they are shown."""

from collections import Counter

import pytest

from tablefold.api.domination.v1 import domination_pb2 as domination
from tablefold.api.franchise.v1 import franchise_pb2 as franchise
from tablefold.api.mad.v1 import mad_pb2 as mad
from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as soldier_spy
from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1.log_pb2 import Record
from tablefold.api.v1.match_pb2 import OUT_OF_TIME_FORFEIT, OUT_OF_TIME_STAND_IN, MatchSettings
from tablefold.api.v1.play_pb2 import Update
from tablefold.bots import sensible_bot
from tablefold.engine import audit, find_game
from tablefold.engine.match import Lens, Match
from tablefold.search.headless import facts_in, play
from tests.support.sitting import REACTION, Sitting, fails_with
from tests.support.snatch import Config, Grab, Peek, Roll

LONG = Config(rounds=50)


def banks(sitting):
    """In milliseconds."""
    return [bank.left_micros // 1000 for bank in Match(sitting.match).update(0).banks]


def test_a_bank_runs_only_while_play_waits_for_its_seat():
    sitting = Sitting(bank_seconds=60, increment_seconds=2)
    assert banks(sitting) == [62_000, 60_000]
    sitting.wait(5_000).act(1, Peek())
    sitting.wait(1_000).act(2, Peek())
    assert banks(sitting) == [56_000, 60_000]
    sitting.wait(1_000).act(1, Roll())
    sitting.wait(1_500).act(2, Grab())
    assert banks(sitting) == [55_000, 62_000]
    update = Match(sitting.match).update(0)
    assert [bank.deadline_micros for bank in update.banks] == [0, sitting.now + 62_000_000]
    assert update.prompts[0].deadline_micros == sitting.now + 62_000_000
    sitting.assert_sound()


def test_a_pause_stops_banks_and_shows_what_is_left():
    sitting = Sitting(bank_seconds=60, turn_seconds=10)
    sitting.wait(4_000).order("pause")
    sitting.wait(1e6)
    first = Match(sitting.match).first_update(Lens(b"", True, False), with_event=False, on_fault=0)
    update = Update.FromString(first)
    assert [(b.left_micros, b.deadline_micros) for b in update.banks] == [(56e6, 0), (60e6, 0)]
    assert [(p.left_micros, p.deadline_micros) for p in update.prompts] == [(6e6, 0)]
    sitting.order("resume")
    assert Match(sitting.match).update(0).banks[0].deadline_micros == sitting.now + 56e6
    sitting.assert_sound()


def test_an_empty_bank_gives_default_moves_and_the_increment_still_comes():
    sitting = Sitting(config=LONG, bank_seconds=86_400, increment_seconds=3)
    started = sitting.seq
    assert sitting.wait(86_402_999).seq == started
    assert sitting.wait(1).event(started + 1, 0).text.startswith("P1's time bank is empty.")
    sitting.act(1, Grab())
    sitting.act(2, Roll())
    sitting.act(2, Grab())
    assert banks(sitting) == [3_000, 86_403_000]
    sitting.assert_sound()


def test_empty_banks_never_play_a_match_out_in_one_step():
    sitting = Sitting(find_game("domination"), bank_seconds=1)
    assert sitting.wait(3_000).status == "PLAYING"
    times = [record.time_micros for record in sitting.records[4:]]
    assert len(set(times)) == len(times) > 10


def test_a_claim_made_in_time_beats_an_empty_bank():
    sitting = Sitting(bank_seconds=1, out_of_time=OUT_OF_TIME_FORFEIT, arbitration=REACTION)
    sitting.wait(999).act(1, Roll())
    assert sitting.wait(500).status == "PLAYING"
    sitting.assert_sound()


def turns_in(game, facts, players):
    """How many each seat had, by the game's own facts."""
    if game.id == "franchise":
        rounds = sum(isinstance(fact, franchise.RoundStarted) for fact in facts)
        return Counter(dict.fromkeys(range(1, players + 1), rounds))
    if game.id == "takeover":
        captors = [fact.seat for fact in facts if isinstance(fact, takeover.BattleCaptured)]
        return Counter([*range(1, players + 1), *captors])
    starts = (mad.TurnStarted, domination.TurnStarted, soldier_spy.RoundStarted)
    return Counter(fact.seat for fact in facts if isinstance(fact, starts))


@pytest.mark.parametrize("name", ["takeover", "mad", "domination", "franchise", "soldier-spy"])
def test_each_game_gives_one_increment_a_turn(name):
    game = find_game(name)
    settings = MatchSettings(bank_seconds=1e6, increment_seconds=1e5)
    match = play(game, [sensible_bot(name)] * game.min_players, 3, settings=settings)
    log = match.entries_after(0)
    before_the_end = log[: match.table.ended_seq - 1]
    clocks = Record.FromString(before_the_end[-1].data).clocks
    gained = {seat: round(clock.bank_micros / 1e11) - 10 for seat, clock in enumerate(clocks, 1)}
    assert gained == turns_in(game, facts_in(match, before_the_end), game.min_players)
    assert audit(log).passed


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"bank_seconds": 0.5}, "bank_seconds must be from 1 to 31,536,000"),
        ({"bank_seconds": float("nan")}, "bank_seconds must be"),
        ({"bank_seconds": 5, "increment_seconds": -1}, "increment_seconds must be"),
        ({"increment_seconds": 1}, "needs bank_seconds"),
        ({"out_of_time": OUT_OF_TIME_FORFEIT}, "needs a clock"),
        ({"out_of_time": 9, "turn_seconds": 1}, "out_of_time must be one of"),
        ({"max_timeouts": 2, "turn_seconds": 1}, "leads to nothing"),
        ({"out_of_time": OUT_OF_TIME_STAND_IN, "turn_seconds": 1, "rated": True}, "rated"),
        ({"last_word_seconds": 601}, "last_word_seconds must be from 0 to 600"),
    ],
)
def test_a_wrong_setting_is_named(settings, words):
    with fails_with("INVALID_OPTION", words):
        Sitting(**settings)
