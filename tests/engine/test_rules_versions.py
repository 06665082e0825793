"""A rule is corrected, and the matches from before still fold, play on and are audited."""

import pytest

from tablefold.engine import Option, audit
from tablefold.engine.referee.folded import FoldedMatch
from tests.support.sitting import Sitting, fails_with, forge, whole_state
from tests.support.snatch import Grab, Roll, Snatch


class Revised(Snatch):
    """Version 2 adds a bonus to each prize, as a new option, and has forgotten version 1."""

    rules_version = 2
    options = (*Snatch.options, Option("bonus", "Unused by old matches.", 1, 1, 9))

    def prize(self, context):
        return context.chance.die() + 10


class Remembering(Revised):
    audited_versions = (1,)

    def prize(self, context):
        return context.chance.die() + (10 if context.rules_version >= 2 else 0)


def play_round(sitting):
    seat = sitting.state.roller
    sitting.act(seat, Roll())
    prize = sitting.state.prize
    sitting.act(seat, Grab())
    return prize


def upgraded_midway(game):
    """Six events under version 1, and the rest under `game`."""
    sitting = Sitting()
    prizes = [play_round(sitting)]
    sitting.game, sitting.match = game, FoldedMatch.load(sitting.log, lambda _: game)
    prizes += [play_round(sitting), play_round(sitting)]
    return sitting.close(), prizes


@pytest.mark.parametrize("game", [Revised(), Remembering()])
def test_an_old_log_folds_to_the_same_match(game):
    sitting = Sitting()
    play_round(sitting)
    assert whole_state(FoldedMatch.load(sitting.log, lambda _: game)) == whole_state(sitting.match)


@pytest.mark.parametrize("game", [Revised(), Remembering()])
def test_an_old_match_plays_on_by_the_new_rules(game):
    sitting, prizes = upgraded_midway(game)
    assert [prize > 10 for prize in prizes] == [False, True, True]
    assert [record.rules_version for record in sitting.records] == [1] * 6 + [2] * 5


def test_the_audit_is_whole_if_the_game_still_has_the_old_rules():
    sitting, _ = upgraded_midway(Remembering())
    assert audit(sitting.log, games=lambda _: sitting.game).passed


def test_the_audit_is_partial_without_them_and_does_not_pass():
    sitting, _ = upgraded_midway(Revised())
    report = audit(sitting.log, games=lambda _: sitting.game)
    assert (report.passed, report.problem, report.undecided, report.events) == (False, "", 6, 11)


@pytest.mark.parametrize(("game", "seq"), [(Remembering(), 1), (Remembering(), 5), (Revised(), 7)])
def test_a_change_is_found_in_any_event_whose_rules_are_known(game, seq):
    records = upgraded_midway(game)[0].records
    records[seq - 1].draws += 1
    assert audit(forge(records), games=lambda _: game).bad_seq == seq


@pytest.mark.parametrize(("seq", "version"), [(1, 0), (8, 1), (8, 0)])
def test_an_event_cannot_hide_from_the_audit_behind_an_older_version(seq, version):
    records = upgraded_midway(Revised())[0].records[:seq]
    records[-1].rules_version = version
    report = audit(forge(records), games=lambda _: Revised())
    assert (report.bad_seq, "older rules" in report.problem) == (seq, True)


def test_an_older_release_refuses_a_log_of_newer_rules():
    sitting, _ = upgraded_midway(Revised())
    for read in (FoldedMatch.load, audit):
        with fails_with("NEWER_FORMAT", "version 2 of the rules of snatch.*Upgrade"):
            read(sitting.log, games=lambda _: Snatch())
