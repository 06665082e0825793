import pytest

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.games.mad import Mad
from tablefold.testing import Scene
from tests.games.mad.positions import (
    NUKE_1,
    NUKE_2,
    SHELTER,
    ally,
    discards,
    distances,
    end_turn,
    give,
    go_round,
    launch,
    nuke,
    position,
    shown,
)


@pytest.mark.rule("M19")
def test_a_country_at_0_is_out_with_its_hand_and_the_nukes_aimed_at_it():
    flying = [nuke(2, 3, 1, NUKE_2), nuke(2, 3, 1), nuke(1, 3, 9), nuke(3, 1, 9)]
    scene = position(3, nukes=flying, healths={3: 1})
    give(scene, 3, SHELTER)
    assert end_turn(scene).one(pb.CountryHit).health == 0
    assert (distances(scene), discards(scene)) == ({4: 9}, [NUKE_1, NUKE_1, NUKE_2, SHELTER])
    assert shown(scene, 3) == pb.SeatView(seat=3, country=pb.COUNTRY_RUSSIA, out=True)
    assert (scene.legal(3), scene.refusal(3, pb.PlayReagan(nuke=4))) == ([], "OUT")
    give(scene, 2, NUKE_1)
    assert scene.refusal(2, pb.Launch(card=NUKE_1, target=3)) == "BAD_TARGET"


@pytest.mark.rule("M19")
def test_its_nukes_fly_on_when_its_turn_would_have_come_and_that_is_not_a_turn():
    scene = position(3, nukes=[nuke(2, 1, 9), nuke(1, 2, 9)])
    scene.resign(2)
    assert distances(scene) == {1: 9}
    assert end_turn(scene).of(pb.TurnStarted) == [
        pb.TurnStarted(seat=2, turn=1, out=True),
        pb.TurnStarted(seat=3, turn=2),
    ]
    assert distances(scene) == {1: 7}


@pytest.mark.rule("M19", "M21")
def test_those_who_resign_rank_below_those_who_fell_before_them():
    scene = position(4, nukes=[nuke(2, 4, 1)], healths={4: 1})
    end_turn(scene)
    scene.resign(2)
    assert scene.asked == [(3, "TAKE_TURN")]
    scene.resign(1)
    assert (scene.outcome.reason, scene.ranks) == ("LAST_COUNTRY", {1: 3, 2: 3, 3: 1, 4: 2})


@pytest.mark.rule("M19")
def test_when_the_others_resign_the_last_player_wins_even_with_a_nuke_overhead():
    scene = position(nukes=[nuke(2, 1, 1)], healths={1: 1}, last_chance_seconds=5)
    end_turn(scene)
    scene.resign(2)
    assert (scene.outcome.reason, scene.ranks) == ("LAST_PLAYER", {1: 1, 2: 2})


@pytest.mark.rule("M20")
def test_an_alliance_is_offered_accepted_and_ended_out_of_turn():
    scene = position(3)
    assert scene.refusal(3, pb.AcceptAlliance(partner=2)) == "NO_OFFER"
    scene.act(2, pb.OfferAlliance(partner=3))
    assert scene.refusal(3, pb.AcceptAlliance(partner=2), seen=scene.seq - 1) == "NOT_SEEN"
    scene.act(3, pb.AcceptAlliance(partner=2))
    assert [seat.allies for seat in scene.view(0).seats] == [[], [3], [2]]
    assert scene.refusal(3, pb.OfferAlliance(partner=2)) == "ALREADY_ALLIED"
    scene.act(3, pb.EndAlliance(partner=2))
    assert [seat.allies for seat in scene.view(0).seats] == [[], [], []]
    assert scene.refusal(2, pb.EndAlliance(partner=3)) == "NOT_ALLIED"
    assert scene.asked == [(1, "TAKE_TURN")]


@pytest.mark.rule("M20")
def test_one_offer_is_made_to_each_between_turns_and_lapses_when_its_makers_turn_starts():
    scene = position(3)
    scene.act(3, pb.OfferAlliance(partner=2))
    assert scene.refusal(3, pb.OfferAlliance(partner=2)) == "ALREADY_OFFERED"
    assert not end_turn(scene).of(pb.OfferLapsed)
    assert end_turn(scene).one(pb.OfferLapsed) == pb.OfferLapsed(seat=3, partner=2)
    assert scene.refusal(2, pb.AcceptAlliance(partner=3)) == "NO_OFFER"
    ally(scene, 3, 2)
    scene.act(2, pb.EndAlliance(partner=3))
    assert scene.refusal(3, pb.OfferAlliance(partner=2)) == "ALREADY_OFFERED"


