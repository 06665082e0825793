"""Seats round a table. They are numbered from 1, and left is the next number, wrapping round."""

from bisect import bisect_right
from collections.abc import Iterable


def going_left(first: int, seats: Iterable[int]) -> list[int]:
    """`seats` in order, starting at `first` or, if it isn't one of them, at the next that is."""
    return sorted(seats, key=lambda seat: (seat < first, seat))


def left_of(seat: int, seats: Iterable[int]) -> int:
    """The next of `seats` to the left."""
    in_order = sorted(seats)
    return in_order[bisect_right(in_order, seat) % len(in_order)]
