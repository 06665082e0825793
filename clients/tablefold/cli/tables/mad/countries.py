"""Each country's name and colour."""

from rich.text import Text

from tablefold.api.mad.v1 import mad_pb2 as pb

_NAMES = ("?", "USA", "Europe", "Russia", "China", "Israel")
_INKS = ("default", "bright_blue", "cyan", "magenta", "yellow", "green")

COUNTRY_WIDTH = 6


def ink_of(view: pb.View, seat: int) -> str:
    return _INKS[view.seats[seat - 1].country]


def country(view: pb.View, seat: int) -> Text:
    name = _NAMES[view.seats[seat - 1].country]
    return Text(name.ljust(COUNTRY_WIDTH), f"bold {ink_of(view, seat)}")
