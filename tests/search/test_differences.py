from random import Random
from statistics import fmean, stdev

import pytest

from tablefold.search.differences import PairedTally, judged, precedence


def difference(pairs, is_rate=False):
    tally = PairedTally()
    for before, after in pairs:
        tally.add(before, after, is_rate=is_rate)
    return tally.difference("measure", "label")


def test_the_interval_is_that_of_each_seeds_difference_however_large_the_values():
    luck = Random(1)
    before = [10**9 + luck.gauss(0, 100) for _ in range(50)]
    gains = [luck.gauss(3, 1) for _ in before]
    found = difference(([each], [each + gain]) for each, gain in zip(before, gains, strict=True))
    assert found.value == pytest.approx(fmean(gains), abs=1e-4)
    assert found.high - found.value == pytest.approx(1.96 * stdev(gains) / 50**0.5, rel=1e-3)
    assert found.size == pytest.approx(fmean(gains) / stdev(before), rel=0.02)


def test_repeating_an_observation_within_a_match_does_not_narrow_the_interval():
    luck = Random(2)
    pairs = [([luck.random()], [luck.random()]) for _ in range(40)]
    repeated = difference((before * 9, after * 5) for before, after in pairs)
    assert (repeated.low, repeated.high) == (difference(pairs).low, difference(pairs).high)


def test_a_rare_figure_has_no_interval_and_one_that_a_run_lacks_no_difference():
    rare = difference([([False], [True])] * 29, is_rate=True)
    assert (rare.value, rare.size, rare.low, judged([rare])[0].stands_out) == (1, 2, None, False)
    common = difference([([False], [False])] * 29 + [([False], [True])], is_rate=True)
    assert sorted([rare, common], key=precedence) == [common, rare]
    assert difference([([], [1])] * 40) is None


def test_rates_that_always_agreed_still_have_an_interval():
    same = difference([([True], [True]), ([False], [False])] * 50, is_rate=True)
    assert (same.value, same.p_value) == (0, 1)
    assert 0.02 < same.high == -same.low < 0.04


def test_noise_is_covered_by_its_intervals_and_seldom_stands_out():
    luck = Random(3)

    def some():
        return [luck.random() < 0.3 for _ in range(luck.randrange(4))]

    def row():
        pairs = ((some(), some()) for _ in range(60))
        return difference(filter(any, pairs), is_rate=True)

    reports = [judged([row() for _ in range(20)]) for _ in range(30)]
    missed = fmean(not each.low <= 0 <= each.high for report in reports for each in report)
    assert 0.02 < missed < 0.07
    assert sum(any(each.stands_out for each in report) for report in reports) <= 3
