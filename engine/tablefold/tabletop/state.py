"""The state of any tabletop game. It is plain data, which names things and never holds them."""

from typing import TypeAlias

from msgspec import Struct

Knowledge: TypeAlias = dict[str, dict[int, list[str]]]
"""For each hidden place and each viewer who can't see into it, pieces that they know are there."""


def place_of(name: str, seat: int) -> str:
    """The key of a zone, value or dice: "deck", or for a seat's own, "hand 2"."""
    return f"{name} {seat:d}" if seat else name


class Answer(Struct, frozen=True, gc=False):
    """A choice in words, as an action carries it."""

    choices: tuple[str, ...] = ()
    several: tuple[str, ...] = ()
    number: int | None = None

    @property
    def words(self) -> list[str]:
        return [*self.choices, *self.several, *([] if self.number is None else [str(self.number)])]


class Question(Struct):
    seat: int
    actions: list[str]
    is_offer: bool
    prompt: str
    key: int
    sealed: Answer | None = None


class Countdown(Struct, frozen=True):
    name: str
    seconds: float
    key: int


class Ending(Struct, frozen=True):
    reason: str
    text: str
    winners: list[int]


class State(Struct):
    players: int
    pieces: dict[str, list[str]] = {}
    """What is in each zone, with the top last."""
    numbers: dict[str, int] = {}
    words: dict[str, str] = {}
    squares: dict[str, str] = {}
    dice: dict[str, list[int]] = {}
    covered_dice: list[str] = []
    """Those that only their owners see."""
    known: Knowledge = {}
    just_learned: Knowledge = {}
    """From the moves of chosen pieces in this event, which count as made all at once."""
    lacking: dict[str, list[str]] = {}
    questions: list[Question] = []
    countdown: Countdown | None = None
    last_key: int = 0
    races: dict[str, int] = {}
    """The event in which each race was last won."""
    idle_moves: int = 0
    """Defaults and timers since a player last moved."""
    out: list[int] = []
    """In the order that they went out."""
    resigned: list[int] = []
    ending: Ending | None = None
