"""A match that a release stored under rules version 1 keeps those rules as it plays on."""

from pathlib import Path

import pytest

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.match_pb2 import MATCH_STATUS_CLOSED
from tablefold.bots import sensible_bot
from tablefold.engine import audit, read_archive
from tablefold.engine.kit import parse_cards
from tablefold.engine.present.position import legal_for
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.games.soldier_spy.environment import effect_of
from tablefold.search.headless import step
from tests.games.soldier_spy.positions import War

RELEASED = Path(__file__).parents[2] / "release" / "format-1" / "soldier-spy.tfm"


@pytest.fixture
def match():
    """It waits for the second wager of its first duel."""
    log = read_archive(RELEASED.read_bytes())
    match = FoldedMatch.load(log[:1])
    for entry in log[1:]:
        match.fold(entry)
        state = match.table.state
        if state and state.phase == pb.PHASE_DUEL and state.attack.wagers:
            return FoldedMatch.load(log[: match.seq])
    raise AssertionError("the released match has no duel")


def test_it_plays_on_with_distinct_wagers_and_verifies_whole(match):
    state = match.table.state
    allowed = [each.difference for each in legal_for(match, state.round.seat)]
    assert sorted(allowed + state.attack.wagers) == list(range(9))
    while match.table.status != MATCH_STATUS_CLOSED:
        step(match, [sensible_bot("soldier-spy")] * len(state.seats))
    assert match.last.rules_version == 2
    assert audit(match.entries_after(0)).passed


def test_it_keeps_its_effects_and_its_facing_rule(match):
    config = match.table.state.config
    effects = [effect_of(card, config) for card in parse_cards("5♣ 6♣ 10♣ Joker")]
    assert effects == [pb.EFFECT_RALLY, pb.EFFECT_FATIGUE, pb.EFFECT_FATIGUE, pb.EFFECT_ECLIPSE]
    war = War("5♥ | 6♥", "2♦")
    with war.given() as state:
        state.config = config
    assert war.targets("5♥ 6♥") == {"2♦"}
