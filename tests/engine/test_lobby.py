"""Creating, joining, starting and leaving, and the host's orders."""

import pytest

from tablefold.api.v1 import match_pb2
from tablefold.engine import ALL, SPECTATOR
from tablefold.engine.log import hashes
from tablefold.engine.present.position import match_info
from tablefold.engine.referee import moves
from tests.support.sitting import Sitting, fails_with
from tests.support.snatch import Config, Peek, Roll


def roster(sitting):
    return {player.seat: player.name for player in match_info(sitting.match).players}


def seat_of(sitting, token):
    return sitting.match.table.tokens.get(hashes.token_hash(token), 0)


def test_the_first_event_has_every_default_filled_in():
    info = match_info(Sitting(players=0).match)
    assert (info.settings.players, info.settings.max_lag_seconds) == (2, 0.15)
    assert info.settings.arbitration == match_pb2.ARBITRATION_ARRIVAL
    assert Config.FromString(info.config.value) == Config(rounds=3)


@pytest.mark.rule("C2")
@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"players": 5}, "players must be from 2 to 4, not 5"),
        ({"config": Config(rounds=51)}, "rounds must be from 1 to 50, not 51"),
        ({"turn_seconds": -1}, "turn_seconds must be from 0.05 to 2,592,000, not -1"),
        ({"turn_seconds": float("nan")}, "turn_seconds must be"),
        ({"max_lag_seconds": float("inf")}, "max_lag_seconds must be from 0.01 to 1"),
        ({"arbitration": 9}, "arbitration must be one of ARBITRATION_ARRIVAL, ARB"),
    ],
)
def test_a_value_out_of_range_is_refused_with_its_name_and_range(wrong, words):
    with fails_with("INVALID_OPTION", words):
        Sitting(**wrong)


def test_seats_fill_from_the_lowest_unless_one_is_asked_for():
    sitting = Sitting(players=3, joined=0)
    assert [sitting.join("Ann", seat=2), sitting.join("Bo"), sitting.join("Ann")] == [2, 1, 2]
    assert sitting.act(1, Roll()).refused.reason == "NOT_STARTED"
    with fails_with("SEAT_TAKEN"):
        sitting.join("Cy", seat=1)
    with fails_with("INVALID_REQUEST", "from 1 to 3"):
        sitting.join("Cy", seat=4)
    assert (sitting.join("Cy"), sitting.status) == (3, "PLAYING")
    with fails_with("MATCH_FULL"):
        sitting.join("Di")
    assert sitting.join("Bo") == 1
    assert sitting.kinds_after(0) == "CREATED JOINED JOINED JOINED STARTED"


def test_an_invitation_opens_its_own_seat_and_no_other():
    made = [hashes.token_hash(code) for code in ("one", "two")]
    sitting = Sitting(joined=0, invitation_only=True, keyed={"invitation_hashes": made})
    for wrong in ({}, {"code": "three"}, {"code": "one", "seat": 2}):
        with fails_with("INVITATION_INVALID"):
            sitting.join("Ann", **wrong)
    assert sitting.join("Ann", code="two") == 2
    with fails_with("SEAT_TAKEN"):
        sitting.join("Bo", code="two")
    sitting.assert_sound()


def test_a_full_match_can_wait_for_the_hosts_word():
    sitting = Sitting(host_starts=True).wait(10**6)
    assert sitting.status == "LOBBY"
    sitting.order("start")
    assert sitting.status == "PLAYING"
    with fails_with("WRONG_STATUS"):
        sitting.order("start")


def test_an_early_start_closes_the_players_up_with_their_tokens_and_retries():
    sitting = Sitting(players=4, joined=0)
    sitting.join("", seat=4)
    with fails_with("WRONG_STATUS", "needs 2 players, and has 1"):
        sitting.order("start")
    sitting.join("Ann", seat=2)
    said = sitting.talk(4, "ready", request_id="a").accepted
    sitting.order("start")
    assert roster(sitting) == {1: "Ann", 2: "Seat 2"}
    assert (seat_of(sitting, "Ann"), seat_of(sitting, "")) == (1, 2)
    assert list(sitting.state.scores) == [1, 2]
    assert sitting.talk(2, "ready", request_id="a").accepted == said
    sitting.assert_sound()


