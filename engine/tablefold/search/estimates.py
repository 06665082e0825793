"""Rates and means with their 95% confidence intervals, from a stream of observations."""

import re
from collections import defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from math import sqrt
from statistics import NormalDist
from typing import Literal

from msgspec import Struct

Z = NormalDist().inv_cdf(0.975)
FEWEST_FOR_AN_INTERVAL = 30
DIGITS = 6


class Estimate(Struct, frozen=True):
    label: str
    kind: Literal["rate", "mean"]
    value: float
    low: float | None
    high: float | None
    observations: int


class Share(float):
    """Part of a win, which counts towards a rate as a bool does."""


def is_of_a_rate(value: float) -> bool:
    return isinstance(value, bool | Share)


class Tally:
    """The observations under one label."""

    def __init__(self) -> None:
        self.count = 0
        self.mean = 0.0
        self._spread = 0.0
        self.is_rate = True

    def add(self, value: float, *, is_rate: bool) -> None:
        """Welford's method, which keeps its precision when values are large and close."""
        self.count += 1
        before = value - self.mean
        self.mean += before / self.count
        self._spread += before * (value - self.mean)
        self.is_rate &= is_rate

    @property
    def variance(self) -> float:
        return self._spread / self.count

    def estimate(self, label: str) -> Estimate:
        count, mean = self.count, self.mean
        low = high = None
        if self.is_rate:
            low, high = wilson_interval(mean, count)
        elif count >= FEWEST_FOR_AN_INTERVAL:
            margin = Z * sqrt(self._spread / (count - 1) / count)
            low, high = mean - margin, mean + margin
        low, high = (None if end is None else round(end, DIGITS) for end in (low, high))
        kind: Literal["rate", "mean"] = "rate" if self.is_rate else "mean"
        return Estimate(label, kind, round(mean, DIGITS), low, high, count)


def wilson_interval(rate: float, count: int) -> tuple[float, float]:
    """Unlike the plain normal interval, it holds up near 0 and 1, and for small counts."""
    weight = Z**2 / count
    centre = (rate + weight / 2) / (1 + weight)
    margin = sqrt(weight * max(0, rate * (1 - rate)) + weight**2 / 4) / (1 + weight)
    return max(0.0, centre - margin), min(1.0, centre + margin)


class LabelOrder:
    """Keeps labels as they are given, Ace to King say, if the lists agree. If not, sorts them."""

    def __init__(self) -> None:
        self._earlier: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, labels: Iterable[str]) -> None:
        distinct = list(dict.fromkeys(labels))
        for label in distinct:
            self._earlier.setdefault(label, set())
        for first, second in pairwise(distinct):
            self._earlier[second].add(first)

    def labels(self) -> list[str]:
        sorter = TopologicalSorter(self._earlier)
        try:
            sorter.prepare()
        except CycleError:
            return sorted(self._earlier, key=_naturally)
        if all(label.isdecimal() for label in self._earlier):
            return sorted(self._earlier, key=_naturally)
        ordered: list[str] = []
        ready: list[str] = []
        while sorter.is_active():
            ready = sorted([*ready, *sorter.get_ready()], key=_naturally)
            ordered.append(ready.pop(0))
            sorter.done(ordered[-1])
        return ordered


def _naturally(label: str) -> tuple[list[int | str], str]:
    """Puts 2 before 10."""
    parts = re.split(r"(\d+)", label)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], label


class Measure:
    """Tallies under labels."""

    def __init__(self) -> None:
        self._tallies: defaultdict[str, Tally] = defaultdict(Tally)
        self._order = LabelOrder()

    def add(self, observations: Iterable[tuple[str, float]]) -> None:
        """One match's observations."""
        labels = []
        for label, value in observations:
            self._tallies[label].add(value, is_rate=is_of_a_rate(value))
            labels.append(label)
        self._order.add(labels)

    def estimates(self) -> list[Estimate]:
        return [self._tallies[label].estimate(label) for label in self._order.labels()]


def rate_of(label: str, hits: int, count: int) -> Estimate:
    low, high = (round(end, DIGITS) for end in wilson_interval(hits / count, count))
    return Estimate(label, "rate", round(hits / count, DIGITS), low, high, count)
