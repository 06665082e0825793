"""Reading a view once for a whole page of actions."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from google.protobuf.message import Message

ViewT = TypeVar("ViewT", bound=Message)
T = TypeVar("T")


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