@pytest.mark.rule("M20")
def test_offers_that_cross_both_stand_and_one_acceptance_closes_both():
    scene = position(3)
    seen = scene.seq
    scene.act(1, pb.OfferAlliance(partner=2))
    scene.act(2, pb.OfferAlliance(partner=1), seen=seen)
    scene.act(1, pb.AcceptAlliance(partner=2))
    assert [seat.offers for seat in scene.view(0).seats] == [[], [], []]


@pytest.mark.rule("M20")
def test_firing_at_an_ally_ends_the_alliance_but_an_older_nuke_does_not():
    scene = position(3, hand=[NUKE_1], nukes=[nuke(1, 2, 1)])
    ally(scene, 1, 2)
    assert go_round(scene).one(pb.CountryHit).seat == 2
    assert shown(scene, 1).allies == [2]
    launch(scene, 2)
    assert shown(scene, 2).allies == []


@pytest.mark.rule("M20")
@pytest.mark.parametrize(
    ("players", "survivors", "win"),
    [(2, 2, False), (3, 2, True), (3, 3, False), (4, 2, True), (4, 3, False), (5, 3, True)],
)
def test_allied_survivors_win_together_if_they_are_at_most_half(players, survivors, win):
    scene = position(players, healths={1: 3}, players_for_alliances=2)
    for seat in range(survivors + 1, players + 1):
        scene.resign(seat)
    for pair in [(1, 2), (1, 3), (2, 3)][: 1 if survivors == 2 else 3]:
        assert scene.outcome is None
        ally(scene, *pair)
    if win:
        assert scene.outcome.reason == "ALLIANCE"
        assert [seat for seat, rank in scene.ranks.items() if rank == 1] == [1, 2, 3][:survivors]
    else:
        assert scene.outcome is None


@pytest.mark.rule("M20")
@pytest.mark.parametrize(("players", "options"), [(2, {}), (5, {"players_for_alliances": 6})])
def test_too_few_players_have_no_alliances(players, options):
    scene = position(players, **options)
    assert scene.legal(1, pb.OfferAlliance) == []
    assert scene.refusal(1, pb.OfferAlliance(partner=2)) == "NO_ALLIANCES"


@pytest.mark.rule("M20", "M21")
def test_the_end_is_checked_after_all_the_hits_of_a_move():
    scene = position(3, nukes=[nuke(2, 3, 1), nuke(2, 1, 1)], healths={1: 1, 3: 1})
    ally(scene, 1, 2)
    end_turn(scene)
    assert (scene.outcome.reason, scene.ranks) == ("LAST_COUNTRY", {1: 2, 2: 1, 3: 2})


@pytest.mark.rule("M20", "M21")
def test_the_last_country_wins_whatever_is_still_flying_and_the_rest_rank_by_lasting():
    flying = [nuke(2, 3, 1, NUKE_2), nuke(2, 1, 2), nuke(3, 2, 2, NUKE_2)]
    scene = position(3, nukes=flying, healths={1: 1, 2: 2, 3: 1})
    go_round(scene)
    end_turn(scene)
    assert distances(scene) == {3: 1}
    assert (scene.ranks, scene.scores) == ({1: 2, 2: 1, 3: 3}, {1: 0, 2: 2, 3: 0})


@pytest.mark.rule("M21")
def test_if_nobody_is_left_the_last_to_fall_share_first_place():
    flying = [nuke(2, 3, 1), nuke(3, 1, 1), nuke(3, 2, 1)]
    scene = position(3, nukes=flying, health=1)
    go_round(scene)
    assert (scene.outcome.reason, scene.ranks) == ("MUTUAL_DESTRUCTION", {1: 1, 2: 1, 3: 3})


@pytest.mark.rule("M21")
def test_after_the_last_turn_the_survivors_rank_by_health():
    scene = position(4, nukes=[nuke(2, 4, 1)], healths={1: 4, 2: 7, 3: 4, 4: 1}, max_turns=10)
    for _ in range(9):
        end_turn(scene)
    assert (scene.view(0).turn, scene.outcome) == (10, None)
    assert not end_turn(scene).of(pb.TurnStarted)
    assert (scene.outcome.reason, scene.ranks) == ("TURN_LIMIT", {1: 2, 2: 1, 3: 2, 4: 4})
    assert scene.scores == {1: 4, 2: 7, 3: 4, 4: 0}


@pytest.mark.rule("M21")
def test_the_default_limit_is_200_turns_for_each_player():
    assert [Scene(Mad(), players).view(0).config.max_turns for players in (2, 5)] == [400, 1000]
