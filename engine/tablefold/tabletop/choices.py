"""What a seat may choose in an action, and each choice in words."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations, islice
from math import comb
from typing import Any, Final, Generic, TypeVar

from tablefold.engine import Chance
from tablefold.engine.kit import holds
from tablefold.tabletop.mistakes import mistake
from tablefold.tabletop.pieces import Piece, Square
from tablefold.tabletop.state import Answer

T = TypeVar("T")

MOST_CHOICES = 20_000
_LARGEST_NUMBER = 999_999_999
NOT_THERE: Final = object()


def _word(one: object, where: str) -> str:
    if isinstance(one, Piece):
        return one.name
    if isinstance(one, bool):
        return "yes" if one else "no"
    if isinstance(one, Square | int | str) and one != "":
        return str(one)
    raise mistake(
        f"{one!r} can't be chosen. A choice is a piece, a square, a seat, a word, a number or a"
        " bool, or a list of those, or a tuple of them that may end with a list.",
        where,
    )


@lru_cache(maxsize=10_000)
def _answer_of_square(square: Square) -> Answer:
    return Answer((str(square),))


def answer_of(choice: object, where: str = "") -> Answer:
    """A tuple is picked in order, and a list in any order."""
    # The usual two come first, since search spends much of its time here.
    if isinstance(choice, Piece):
        return Answer((choice.name,))
    if isinstance(choice, Square):
        return _answer_of_square(choice)
    if not isinstance(choice, tuple | list):
        return Answer((_word(choice, where),))
    steps = choice if isinstance(choice, tuple) else (choice,)
    group = steps[-1] if steps and isinstance(steps[-1], list) else None
    return Answer(
        tuple(_word(each, where) for each in (steps if group is None else steps[:-1])),
        tuple(sorted(_word(each, where) for each in group or ())),
    )


def pieces_in(choice: object) -> list[Piece]:
    if isinstance(choice, tuple | list):
        return [piece for each in choice for piece in pieces_in(each)]
    return [choice] if isinstance(choice, Piece) else []


class Menu(ABC):
    """The choices that one seat has in one action."""

    @abstractmethod
    def answers(self) -> Iterable[Answer]:
        """Each once, with the default first."""

    @abstractmethod
    def choice_for(self, answer: Answer) -> Any:
        """What the rules are given, or `NOT_THERE`."""

    def default(self) -> Answer | None:
        return next(iter(self.answers()), None)

    def at_random(self, chance: Chance) -> Answer | None:
        answers = list(self.answers())
        return chance.choice(answers) if answers else None


class NoChoice(Menu):
    def answers(self) -> Iterable[Answer]:
        return [Answer()]

    def choice_for(self, answer: Answer) -> Any:
        return None if answer == Answer() else NOT_THERE


class Numbers(Menu):
    def __init__(self, numbers: range) -> None:
        self.numbers = numbers

    def answers(self) -> Iterable[Answer]:
        return (Answer(number=number) for number in self.numbers)

    def choice_for(self, answer: Answer) -> Any:
        is_number = answer.number is not None and not (answer.choices or answer.several)
        return answer.number if is_number and answer.number in self.numbers else NOT_THERE

    def at_random(self, chance: Chance) -> Answer | None:
        return Answer(number=chance.choice(self.numbers)) if self.numbers else None


class Listed(Menu):
    def __init__(self, choices: Iterable[object], where: str) -> None:
        self._choices, self._where = list(islice(choices, MOST_CHOICES + 1)), where
        if len(self._choices) > MOST_CHOICES:
            raise mistake(f"It has over {MOST_CHOICES:,} choices. Ask in two steps.", where)

    def answers(self) -> Iterable[Answer]:
        return dict.fromkeys([answer_of(choice, self._where) for choice in self._choices])

    def default(self) -> Answer | None:
        return answer_of(self._choices[0], self._where) if self._choices else None

    def choice_for(self, answer: Answer) -> Any:
        return next((c for c in self._choices if answer_of(c, self._where) == answer), NOT_THERE)


class Several(Menu, Generic[T]):
    """It checks an answer without going through every set, of which there may be hundreds."""

    def __init__(self, items: Iterable[T], sizes: range) -> None:
        items = list(items)
        words = [_word(each, "") for each in items]
        self._items = dict(zip(words, items, strict=True))
        # Copies go together, so that each set has one spelling.
        self._words = list(Counter(words).elements())
        self._sizes = range(max(0, sizes.start), min(sizes.stop, len(items) + 1))
        if sum(comb(len(items), size) for size in self._sizes) > MOST_CHOICES:
            raise mistake(f"That is over {MOST_CHOICES:,} sets. Ask for one piece at a time.")

    def __iter__(self) -> Iterator[list[T]]:
        return (self.choice_for(answer) for answer in self.answers())

    def answers(self) -> Iterable[Answer]:
        for size in self._sizes:
            for words in dict.fromkeys(combinations(self._words, size)):
                yield Answer((), words)

    def choice_for(self, answer: Answer) -> Any:
        if answer.choices or answer.number is not None or len(answer.several) not in self._sizes:
            return NOT_THERE
        if not holds(self._words, answer.several):
            return NOT_THERE
        return [self._items[word] for word in sorted(answer.several, key=self._words.index)]


def several(items: Iterable[T], count: int, most: int | None = None) -> Iterable[list[T]]:
    """Each way to choose `count` of these, or from `count` to `most`."""
    return Several(items, range(count, (count if most is None else most) + 1))


def menu_of(choices: object, where: str) -> Menu:
    if type(choices) is list:
        return Listed(choices, where)
    if isinstance(choices, Menu):
        return choices
    if isinstance(choices, range) and choices.step == 1:
        if choices and max(-choices[0], choices[-1]) > _LARGEST_NUMBER:
            raise mistake("The numbers in a range may have up to 9 digits.", where)
        return Numbers(choices)
    if isinstance(choices, set | frozenset | str) or not isinstance(choices, Iterable):
        raise mistake(
            f"Its choices must be a list or a range, with a fixed order, not {choices!r:.60}.",
            where,
        )
    return Listed(choices, where)
