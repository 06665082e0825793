"""How a figure differs between two runs on the same seeds, and whether chance could explain it."""

from collections.abc import Sequence
from itertools import product
from math import erfc, sqrt
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from tablefold.search.estimates import DIGITS, FEWEST_FOR_AN_INTERVAL, Tally, Z

_RISK_OF_A_FALSE_FINDING = 0.05


class Difference(Struct, frozen=True):
    """The second run's rate or mean less the first's."""

    measure: str
    label: str
    kind: Literal["rate", "mean"]
    value: float
    low: float | None
    high: float | None
    observations: int
    """The matches that had this figure, in the run where fewer did."""
    before: float
    after: float
    size: float
    """In standard deviations of both runs' observations together, so from 0 to 2 in any unit."""
    p_value: float | None
    stands_out: bool = False


class PairedTally:
    """One figure in two runs, whose matches may each observe it any number of times.

    A run's value is a total over a count. The variance of the difference comes from the delta
    method, with a seed as the unit, so it allows for all that moves together on one seed.
    """

    def __init__(self) -> None:
        self._before, self._after = Tally(), Tally()
        self._matches = [0, 0]
        self._seeds = 0
        self._origin = 0.0
        self._products = dict.fromkeys(product(range(4), repeat=2), 0.0)

    def add(self, before: Sequence[float], after: Sequence[float], *, is_rate: bool) -> None:
        """One seed's observations."""
        if not self._seeds:
            # Sums of squares lose their precision when values are large and close.
            self._origin = [*before, *after][0]
        self._seeds += 1
        terms: list[float] = []
        for run, (tally, values) in enumerate([(self._before, before), (self._after, after)]):
            for value in values:
                tally.add(value, is_rate=is_rate)
            self._matches[run] += bool(values)
            terms += sum(value - self._origin for value in values), len(values)
        for row, column in self._products:
            self._products[row, column] += terms[row] * terms[column]

    def difference(self, measure: str, label: str) -> Difference | None:
        """None if only one run had the figure."""
        before, after, fewest = self._before, self._after, min(self._matches)
        if not fewest:
            return None
        is_rate, value = before.is_rate and after.is_rate, after.mean - before.mean
        deviation = sqrt((before.variance + after.variance) / 2 + value**2 / 4)
        low = high = p_value = None
        if fewest >= FEWEST_FOR_AN_INTERVAL:
            error = self._standard_error(is_rate)
            low, high = (round(value + side * Z * error, DIGITS) for side in (-1, 1))
            p_value = _p_value(round(value, DIGITS), error, fewest - 1)
        return Difference(
            measure=measure,
            label=label,
            kind="rate" if is_rate else "mean",
            value=round(value, DIGITS),
            low=low,
            high=high,
            observations=fewest,
            before=round(before.mean, DIGITS),
            after=round(after.mean, DIGITS),
            size=round(abs(value) / deviation, DIGITS) if deviation else 0,
            p_value=p_value,
        )

    def _standard_error(self, is_rate: bool) -> float:
        weights: list[float] = []
        for sign, tally in ((-1, self._before), (1, self._after)):
            weights += sign / tally.count, -sign * (tally.mean - self._origin) / tally.count
        squares = sum(weights[r] * weights[c] * each for (r, c), each in self._products.items())
        variance = max(0, squares) * self._seeds / (self._seeds - 1)
        if is_rate:
            # As if one more seed had differed each way: runs that agreed so far may not always.
            variance += sum(1 / matches**2 for matches in self._matches)
        return sqrt(variance)


def _p_value(value: float, error: float, freedom: int) -> float:
    """Two-sided, from Student's t by its usual normal approximation."""
    if not error:
        return 0.0 if value else 1.0
    t = abs(value) / error
    z = t * (1 - 1 / (4 * freedom)) / sqrt(1 + t**2 / (2 * freedom))
    return float(f"{erfc(z / sqrt(2)):.3g}")


def judged(differences: Sequence[Difference]) -> list[Difference]:
    """Marks those that stand out, by Holm's method.

    However many rows differ by chance alone, at most one report in twenty marks any of them.
    """
    p_values = sorted(each.p_value for each in differences if each.p_value is not None)
    highest = -1.0
    for place, p_value in enumerate(p_values):
        if p_value > _RISK_OF_A_FALSE_FINDING / (len(p_values) - place):
            break
        highest = p_value
    return [
        replace(each, stands_out=each.p_value is not None and each.p_value <= highest)
        for each in differences
    ]


def precedence(difference: Difference) -> tuple[bool, bool, float]:
    """Findings first, and last what is too rare for an interval. Within each, the largest first."""
    return not difference.stands_out, difference.low is None, -difference.size
