from itertools import permutations

import pytest

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import SPECTATOR
from tablefold.games.franchise import Franchise
from tablefold.games.franchise.pieces import Cards
from tablefold.testing.scene import Scene
from tests.games.franchise.positions import (
    A,
    at,
    card,
    hand_out,
    play_round,
    position,
    seal,
    shown,
    take_defaults,
)

PLAYS = "A on C3", "B on C3", "HQ A on C4"


@pytest.mark.rule("F5")
def test_a_play_is_secret_until_the_last_is_sealed():
    scene = position()
    actions = hand_out(scene, *PLAYS)
    scene.act(1, actions[1])
    assert scene.text(1) == "Seat 1 seals Influence A on C3."
    assert scene.view(1).seats[0].sealed_play.square == actions[1].square
    for viewer in (2, SPECTATOR):
        assert scene.seen_by(viewer) == [pb.PlaySealed(seat=1)]
        assert not scene.view(viewer).seats[0].HasField("sealed_play")
    assert scene.asked == [(2, "SEAL_PLAY"), (3, "SEAL_PLAY")]
    scene.act(3, actions[3])
    assert not scene.view(SPECTATOR).squares
    scene.act(2, actions[2])
    revealed = scene.seen_by(SPECTATOR).of(pb.PlayRevealed)
    assert [(fact.seat, fact.play.card) for fact in revealed] == [
        (seat, action.card) for seat, action in actions.items()
    ]


@pytest.mark.rule("F5")
def test_a_sealed_play_is_final():
    scene = position()
    first, *_, other = scene.legal(1)
    scene.act(1, first)
    assert scene.refusal(1, other) == "ALREADY_SEALED"
    assert scene.legal(1) == []


@pytest.mark.rule("F5")
def test_the_order_of_sealing_changes_nothing():
    results = []
    for order in permutations((1, 2, 3)):
        scene = position()
        actions = hand_out(scene, *PLAYS)
        facts = [scene.act(seat, actions[seat]) for seat in order][-1]
        results.append((facts[1:], scene.state))
    assert all(result == results[0] for result in results)


def test_a_late_play_does_not_land_in_the_next_round():
    scene = position()
    seen = scene.seq
    take_defaults(scene)
    assert scene.refusal(1, scene.legal(1)[0], seen=seen) == "NOT_SEEN"


@pytest.mark.parametrize(
    "action",
    [
        pb.SealPlay(),
        seal("B on B1"),
        seal("A on B2"),
        seal("A on A11"),
        pb.SealPlay(card={"effect": pb.EFFECT_CITY, "company": A}, square={"row": 2, "column": 1}),
        pb.SealPlay(card={"effect": 99, "company": -1}, square={"row": 2**32 - 1}),
    ],
)
def test_only_cards_in_the_hand_can_be_sealed(action):
    scene = position()
    with scene.given() as state:
        state.seats[1].hand = Cards([card("A"), card("City"), card("A")], [at("B1")] * 3)
    assert scene.legal(1) == [seal("A on B1"), seal("City on B1")]
    assert scene.refusal(1, action) == "NOT_IN_HAND"


@pytest.mark.rule("F13")
def test_a_new_card_is_first_seen_by_the_neighbour():
    scene = position()
    hand_out(scene, *PLAYS)
    kept = {seat: each.hand for seat, each in scene.state.seats.items()}
    moves = play_round(scene, *PLAYS).of(pb.CardsMoved)
    draws = [move for move in moves if move.source.zone == pb.ZONE_DECK]
    for seat, left in ((1, 2), (2, 3), (3, 1)):
        [action], [location] = draws[seat - 1].cards.actions, draws[seat - 1].cards.locations
        passed = Cards(
            [*kept[seat].actions[1:], (action.effect, action.company)],
            [*kept[seat].locations[1:], (location.row, location.column)],
        )
        assert scene.state.seats[left].hand == passed.in_order()
        faces = [
            (move.source.seat, move.destination.seat)
            for move in scene.seen_by(left).of(pb.CardsMoved)
            if move.destination.zone == pb.ZONE_HAND and move.cards.actions
        ]
        assert faces == [(seat, left)]


@pytest.mark.rule("F14")
def test_locations_go_back_before_the_draw_and_actions_are_discarded():
    scene = position(location_copies=1)
    facts = take_defaults(scene)
    shuffled = facts.one(pb.DeckShuffled)
    assert (shuffled.cards.action_count, shuffled.cards.location_count) == (0, 100 - 15 + 3)
    assert all(fact.play.square in shuffled.cards.locations for fact in facts.of(pb.PlayRevealed))
    view = scene.view(SPECTATOR)
    assert view.deck == pb.Cards(action_count=120 - 15 - 3, location_count=100 - 15)
    assert view.discard_size == 3


@pytest.mark.rule("F14")
def test_the_discards_are_reshuffled_when_the_deck_runs_out_between_two_draws():
    scene = position()
    with scene.given() as state:
        state.deck.actions, state.discard.actions = state.deck.actions[:1], state.deck.actions[1:]
    shuffles = take_defaults(scene).of(pb.DeckShuffled)
    assert [fact.cards.action_count for fact in shuffles] == [0, 104 + 3]
    assert scene.view(SPECTATOR).discard_size == 0
    Franchise().check_invariants(scene.state)


def test_a_match_of_timeouts_ends_with_no_investments():
    scene = Scene(Franchise(), turn_seconds=1)
    facts = scene.wait(19)
    assert scene.outcome.reason == "ROUNDS_PLAYED"
    assert [fact.company for fact in facts.of(pb.InvestmentChosen)] == [0] * 9


@pytest.mark.rule("F19")
def test_a_resigned_hand_and_its_sealed_play_go_back_into_the_decks():
    scene = position()
    actions = hand_out(scene, "A on C3", "B on D4", "C on E5")
    scene.act(1, actions[1])
    shuffled = scene.resign(1).one(pb.DeckShuffled).cards
    assert (shuffled.action_count, shuffled.location_count) == (120 - 10, 200 - 10)
    assert not scene.seen_by(2).one(pb.CardsMoved).cards.actions
    scene.act(2, actions[2])
    facts = scene.act(3, actions[3])
    assert [fact.seat for fact in facts.of(pb.PlayRevealed)] == [2, 3]
    assert not shown(scene, "C3").cubes


@pytest.mark.rule("F19")
def test_nobody_waits_for_a_resigned_seat_and_hands_skip_it():
    scene = position(rounds=2)
    for seat in (1, 3):
        scene.act(seat, scene.legal(seat)[0])
    moves = scene.resign(2).of(pb.CardsMoved)
    passes = [(move.source.seat, move.destination.seat) for move in moves]
    assert [pair for pair in passes if all(pair)] == [(1, 3), (3, 1)]
    take_defaults(scene)
    assert (scene.outcome.reason, scene.ranks[2]) == ("ROUNDS_PLAYED", 3)


@pytest.mark.rule("F19")
def test_resigning_ends_the_wait_to_invest_and_the_last_player_wins():
    scene = position(invest_every=1)
    take_defaults(scene)
    scene.act(1, pb.Pass())
    scene.act(2, pb.Pass())
    assert scene.resign(3).of(pb.RoundStarted) == [pb.RoundStarted(round=2)]
    scene.act(1, scene.legal(1)[0])
    facts = scene.resign(2)
    assert not facts.of(pb.PlayRevealed) and len(facts.of(pb.PortfolioRevealed)) == 3
    assert (scene.outcome.reason, scene.ranks) == ("LAST_PLAYER", {1: 1, 2: 2, 3: 2})
