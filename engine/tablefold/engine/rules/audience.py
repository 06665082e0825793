"""Who may see a fact, and who is looking."""

from typing import Final

from msgspec import Struct

# A viewer is a seat's number, or one of these two.
SPECTATOR: Final = 0
ALL: Final = -1


def sees(viewer: int, seat: int) -> bool:
    """Whether `viewer` may see what is private to `seat`."""
    return viewer in (seat, ALL)


class Audience(Struct, frozen=True):
    public: bool
    seats: tuple[int, ...] = ()


EVERYONE: Final = Audience(public=True)
NOBODY: Final = Audience(public=False)


def only(*seats: int) -> Audience:
    """An audience of just these seats."""
    return Audience(False, seats)
