"""Doing once what an event's views share, or what a page of actions reads from a view."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar

from google.protobuf.message import Message

ViewT = TypeVar("ViewT", bound=Message)
StateT = TypeVar("StateT")
T = TypeVar("T")

being_shown: ContextVar[tuple[object, dict[object, Any]] | None] = ContextVar(
    "being_shown", default=None
)
"""While the engine makes one event's updates: the state, and what has been made of it."""


def once_an_event(make: Callable[[StateT], T]) -> Callable[[StateT], T]:
    """Share what `make` makes of a state among all the views of one event. Don't change it."""

    @wraps(make)
    def sharing(state: StateT) -> T:
        shown = being_shown.get()
        if shown is None or shown[0] is not state:
            return make(state)
        made: dict[object, T] = shown[1]
        if make not in made:
            made[make] = make(state)
        return made[make]

    return sharing


def once_a_view(read: Callable[[ViewT], T]) -> Callable[[ViewT], T]:
    """Remember what `read` made of the last view, which `describe_action` gets for each action."""
    last: tuple[ViewT, T] | None = None

    @wraps(read)
    def remembering(view: ViewT) -> T:
        nonlocal last
        known = last  # Another thread may replace it.
        if known is None or known[0] is not view:
            last = known = view, read(view)
        return known[1]

    return remembering
