from statistics import fmean, stdev

import pytest

from tablefold.search.estimates import LabelOrder, Measure, wilson_interval


@pytest.mark.parametrize(
    ("hits", "count", "interval"),
    [(50, 100, (0.4038, 0.5962)), (0, 10, (0, 0.2775)), (10, 10, (0.7225, 1))],
)
def test_wilsons_interval(hits, count, interval):
    assert wilson_interval(hits / count, count) == pytest.approx(interval, abs=1e-4)


def test_bools_make_a_rate_and_numbers_a_mean_whose_interval_needs_thirty():
    values, measure = [10**9 + number**2 for number in range(40)], Measure()
    for value in values:
        measure.add([("even", value % 2 == 0), ("size", value)])
    measure.add([("size", values[0]), ("rare", 1)])
    values.append(values[0])
    even, size, rare = measure.estimates()
    assert (even.kind, even.value, even.observations) == ("rate", 0.5, 40)
    assert (size.kind, size.value) == ("mean", pytest.approx(fmean(values), abs=1e-5))
    assert size.high - size.value == pytest.approx(1.96 * stdev(values) / 41**0.5, rel=1e-4)
    assert (rare.kind, rare.low, rare.high) == ("mean", None, None)


@pytest.mark.parametrize(
    ("lists", "ordered"),
    [
        ([["Ace", "King"], ["Ace", "2", "King"], ["2", "10", "King"]], ["Ace", "2", "10", "King"]),
        ([["b10", "b2"], ["b2", "b10", "a"]], ["a", "b2", "b10"]),
        ([["10", "2"], ["0"]], ["0", "2", "10"]),
    ],
)
def test_labels_keep_the_games_order_if_it_has_one(lists, ordered):
    order = LabelOrder()
    for labels in lists:
        order.add(labels)
    assert order.labels() == ordered
