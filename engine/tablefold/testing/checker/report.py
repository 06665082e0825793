"""What the checker has to say: a broken law, or what its matches covered."""

from collections import Counter
from collections.abc import Callable, MutableSequence
from difflib import unified_diff
from enum import StrEnum
from itertools import islice
from pprint import pformat
from traceback import format_exception
from typing import TypeAlias

from google.protobuf import text_format
from google.protobuf.message import Message
from msgspec import Struct, field

from tablefold.engine.rules.errors import GameFault

_LINES_OF_A_DIFFERENCE = 30
_FRAMES_SHOWN = 4

Warn: TypeAlias = Callable[[str, str], None]
"""Takes a place in the game, such as a prompt or a field, and what is amiss there."""


class Law(StrEnum):
    NEVER_RAISES = "never-raises"
    LISTED_ACCEPTED = "listed-accepted"
    UNLISTED_REFUSED = "unlisted-refused"
    PROMPTS_ANSWERABLE = "prompts-answerable"
    ENDS = "ends"
    OUTCOME = "outcome"
    INVARIANTS = "invariants"
    FOLD = "fold"
    AUDIT = "audit"
    DETERMINISM = "determinism"
    VIEW_LEAK = "view-leak"
    LEGAL_LEAK = "legal-leak"
    PROMPT_LEAK = "prompt-leak"
    REFUSAL_LEAK = "refusal-leak"
    FACT_LEAK = "fact-leak"
    SEALED_LEAK = "sealed-leak"
    DELAY_LEAK = "delay-leak"
    BOT_PEEKS = "bot-peeks"
    WHOLE_VIEW = "whole-view"
    RESAMPLING = "resampling"
    LAYOUT = "layout"
    LAYOUT_CHANGES = "layout-changes"
    PICKS = "picks"
    LEGAL_KEY = "legal-key"


class CheckFailed(AssertionError):
    """A game broke the law named by `law`. The message says where, and how to see it again."""

    def __init__(self, law: str, message: str) -> None:
        super().__init__(law, message)
        self.law = law
        self.message = message

    def __str__(self) -> str:
        return self.message


class CheckReport(Struct):
    """What happened in the matches of a check that passed. Add reports up with `+=`."""

    matches: int = 0
    events: int = 0
    examined: int = 0
    """The positions at which the costly checks ran."""
    actions: Counter[str] = field(default_factory=Counter)
    """How often each type of action was played, by its message's name. Zero for never."""
    facts: Counter[str] = field(default_factory=Counter)
    """How often each type of fact occurred. Zero for never."""
    endings: Counter[str] = field(default_factory=Counter)
    """How many matches ended for each reason."""
    resignations: int = 0
    timeouts: int = 0
    resampled: Counter[str] = field(default_factory=Counter)
    """How often each hidden part was resampled while it held something."""
    changed: Counter[str] = field(default_factory=Counter)
    """How often resampling changed each hidden part."""
    secret_facts: int = 0
    """The facts that were not for everyone."""
    _warnings: dict[str, str] = field(default_factory=dict)
    """The first for each place in the game."""

    @property
    def warnings(self) -> list[str]:
        """Likely mistakes that break no law. Each names its place, and a match that showed it."""
        return list(self._warnings.values())

    @property
    def never_occurred(self) -> list[str]:
        """The game's types of action and fact that no match had."""
        return [name for name, count in (*self.actions.items(), *self.facts.items()) if not count]

    @property
    def never_changed(self) -> list[str]:
        """Hidden parts that came up too seldom to show that resampling changes them."""
        return [name for name in self.resampled if not self.changed[name]]

    def __iadd__(self, other: "CheckReport") -> "CheckReport":
        for name in self.__struct_fields__:
            ours, theirs = getattr(self, name), getattr(other, name)
            if isinstance(ours, Counter):
                # Unlike `+`, this keeps the zeros.
                ours.update(theirs)
            elif isinstance(ours, dict):
                ours.update({place: text for place, text in theirs.items() if place not in ours})
            else:
                setattr(self, name, ours + theirs)
        return self


def crash(law: Law, error: Exception, *preamble: str) -> CheckFailed:
    """The failure for what a game raised, with the end of its traceback."""
    cause = (error.__cause__ or error) if isinstance(error, GameFault) else error
    lines = format_exception(cause, limit=-_FRAMES_SHOWN, chain=False)
    notes = getattr(error, "__notes__", []) if cause is not error else []
    failure = CheckFailed(law, "\n".join([*preamble, *notes, "".join(lines).rstrip()]))
    failure.__cause__ = cause
    return failure


def brief(message: Message | None) -> str:
    """A message on one line, with its type."""
    if message is None:
        return "nothing"
    fields = text_format.MessageToString(message, as_one_line=True, as_utf8=True)
    return f"{message.DESCRIPTOR.name}({fields})"


def difference(first: object, second: object) -> str:
    """The first lines in which two messages, or two states, differ."""

    def lines(value: object) -> list[str]:
        text = str(value) if isinstance(value, Message) else pformat(value, width=60)
        return text.replace(", ", ",\n").splitlines()

    changes = unified_diff(lines(first), lines(second), lineterm="", n=3)
    return "\n".join(islice(changes, 2, 2 + _LINES_OF_A_DIFFERENCE))


def differing_field(first: Message, second: Message) -> str:
    """The path to the first field in which two unequal messages differ, as in ".seats.hand"."""
    for name in first.DESCRIPTOR.fields_by_name:
        ours, theirs = getattr(first, name), getattr(second, name)
        if ours == theirs:
            continue
        if isinstance(ours, MutableSequence) and len(ours) == len(theirs):
            ours, theirs = next(
                pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]
            )
        return f".{name}{differing_field(ours, theirs) if isinstance(ours, Message) else ''}"
    return ""
