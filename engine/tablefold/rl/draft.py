"""A move that is being spelled: which tokens may come next, and what they add up to."""

from collections.abc import Sequence

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.bots import with_number
from tablefold.engine import Legal, Ranged
from tablefold.rl.tokens import LOWER, UPPER, WAIT, Letter, Tokens


class _Candidate(Struct):
    move: Legal | None
    letters: list[Letter]
    """Those still to come."""
    spans: Sequence[tuple[int, int]] = ()
    """While a number is being narrowed down, those that are still possible."""

    def fill(self, number: int) -> None:
        """Be done with the next letter."""
        if self.letters.pop(0).first is not None:
            assert isinstance(self.move, Ranged)
            self.move = with_number(self.move, number)


class Draft:
    """Tokens that leave no choice are filled in, but every move takes at least one step."""

    def __init__(self, tokens: Tokens, legal: Sequence[Legal], may_wait: bool) -> None:
        self._candidates = [_Candidate(each, tokens.spelling(each)) for each in legal]
        if may_wait:
            self._candidates.append(_Candidate(None, [Letter((WAIT,))]))
        self.spelled: list[int] = []
        self.span: tuple[int, int] | None = None
        """The lowest and highest of the numbers that are being narrowed down."""
        if len(legal) + may_wait > 1 or isinstance(legal[0], Ranged):
            self._fill_in(keep_last=True)

    @property
    def options(self) -> set[int]:
        if self.span is not None:
            return {LOWER, UPPER}
        return {token for each in self._candidates for token in each.letters[0].tokens}

    @property
    def is_done(self) -> bool:
        return not self._candidates[0].letters

    @property
    def move(self) -> Message | None:
        """Once it is done. None means waiting."""
        move = self._candidates[0].move
        assert not isinstance(move, Ranged)
        return move

    def choose(self, token: int) -> None:
        self._take(token)
        self._fill_in(keep_last=False)

    def _fill_in(self, *, keep_last: bool) -> None:
        while not self.is_done and len(options := self.options) == 1:
            if keep_last and len(self._candidates[0].letters) == 1:
                return
            self._take(options.pop())

    def _take(self, token: int) -> None:
        if self.span is not None:
            low, high = self.span
            middle = (low + high) // 2
            self._narrow(*((low, middle) if token == LOWER else (middle + 1, high)))
            return
        self.spelled.append(token)
        self._candidates = [each for each in self._candidates if token in each.letters[0].tokens]
        for each in self._candidates:
            letter = each.letters[0]
            if letter.spans and token == letter.tokens[-1]:
                each.spans = letter.spans
            else:
                each.fill((letter.first or 0) + letter.tokens.index(token))
        if self._candidates[0].spans:
            self._narrow(-(2**64), 2**64)

    def _narrow(self, low: int, high: int) -> None:
        for each in self._candidates:
            clipped = ((max(start, low), min(end, high)) for start, end in each.spans)
            each.spans = [(start, end) for start, end in clipped if start <= end]
        self._candidates = [each for each in self._candidates if each.spans]
        ends = [end for each in self._candidates for span in each.spans for end in span]
        self.span = min(ends), max(ends)
        if min(ends) == max(ends):
            self.span = None
            for each in self._candidates:
                each.spans = ()
                each.fill(ends[0])
