"""Shuffles and dice that anyone can recompute from a match's key."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import TypeVar

T = TypeVar("T")

_SPAN = 1 << 64


class Chance:
    """Draw `n` is the 8-byte BLAKE2b of `n` under the key, both read as big-endian integers.

    Stored matches are verified against this, so no method may ever change what it draws.
    """

    __slots__ = ("_key", "draws")

    def __init__(self, key: bytes, draws: int = 0) -> None:
        self._key = key
        self.draws = draws

    @classmethod
    def from_seed(cls, *seed: int | str) -> "Chance":
        """A generator for bots and tests, the same for the same seed on any machine."""
        return cls(blake2b("/".join(map(str, seed)).encode(), digest_size=32).digest())

    def below(self, bound: int) -> int:
        """A whole number from 0 to `bound` - 1."""
        if not 0 < bound <= _SPAN:
            raise ValueError(f"can't draw a number below {bound}")
        # Draws in the last, partial run of `bound` values would favour the low results.
        fair = _SPAN - _SPAN % bound
        while True:
            digest = blake2b(self.draws.to_bytes(8), key=self._key, digest_size=8).digest()
            self.draws += 1
            if (number := int.from_bytes(digest)) < fair:
                return number % bound

    def between(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + self.below(high - low + 1)

    def die(self) -> int:
        """A roll of a six-sided die."""
        return self.between(1, 6)

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        """A Fisher-Yates shuffle, from the last place down."""
        result = list(items)
        for place in range(len(result) - 1, 0, -1):
            other = self.below(place + 1)
            result[place], result[other] = result[other], result[place]
        return result


class LoadedChance(Chance):
    """Its dice are taken off the front of `rolls` while there are any, and those draw nothing."""

    __slots__ = ("rolled", "rolls")

    def __init__(self, key: bytes, draws: int, rolls: list[int]) -> None:
        super().__init__(key, draws)
        self.rolls = rolls
        self.rolled: list[int] = []

    def die(self) -> int:
        if not self.rolls:
            return super().die()
        self.rolled.append(roll := self.rolls.pop(0))
        return roll
