import pytest

from tablefold.api.mad.v1 import mad_pb2 as pb
from tests.games.mad.positions import (
    ANTI_AIR,
    EMP,
    HIT,
    INTERCEPTOR,
    NUKE_1,
    distances,
    end_turn,
    launch,
    nuke,
    position,
    shown,
)


def last_chance(*flying, players=3):
    """Seat 2's turn has begun."""
    scene = position(players, nukes=flying, last_chance_seconds=5)
    end_turn(scene)
    return scene


@pytest.mark.rule("M15")
def test_a_reagan_card_destroys_any_nuke_out_of_turn_once_a_game():
    scene = position(3, nukes=[nuke(1, 2, 9), nuke(3, 2, 9)])
    assert scene.legal(3, pb.PlayReagan) == [pb.PlayReagan(nuke=1), pb.PlayReagan(nuke=2)]
    assert scene.act(3, pb.PlayReagan(nuke=1)).one(pb.NukeRemoved).fate == pb.FATE_REAGAN
    assert (distances(scene), scene.asked) == ({2: 9}, [(1, "TAKE_TURN")])
    assert scene.refusal(3, pb.PlayReagan(nuke=2)) == "NOT_IN_HAND"


@pytest.mark.rule("M15")
def test_it_is_not_one_of_the_three_cards_and_an_emp_does_not_stop_it():
    scene = position(hand=[EMP, NUKE_1, NUKE_1], nukes=[nuke(1, 2, 9), nuke(2, 1, 9)])
    scene.act(1, pb.PlayEmp(target=2))
    scene.act(1, pb.Discard(card=NUKE_1))
    scene.act(1, pb.Discard(card=NUKE_1))
    scene.act(1, pb.PlayReagan(nuke=2))
    assert scene.view(0).cards_left == 0
    end_turn(scene)
    scene.act(2, pb.PlayReagan(nuke=1))
    assert distances(scene) == {}


@pytest.mark.rule("M15")
def test_the_second_on_one_nuke_has_lost_a_race_and_is_kept():
    scene = position(3, hand=[NUKE_1])
    fired = launch(scene, 2)
    scene.act(3, pb.PlayReagan(nuke=fired))
    scene.wait(0.25)
    lost = scene.lose_race(2, pb.PlayReagan(nuke=fired), seen=fired)
    assert (lost.winning_seq, lost.winning_seat, lost.margin_micros) == (fired + 1, 3, 250_000)
    assert [seat.has_reagan for seat in scene.view(0).seats] == [True, True, False]
    assert scene.refusal(2, pb.PlayReagan(nuke=fired)) == "NO_NUKE"


@pytest.mark.rule("M15")
def test_nobody_races_for_a_nuke_that_they_had_not_seen():
    scene = position(3, hand=[NUKE_1])
    fired = launch(scene, 2)
    assert scene.refusal(2, pb.PlayReagan(nuke=fired), seen=fired - 1) == "NOT_SEEN"
    scene.act(3, pb.PlayReagan(nuke=fired))
    assert scene.refusal(2, pb.PlayReagan(nuke=fired), seen=fired - 1) == "NO_NUKE"


@pytest.mark.rule("M15")
def test_stale_cards_stand_while_their_nukes_are_in_flight():
    scene = position(3, hand=[INTERCEPTOR], nukes=[nuke(2, 1, 2), nuke(1, 3, 9)])
    seen = scene.seq
    scene.load_dice(*HIT)
    scene.act(1, pb.Intercept(nuke=1))
    scene.act(2, pb.PlayReagan(nuke=1), seen=seen)
    scene.act(3, pb.PlayReagan(nuke=2), seen=seen)
    assert distances(scene) == {}


@pytest.mark.rule("M15")
def test_a_defence_that_a_reagan_card_beat_is_kept_too():
    scene = position(3, hand=[ANTI_AIR], nukes=[nuke(2, 1, 2)])
    seen = scene.seq
    scene.act(3, pb.PlayReagan(nuke=1))
    assert scene.lose_race(1, pb.FireAntiAir(nuke=1), seen=seen).winning_seat == 3
    assert shown(scene, 1).hand == [ANTI_AIR]


@pytest.mark.rule("M15", "M16")
def test_the_last_chance_ends_by_its_timer_and_a_later_card_loses_to_the_hit():
    scene = last_chance(nuke(2, 1, 1), nuke(2, 3, 1))
    opened = scene.seq
    assert scene.asked == [(1, "LAST_CHANCE"), (3, "LAST_CHANCE")]
    assert scene.refusal(2, pb.EndTurn()) == "NOT_ASKED"
    assert scene.wait(4.9) == []
    assert [hit.seat for hit in scene.wait(0.1).of(pb.CountryHit)] == [1, 3]
    assert scene.asked == [(2, "TAKE_TURN")]
    hit_seq = scene.seq
    assert scene.lose_race(1, pb.PlayReagan(nuke=1), seen=opened).winning_seq == hit_seq


@pytest.mark.rule("M16")
def test_it_ends_early_when_all_have_passed():
    scene = last_chance(nuke(2, 1, 1))
    seen = scene.seq
    assert scene.act(3, pb.Pass()) == [pb.SeatPassed(seat=3)]
    assert scene.refusal(3, pb.Pass()) == "NOT_ASKED"
    assert scene.act(1, pb.Pass(), seen=seen).one(pb.CountryHit).health == 9


@pytest.mark.rule("M16")
def test_it_ends_when_no_nuke_is_left_to_hit():
    scene = last_chance(nuke(2, 1, 1))
    assert not scene.act(1, pb.PlayReagan(nuke=1)).of(pb.CountryHit)
    assert scene.asked == [(2, "TAKE_TURN")]


@pytest.mark.rule("M16")
def test_play_waits_once_for_all_the_nukes_of_a_move():
    scene = last_chance(nuke(2, 1, 1), nuke(2, 1, 1))
    scene.wait(3)
    scene.act(1, pb.PlayReagan(nuke=1))
    assert scene.asked == [(3, "LAST_CHANCE")]
    assert scene.wait(2).one(pb.CountryHit).nuke == 2


@pytest.mark.rule("M15", "M16")
def test_a_player_who_passed_may_still_play_while_the_wait_lasts():
    scene = last_chance(nuke(2, 1, 1))
    scene.act(1, pb.Pass())
    scene.act(1, pb.PlayReagan(nuke=1))
    assert (shown(scene, 1).health, distances(scene)) == (10, {})


@pytest.mark.rule("M16")
def test_there_is_no_wait_for_the_sender_the_fallen_or_those_without_the_card():
    scene = position(3, nukes=[nuke(2, 1, 1), nuke(2, 1, 9)], last_chance_seconds=5)
    scene.act(1, pb.PlayReagan(nuke=2))
    scene.resign(3)
    facts = end_turn(scene)
    assert facts.of(pb.CountryHit) and not facts.of(pb.LastChanceOpened)


@pytest.mark.rule("M16", "M19")
def test_the_wait_outlasts_a_sender_who_resigns_but_not_the_last_who_could_answer():
    scene = last_chance(nuke(2, 1, 1), players=4)
    scene.resign(2)
    scene.act(1, pb.Pass())
    assert not scene.act(3, pb.Pass()).of(pb.CountryHit)
    assert scene.resign(4).one(pb.CountryHit).seat == 1
    assert scene.asked == [(3, "TAKE_TURN")]
