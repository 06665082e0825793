"""Who may talk and until when, and a bot that the host seats."""

from pathlib import Path

import pytest

from tablefold.api.v1.log_pb2 import Command
from tablefold.api.v1.match_pb2 import BOT_LEVEL_RANDOM
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import read_archive
from tablefold.engine.match import Match
from tests.support.sitting import Sitting, fails_with

RELEASED = Path(__file__).parents[1] / "release" / "format-1" / "takeover.tfm"


def test_talk_can_be_turned_off():
    assert Sitting(no_talk=True).talk(1, "hello").refused.reason == "TALK_OFF"


def test_a_mute_follows_its_player_when_the_seats_close_up():
    sitting = Sitting(players=3, joined=0)
    sitting.join("Ann", seat=2)
    sitting.join("Bob", seat=3)
    sitting.order("mute", seat=3)
    muted = sitting.seq
    sitting.order("start")
    assert sitting.event(muted, 0).text == "The host mutes Bob."
    assert [player.muted for player in Match(sitting.match).info().players] == [False, True]
    assert sitting.talk(2, "hello").refused.reason == "MUTED"
    assert sitting.talk(1, "hello").HasField("accepted")
    with fails_with("INVALID_REQUEST", "already muted"):
        sitting.order("mute", seat=2)
    with fails_with("INVALID_REQUEST", "No person sits in seat 3"):
        sitting.order("mute", seat=3)
    sitting.order("unmute", seat=2)
    assert sitting.talk(2, "hello").HasField("accepted")
    sitting.assert_sound()


def test_a_match_stays_open_for_a_last_word_but_not_once_aborted():
    sitting = Sitting(last_word_seconds=4)
    sitting.resign(1)
    assert sitting.wait(3_999).talk(1, "Good game").HasField("accepted")
    assert sitting.wait(1).status == "CLOSED"
    sitting.assert_sound()
    sitting = Sitting(last_word_seconds=4)
    sitting.order("abort")
    assert sitting.wait(0).status == "CLOSED"


def test_the_host_seats_a_bot_once_however_often_the_order_comes():
    sitting = Sitting(players=3, joined=1)
    assert not sitting.order("add_bot", request_id="a", level=BOT_LEVEL_RANDOM).duplicate
    assert sitting.order("add_bot", request_id="a", level=BOT_LEVEL_RANDOM).duplicate
    with fails_with("SEAT_TAKEN"):
        sitting.order("add_bot", seat=3)
    with fails_with("INVALID_OPTION", "reaction_seconds"):
        sitting.order("add_bot", reaction_seconds=61)
    sitting.order("add_bot", name="Robo")
    players = Match(sitting.wait(0).match).info().players
    assert [(p.name, p.bot) for p in players] == [("P1", 0), ("Robo", 2), ("Bot 3", 1)]
    with fails_with("WRONG_STATUS", "add a bot"):
        sitting.order("add_bot")
    sitting.assert_sound()


@pytest.mark.parametrize("kind", ["mute", "unmute", "add_bot"])
def test_a_format_1_match_takes_none_of_the_new_orders(kind):
    match = Match.load(read_archive(RELEASED.read_bytes())[:2])
    order = Command(order=HostOrder(**{kind: {"seat": 1}}))
    assert "earlier release" in match.decide(0, order, match.last_event_micros).verdict.message
    assert match.unstored() is None
