"""What a table waits for, and since when."""

from collections.abc import Iterable, Sequence

from msgspec import Struct


class Prompt(Struct, frozen=True):
    """A wait, as a game states it. It must depend only on what is public.

    The engine keeps its clock. While `seat`, `kind` and `key` stay the same it is the same prompt,
    so change `key` for each new question: that restarts the clock, and keeps a late answer from
    landing on the next one.
    """

    seat: int
    """Who is asked, or 0 for a timer of the whole table."""
    kind: str
    key: int = 0
    seconds: float | None = None
    """Its own time limit. With none, the match's turn clock applies."""
    optional: bool = False
    """The seat may act but play doesn't wait for it, so the turn clock doesn't apply."""
    restarts: bool = False
    """Every accepted action opens it anew, as an idle timer needs."""


class OpenPrompt(Struct, frozen=True, gc=False):
    """A prompt with its clock, as the log keeps it."""

    seat: int
    kind: str
    key: int
    opened_seq: int
    due_clock_micros: int
    optional: bool


def to_micros(seconds: float) -> int:
    return round(seconds * 1_000_000)


def carry_over(
    prompts: Iterable[Prompt],
    before: Sequence[OpenPrompt],
    *,
    seq: int,
    clock_micros: int,
    turn_seconds: float,
    acted: bool,
) -> list[OpenPrompt]:
    """The open prompts after event `seq`. Those that were open before keep their clocks."""
    still_open = {(opened.seat, opened.kind, opened.key): opened for opened in before}
    open_prompts = []
    for prompt in prompts:
        opened = still_open.get((prompt.seat, prompt.kind, prompt.key))
        if opened is None or (acted and prompt.restarts):
            seconds = prompt.seconds
            if seconds is None and turn_seconds and not prompt.optional:
                seconds = turn_seconds
            # Zero means no deadline, so one at the very start of the clock is moved off it.
            due = 0 if seconds is None else max(1, clock_micros + to_micros(seconds))
            opened = OpenPrompt(prompt.seat, prompt.kind, prompt.key, seq, due, prompt.optional)
        open_prompts.append(opened)
    return open_prompts
