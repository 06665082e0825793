"""Estimates and differences in words."""

from tablefold.search.differences import Difference
from tablefold.search.estimates import Estimate


def in_words(estimate: Estimate | None) -> tuple[str, str, str]:
    """The value, its interval, and how many observations it rests on."""
    if estimate is None:
        return "-", "", ""
    value, low, high = estimate.value, estimate.low, estimate.high
    form = _form(estimate.kind, value)
    interval = "" if low is None else f"[{low:{form}}, {high:{form}}]"
    return f"{value:{form}}", interval, f"n={estimate.observations:,}"


def change_in_words(difference: Difference) -> tuple[str, str, str]:
    """The difference, its interval, and the two values. Rates differ by percentage points."""
    form = _form(difference.kind, max(abs(difference.before), abs(difference.after)))
    value, low, high = (
        f"{number or 0:+z{form}}".removesuffix("%")
        for number in (difference.value, difference.low, difference.high)
    )
    return (
        f"{value} pts" if difference.kind == "rate" else value,
        "" if difference.low is None else f"[{low}, {high}]",
        f"{difference.before:{form}} to {difference.after:{form}}",
    )


def _form(kind: str, value: float) -> str:
    return ".1%" if kind == "rate" else ",.1f" if abs(value) >= 100 else ".2f"
