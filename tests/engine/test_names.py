"""No two players look alike, and none is blank, whatever names a log holds."""

import pytest

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.log_pb2 import Command
from tablefold.api.v1.match_pb2 import Player
from tablefold.engine import SPECTATOR, find_game
from tablefold.engine.present.position import match_info
from tablefold.engine.referee import lobby
from tests.support.sitting import Sitting
from tests.support.wire import unpack


def seated(*names, seats=None):
    sitting = Sitting(find_game("takeover"), seats or len(names), joined=0)
    for number, name in enumerate(names):
        join = Command(join={"player": Player(name=name)}, token_hash=b"%d" % number)
        lobby.join(sitting.match, join, sitting.now)
    return sitting.wait(0)


def names_in(sitting):
    return [player.name for player in match_info(sitting.match).players]


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (["Sam", "Sam", "Sam"], ["Sam", "Sam (2)", "Sam (3)"]),
        (["Sam", "Sam (2)", "Sam"], ["Sam", "Sam (2)", "Sam (3)"]),
        (["Sam", "Sam", "Sam (2)"], ["Sam", "Sam (2)", "Sam (2) (2)"]),
        (["Sam", "sam ", "Ѕаm", "Sa\u200bm"], ["Sam", "sam  (2)", "Ѕаm (3)", "Sa\u200bm (4)"]),
        (["Bill", "BiII"], ["Bill", "BiII (2)"]),
        (["a\x1b", r"a\x1b"], ["a\x1b", r"a\x1b (2)"]),
        (["   ", "\u3164", "\u200b", ""], ["Seat 1", "Seat 2", "Seat 3", "Seat 4"]),
        (["Seat 2", ""], ["Seat 2", "Seat 2 (2)"]),
        (["René", "Rene", "王", "李"], ["René", "Rene", "王", "李"]),
    ],
)
def test_names_are_told_apart_and_the_log_still_verifies(given, shown):
    sitting = seated(*given)
    assert names_in(sitting) == shown
    started = unpack(sitting.event(sitting.seq, SPECTATOR).facts[0])
    assert [player.name for player in started.players] == shown
    sitting.assert_sound()


def test_every_text_and_fact_has_the_name_that_is_shown():
    sitting = seated("Sam", "Sam", seats=3)
    sitting.talk(2, "hi")
    sitting.leave(1)
    sitting.join("Ann")
    sitting.order("start")
    sitting.resign(2)
    events = [sitting.event(seq, SPECTATOR) for seq in range(2, sitting.seq + 1)]
    assert [event.text for event in events[:4]] == [
        "Sam takes seat 1.",
        "Sam (2) takes seat 2.",
        'Sam (2) says: "hi"',
        "Sam leaves.",
    ]
    assert unpack(events[2].facts[0]) == event_pb2.PlayerTalked(seat=2, name="Sam (2)", text="hi")
    assert events[-1].text.startswith("Sam (2) resigns.")
    assert unpack(sitting.records[3].facts[0].body).name == "Sam"
    sitting.assert_sound()


def test_a_blank_name_follows_its_seat_when_the_players_close_up():
    sitting = seated("Ann", " ", "Seat 1", seats=4)
    sitting.leave(1)
    sitting.order("start")
    assert names_in(sitting) == ["Seat 1 (2)", "Seat 1"]


def test_a_log_in_which_a_removed_player_talked_or_came_back_still_verifies():
    sitting = Sitting(find_game("takeover"), 3, joined=2)
    sitting.order("remove", seat=2)
    assert sitting.join("P2") == 2
    sitting.join("P3")
    sitting.order("remove", seat=3)
    assert sitting.talk(3, "still here").HasField("accepted")
    sitting.assert_sound()
