"""A match that was created under version 1 of the rules."""

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.api.v1.match_pb2 import MATCH_STATUS_CLOSED
from tablefold.bots import RandomBot
from tablefold.engine import audit
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.games.mad import Mad
from tablefold.search.headless import facts_in, send, start_match, step


class FirstRules(Mad):
    rules_version, audited_versions = 1, ()
    options = Mad.options[:6]


def stored(players, events):
    match = start_match(FirstRules(), players, 1, pb.Config(max_turns=60))
    for _ in range(events):
        step(match, [RandomBot()] * players)
    return FoldedMatch.load(match.entries_after(0))


def test_two_players_may_still_ally():
    match = stored(2, 0)
    assert match.rules_version == 2
    result = send(match, 1, pb.OfferAlliance(partner=2), match.last.time_micros)
    assert result.HasField("accepted")


def test_it_plays_on_with_emps_that_spare_other_routes_and_verifies_whole():
    match, spared = stored(3, 100), 0
    while match.table.status != MATCH_STATUS_CLOSED:
        step(match, [RandomBot()] * 3)
        for fact in facts_in(match, match.entries_after(match.seq - 1)):
            if isinstance(fact, pb.EmpPlayed):
                nukes = match.table.state.nukes.values()
                spared += sum(not n.jam for n in nukes if fact.target not in (n.sender, n.target))
    assert spared
    report = audit(match.entries_after(0))
    assert report.passed and not report.undecided
