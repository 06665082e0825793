"""What comes of a match that was stored under version 1 of its game's rules."""

from pathlib import Path

import pytest

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as spy
from tablefold.api.v1.log_pb2 import MatchKeyed
from tablefold.engine import audit, read_archive
from tablefold.engine.referee import rematch
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.games.soldier_spy.environment import VERSION_1_EFFECTS
from tablefold.search.headless import START_MICROS
from tests.games.ours import GAMES
from tests.support.forking import branch_of, closed, started

RELEASED = Path(__file__).parents[1] / "release/format-1"
FIRST_RULES = {
    "mad": {"emp_slows_all": False, "players_for_alliances": 2},
    "takeover": {"end_when_spent": False},
    "soldier-spy": {
        "wagers": spy.WAGERS_DISTINCT,
        "strict_facing": False,
        "effects": VERSION_1_EFFECTS,
    },
}


def config_of(match):
    return match.codec.config(match.charter.config)


def rematched(match):
    keyed = MatchKeyed(secret=bytes(32))
    return rematch.create(rematch.rematch_of(match), "again", keyed, START_MICROS)


@pytest.mark.parametrize("game", GAMES)
def test_its_forks_and_rematches_keep_its_rules_and_verify(game):
    log = read_archive((RELEASED / f"{game}.tfm").read_bytes())
    first, fork = FoldedMatch.load(log), started(branch_of(log, 15))
    assert config_of(fork) == config_of(first)

    expected = config_of(first)
    expected.MergeFrom(type(expected)(**FIRST_RULES.get(game, {})))
    closed(fork)
    for again in rematched(first), rematched(fork):
        assert config_of(again) == expected
        assert audit(closed(again)).passed