def test_a_move_in_the_lobby_stays_its_senders_when_seats_change_numbers():
    sitting = Sitting(players=4, joined=0)
    sitting.join("Bo", seat=3)
    sitting.join("Ann", seat=2)
    said = sitting.talk(2, "ready").accepted.seq
    sitting.order("start")
    shown = [sitting.event(said, viewer).HasField("move") for viewer in (1, 2, SPECTATOR, ALL)]
    assert shown == [True, False, False, True]


@pytest.mark.parametrize("by_host", [False, True])
def test_a_freed_seat_keeps_nothing_of_its_last_player(by_host):
    sitting = Sitting(players=3, joined=2)
    said = sitting.talk(1, "hello", request_id="a").accepted.seq
    left = sitting.order("remove", seat=1) if by_host else sitting.leave(1)
    assert sitting.event(left.accepted.seq, 2).text == (
        "The host removes P1." if by_host else "P1 leaves."
    )
    assert (seat_of(sitting, "P1"), sitting.join("Cy")) == (0, 1)
    assert not sitting.talk(1, "hello", request_id="a").duplicate
    assert not sitting.event(said, 1).HasField("move")
    sitting.assert_sound()


def test_removing_a_player_in_play_resigns_the_seat():
    sitting = Sitting(players=3)
    sitting.order("remove", seat=1)
    assert sitting.state.playing == [2, 3]
    for seat in (0, 1, 4):
        with fails_with("INVALID_REQUEST", f"Nobody is playing in seat {seat}"):
            sitting.order("remove", seat=seat)
    sitting.assert_sound()


def test_a_new_token_takes_over_the_seat_and_its_request_ids():
    sitting = Sitting()
    sitting.act(2, Peek(), request_id="a")
    sitting.order("replace_token", seat=2, token="new")
    assert (seat_of(sitting, "P2"), seat_of(sitting, "new")) == (0, 2)
    assert sitting.act(2, Peek(), request_id="a").duplicate
    assert hashes.token_hash("new") not in sitting.event(sitting.seq, 1).SerializeToString()
    sitting.assert_sound()


@pytest.mark.parametrize("token", ["P1", "host"])
def test_a_seat_is_not_given_a_token_that_is_somebody_elses(token):
    sitting = Sitting(keyed={"host_token_hash": hashes.token_hash("host")})
    with fails_with("INVALID_REQUEST", "already in use"):
        sitting.order("replace_token", seat=2, token=token)


def test_a_lobby_expires_when_it_has_stood_idle():
    sitting = Sitting(joined=0, keyed={"lobby_micros": 60_000_000})
    sitting.wait(50_000).join("Ann")
    assert sitting.wait(59_999).status == "LOBBY"
    assert sitting.wait(1).kinds_after(2) == "ABORTED CLOSED"
    assert sitting.match.table.outcome.reason == "LOBBY_EXPIRED"
    with fails_with("MATCH_CLOSED"):
        sitting.join("Bo")
    sitting.assert_sound()


def test_a_match_is_ended_at_its_event_limit():
    sitting = Sitting(keyed={"max_events": 6})
    sitting.act(1, Peek())
    sitting.act(1, Peek())
    with fails_with("MATCH_CLOSED"):
        sitting.act(1, Peek())
    assert sitting.kinds_after(6) == "ABORTED CLOSED"
    assert sitting.match.table.outcome.reason == "EVENT_LIMIT"
    sitting.assert_sound()


def test_names_and_talk_stay_text():
    sitting = Sitting(joined=1)
    sitting.join("\x1b[2J{0}")
    said = sitting.talk(2, "a\nb\u202e").accepted.seq
    assert sitting.event(said, 1).text == r'\x1b[2J{0} says: "a\nb\u202e"'


def test_talk_is_bounded_and_never_empty():
    sitting = Sitting()
    with fails_with("INVALID_REQUEST", "empty"):
        sitting.talk(1, " \n")
    assert all(sitting.talk(1, "hi").accepted.seq for _ in range(moves.MAX_TALKS_A_SEAT))
    assert sitting.talk(1, "hi").refused.reason == "TALK_LIMIT"
    assert sitting.talk(2, "hi").HasField("accepted")
